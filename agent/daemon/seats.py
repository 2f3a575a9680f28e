"""The live exercises: opened on demand, saved now and then, resumed from the recording, and expired when idle."""

import time
from collections import defaultdict

from agent.logs import log
from agent.pilot import Pilot
from agent.seat import Equipment, Output, Seat
from agent.settings import Settings
from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import Control, RefusedError
from bridge.recording.handover import Opening
from bridge.recording.writer import Recorder, Saved

EXPIRED_IN_HEARTBEAT = 2000
# Saving an exercise spares a restart the work of catching up with it, but holds up whatever comes meanwhile.
WORTH_SAVING_S = 0.05  # of one exercise's work, at which it is saved in the next pause
MUST_SAVE_S = 1.5  # of all exercises' work, at which one is saved even with no pause


class Seats:
    def __init__(self, settings: Settings, equipment: Equipment, recorder: Recorder) -> None:
        self._settings, self._equipment, self._recorder = settings, equipment, recorder
        self.live: dict[str, Seat] = {}
        self._last_wall: dict[str, float] = {}
        self._unsaved_s: defaultdict[str, float] = defaultdict(float)
        self._expired_seq: dict[str, int] = {}
        for saved in recorder.all_saved(EXPIRED_IN_HEARTBEAT):
            if saved.snapshot is None:
                self._expired_seq[saved.name] = saved.seq
            else:
                self._resume(saved)

    def seq(self) -> dict[str, int]:
        return self._expired_seq | {name: seat.seq for name, seat in self.live.items()}

    def seq_of(self, name: str) -> int:
        known = self.live.get(name) or self._recorder.saved(name)
        return known.seq if known else 0

    def open(self, name: str) -> Seat:
        if name not in self.live:
            if len(self.live) >= (most := self._settings.limits.exercises):
                raise RefusedError("too_many_exercises", f"at most {most} exercises run at once (limits.exercises)")
            self._add(name, self._recorder.saved(name))
            self.save(name)
            log.debug("exercise opened", exercise=name)
        return self.live[name]

    def worked(self, name: str, seconds: float) -> None:
        self._last_wall[name] = time.time()
        self._unsaved_s[name] += seconds

    def due(self, *, in_pause: bool) -> str | None:
        """The exercise that should be saved now, if any."""
        if sum(self._unsaved_s.values()) < (WORTH_SAVING_S if in_pause else MUST_SAVE_S):
            return None
        name = max(self._unsaved_s, key=self._unsaved_s.__getitem__)
        return name if not in_pause or self._unsaved_s[name] >= WORTH_SAVING_S else None

    def save(self, name: str) -> None:
        self._unsaved_s.pop(name, None)
        seat = self.live[name]
        self._recorder.save(name, seat.seq, seat.elapsed_s, seat.memory())

    def save_all(self) -> None:
        for name in list(self._unsaved_s):
            self.save(name)

    def hand_over(self) -> Opening:
        """Save every live exercise, and give the events with which it begins in a new file.

        They have the time of its last message, so that it expires when it would have.
        """
        opening = []
        for name, seat in self.live.items():
            self.save(name)
            carried = Output("carried", seat.memory())
            # With the chart, the settings and the clearances, for the file's readers.
            for topic, fields in [carried, *seat.apply(Control(status=True)).outputs]:
                opening.append(
                    (self._last_wall[name], name, seat.elapsed_s, topic, messages.pack({"exercise": name, **fields}))
                )
        return opening

    def mark_gap(self) -> None:
        """Record every exercise's whole memory, because events before it were lost."""
        for seat in self.live.values():
            self._record_memory(seat)

    def expire(self) -> None:
        since = time.time() - self._settings.limits.idle_s
        for name in [name for name, wall in self._last_wall.items() if wall < since]:
            seat = self.live.pop(name)
            del self._last_wall[name]
            self._unsaved_s.pop(name, None)
            self._recorder.add(name, seat.elapsed_s, "expire", messages.pack({"exercise": name}))
            self._recorder.save(name, seat.seq, seat.elapsed_s, None)
            self._expired_seq[name] = seat.seq
            if len(self._expired_seq) > EXPIRED_IN_HEARTBEAT:
                del self._expired_seq[next(iter(self._expired_seq))]
            log.info("exercise expired", exercise=name)

    def resume_unstored_seq(self) -> None:
        """If the last run stopped while the disk was full, go on from the last `seq` that it published."""
        found = self._recorder.held.unstored.found if self._recorder.held else {}
        for name, seq in found.items():
            if seq > self.seq_of(name):
                seat = self.live.get(name) or self._add(name, self._recorder.saved(name))
                seat.seq = seq
                self._record_memory(seat)
        found.clear()

    def _record_memory(self, seat: Seat) -> None:
        self._recorder.add(seat.name, seat.elapsed_s, "gap", messages.pack(seat.memory()))
        self.save(seat.name)

    def _add(self, name: str, saved: Saved | None) -> Seat:
        self._expired_seq.pop(name, None)
        pilot = Pilot(self._settings.pilot, self._equipment.listener.airlines)
        seq, elapsed_s = (saved.seq, saved.elapsed_s) if saved else (0, 0.0)
        self.live[name], self._last_wall[name] = Seat(name, pilot, self._equipment, seq, elapsed_s), time.time()
        return self.live[name]

    def _resume(self, saved: Saved) -> None:
        seat, started = self._add(saved.name, saved), time.perf_counter()
        try:
            seat.restore(saved.memory or {})
            for event in self._recorder.file.events(saved.name, after=saved.n):
                seat.catch_up(event)
        except (ValueError, KeyError, PilotseatError) as error:
            raise PilotseatError(
                f"cannot resume the exercise {saved.name!r} of {self._recorder.path} ({error}); pass another --record"
            ) from error
        self.worked(saved.name, time.perf_counter() - started)
        if last := self._recorder.file.last(saved.name):
            self._last_wall[saved.name] = last.wall
