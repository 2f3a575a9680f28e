"""The live exercises: opened on demand, saved now and then, resumed from the recording, and expired when idle."""

import time
from dataclasses import dataclass, field

from agent.daemon.monitoring import log
from agent.daemon.seat import Equipment, Seat
from agent.daemon.settings import Settings
from agent.pilot import Pilot
from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import RefusedError
from bridge.recording.writer import Recorder, Saved

EXPIRED_IN_HEARTBEAT = 2000
# An exercise is saved once catching up with it after a crash would take this long, or ten times as long as saving it.
CATCH_UP_S = 0.05


@dataclass
class _Use:
    last_wall: float = field(default_factory=time.time)
    unsaved_s: float = 0.0
    saving_s: float = 0.0


class Seats:
    def __init__(self, settings: Settings, equipment: Equipment, recorder: Recorder) -> None:
        self._settings, self._equipment, self._recorder = settings, equipment, recorder
        self.live: dict[str, Seat] = {}
        self._use: dict[str, _Use] = {}
        self._due: dict[str, None] = {}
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
            self._expired_seq.pop(name, None)
            self.save(name)
            log.debug("exercise opened", exercise=name)
        return self.live[name]

    def worked(self, name: str, seconds: float) -> None:
        use = self._use[name]
        use.last_wall = time.time()
        use.unsaved_s += seconds
        if use.unsaved_s > max(CATCH_UP_S, 10 * use.saving_s):
            self._due[name] = None

    def due(self) -> str | None:
        """An exercise that should be saved."""
        return next(iter(self._due), None)

    def save(self, name: str) -> None:
        self._due.pop(name, None)
        seat, use, started = self.live[name], self._use[name], time.perf_counter()
        use.unsaved_s = 0.0
        self._recorder.save(name, seat.seq, seat.elapsed_s, seat.memory())
        use.saving_s = time.perf_counter() - started

    def save_all(self) -> None:
        for name in [name for name, use in self._use.items() if use.unsaved_s]:
            self.save(name)

    def mark_gap(self) -> None:
        """Record every exercise's whole memory, because events before it were lost."""
        for name, seat in self.live.items():
            self._recorder.add(name, seat.elapsed_s, "gap", messages.pack(seat.memory()))
            self.save(name)

    def expire(self) -> None:
        since = time.time() - self._settings.limits.idle_s
        for name in [name for name, use in self._use.items() if use.last_wall < since]:
            seat = self.live.pop(name)
            del self._use[name]
            self._due.pop(name, None)
            self._recorder.add(name, seat.elapsed_s, "expire", messages.pack({"exercise": name}))
            self._recorder.save(name, seat.seq, seat.elapsed_s, None)
            self._expired_seq[name] = seat.seq
            if len(self._expired_seq) > EXPIRED_IN_HEARTBEAT:
                del self._expired_seq[next(iter(self._expired_seq))]
            log.info("exercise expired", exercise=name)

    def _add(self, name: str, saved: Saved | None) -> Seat:
        pilot = Pilot(self._settings.pilot, self._equipment.listener.airlines)
        seq, elapsed_s = (saved.seq, saved.elapsed_s) if saved else (0, 0.0)
        self.live[name], self._use[name] = Seat(name, pilot, self._equipment, seq, elapsed_s), _Use()
        return self.live[name]

    def _resume(self, saved: Saved) -> None:
        seat, started = self._add(saved.name, saved), time.perf_counter()
        try:
            seat.restore(saved.memory or {})
            for event in self._recorder.events(saved.name, after=saved.n):
                seat.catch_up(event)
        except (ValueError, KeyError, PilotseatError) as error:
            raise PilotseatError(
                f"cannot resume the exercise {saved.name!r} of {self._recorder.path} ({error}); pass another --record"
            ) from error
        self.worked(saved.name, time.perf_counter() - started)
        if last := self._recorder.last(saved.name):
            self._use[saved.name].last_wall = last.wall
