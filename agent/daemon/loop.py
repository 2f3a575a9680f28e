"""The daemon's life: start, then a loop of take in, answer, store and publish, then stop."""

import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from agent.daemon.archive import Archive, open_recorder
from agent.daemon.dispatcher import Dispatcher, Unheard
from agent.daemon.inbox import Inbox, Waiting
from agent.daemon.monitoring import Metrics
from agent.daemon.outbox import Outbox
from agent.daemon.ports import Ports, open_ports
from agent.daemon.seats import Seats
from agent.daemon.tag_queue import TagQueue
from agent.logs import Throttle, log
from agent.readback.listener import Listener
from agent.seat import Equipment, Output, rehearse
from agent.settings import Settings
from bridge import messages
from bridge.client import GIVE_UP_S
from bridge.messages import HEARTBEAT_S
from bridge.recording.writer import Recorder

PAUSE_S = 0.05  # with no message for this long, there is time to save and to write to the disk
SLICE_S = 0.002  # of processor time in a turn, for taking messages in and for each exercise's queue
BATCH_CHARACTERS = 4000  # so that a batch of long texts does not hold up the heartbeat
CHORE_WAIT_S = 0.05  # how long chores give way to messages
CHECKPOINT_S = 5.0
LAST_TURNS_S = 2.0  # on stopping, for what had already come


def serve(
    settings: Settings,
    stop: threading.Event,
    listener: Listener | None = None,
    on_ready: Callable[[], None] = lambda: None,
) -> bool:
    """Run the daemon until `stop` is set. Says whether all that waited to be stored then was."""
    with ExitStack() as cleanup:
        ports = cleanup.enter_context(
            open_ports(settings.inbound, settings.outbound, bind=not settings.connect, keys=settings.keys)
        )
        metrics = Metrics()
        if settings.metrics_port:
            cleanup.enter_context(metrics.served(settings.metrics_port))
        listening_since = time.monotonic()
        recorder = cleanup.enter_context(open_recorder(settings))
        with _saying_not_ready(ports):
            daemon = Daemon(settings, Equipment.load(settings, listener), ports, recorder, metrics)
        daemon.drop_stale(listening_since)
        on_ready()
        return daemon.run(stop)


@contextmanager
def _saying_not_ready(ports: Ports) -> Iterator[None]:
    """Lend the sockets to a thread that keeps the heartbeat going while the model loads."""
    loaded = threading.Event()

    def beat() -> None:
        while not loaded.wait(HEARTBEAT_S):
            ports.publish("heartbeat", messages.pack({"ready": False, "recording": True, "seq": {}}))

    thread = threading.Thread(target=beat)
    thread.start()
    try:
        yield
    finally:
        loaded.set()
        thread.join()


class Daemon:
    def __init__(
        self, settings: Settings, equipment: Equipment, ports: Ports, recorder: Recorder, metrics: Metrics
    ) -> None:
        self._settings, self._ports, self._recorder, self._metrics = settings, ports, recorder, metrics
        self._listener = equipment.listener
        rehearse(equipment)
        self._model = self._first_model = dict(self._listener.identity)
        self._seats = Seats(settings, equipment, recorder)
        self._inbox = Inbox(settings.limits)
        self._throttle = Throttle()
        self._outbox = Outbox(ports, recorder, metrics, self._throttle)
        self._tags = TagQueue()
        self._dispatcher = Dispatcher(
            self._seats, self._inbox, self._outbox, ports, recorder, metrics, self._tags, self._throttle
        )
        self._archive = Archive(settings, equipment, recorder, self._seats)
        # A Windows thread's processor time moves in steps of 15.6 ms, which is many slices.
        self._slice_clock = time.perf_counter if sys.platform == "win32" else time.thread_time
        self._started = self._read_at = self._beat_at = self._chore_at = self._checkpoint_at = time.monotonic()
        self._record_start()
        self._run = {"run": uuid.uuid4().hex, "recording_id": recorder.file.id, "started_seq": self._seats.seq()}

    def run(self, stop: threading.Event) -> bool:
        where = {"in": self._settings.inbound, "out": self._settings.outbound, "record": str(self._recorder.path)}
        log.info("ready", **where, **self._model, resumed=len(self._seats.live))
        self._read_at = time.monotonic()
        while not stop.is_set():
            if self._ports.newcomer or time.monotonic() >= self._beat_at:
                self._beat(ready=True)
            self._turn()
        deadline = time.monotonic() + LAST_TURNS_S
        while (self._ports.wait(0) or self._inbox or self._tags) and time.monotonic() < deadline:
            self._turn()
        self._seats.save_all()
        self._beat(ready=False)
        self._throttle.release(all_of_them=True)
        stored = self._archive.finish()
        log.info("stopped")
        return stored

    def drop_stale(self, since: float) -> None:
        """After the sockets have gone unread for longer than a sender waits, fly nothing that lay in them."""
        if time.monotonic() - since > GIVE_UP_S:
            deadline = time.monotonic() + 1
            while self._ports.wait(PAUSE_S) and time.monotonic() < deadline:
                self._admit(stale=True)

    def _record_start(self) -> None:
        before, settings = self._recorder.file.last("", "start"), self._settings.recorded()
        self._outbox.record(None, "start", self._archive.start())
        self._seats.resume_unstored_seq()
        self._seats.expire()
        # Settings edited since the last start reach resumed exercises as a control, which a replay sees too.
        old = before.fields["settings"]["pilot"] if before else {}
        if edited := {name: value for name, value in settings["pilot"].items() if value != old.get(name, value)}:
            for name in self._seats.live:
                body = messages.pack({"exercise": name, "settings": edited})
                self._dispatcher.handle(Waiting(name, None, "control", body, time.perf_counter()))
        self._outbox.flush()
        self._archive.tend()

    def _admit(self, *, stale: bool = False) -> None:
        deadline = self._slice_clock() + SLICE_S
        for frames, connection in self._ports.messages():
            self._dispatcher.admit(frames, connection, stale=stale)
            if self._slice_clock() > deadline:
                break

    def _turn(self) -> None:
        working = bool(self._inbox or self._tags)
        came = self._ports.wait(0 if working else PAUSE_S)
        self._archive.tend()
        self.drop_stale(self._read_at)
        self._read_at = time.monotonic()
        if came:
            self._admit()
        busy = came or bool(self._inbox)
        started = time.perf_counter()
        self._answer()
        self._serve_the_rest(max(SLICE_S, (time.perf_counter() - started) / 2))
        self._outbox.flush()
        if not busy or time.monotonic() - self._chore_at > CHORE_WAIT_S:
            self._chore(in_pause=not (working or came))

    def _answer(self) -> None:
        """One instruction of each exercise that has any, heard together."""
        batch: list[Unheard] = []
        characters = 0
        for name in self._inbox.exercises(with_instruction=True)[: self._settings.limits.batch]:
            if characters < BATCH_CHARACTERS and (unheard := self._serve(name)):
                batch.append(unheard)
                characters += len(unheard.instruction.text)
        if batch:
            self._dispatcher.answer(self._listener, batch)
            self._outbox.flush()

    def _serve_the_rest(self, budget_s: float) -> None:
        deadline = time.perf_counter() + budget_s
        for name in self._inbox.exercises(with_instruction=False):
            self._serve(name)
            if time.perf_counter() > deadline:
                break

    def _serve(self, name: str) -> Unheard | None:
        """An exercise's messages in order, up to its next new instruction or the end of its slice."""
        deadline, unheard = self._slice_clock() + SLICE_S, None
        while unheard is None and self._inbox.holds(name) and self._slice_clock() < deadline:
            unheard = self._dispatcher.handle(self._inbox.take(name))
        return unheard

    def _chore(self, *, in_pause: bool) -> None:
        """One short piece of the work that no message waits for."""
        try:
            if name := self._seats.due(in_pause=in_pause):
                self._seats.save(name)
            elif self._tags:
                if (done := self._tags.step()) and (seat := self._seats.live.get(done[0])):
                    self._outbox.add(seat, [Output("scene", dict(done[1]))])
            elif in_pause and time.monotonic() > self._checkpoint_at:
                self._checkpoint_at = time.monotonic() + CHECKPOINT_S
                self._recorder.checkpoint()
        except Exception as error:
            self._throttle.warn(type(error).__name__, "failed", exc_info=error)
        self._outbox.flush()
        self._chore_at = time.monotonic()

    def _beat(self, *, ready: bool) -> None:
        if time.monotonic() >= self._beat_at:
            self._beat_at = time.monotonic() + HEARTBEAT_S
            self._seats.expire()
        if self._listener.identity != self._model:
            self._model = dict(self._listener.identity)
            self._outbox.record(None, "model", messages.pack({"model": self._model}))
        if lost := self._recorder.shed():
            log.error("the backlog of unstored messages outgrew its limit; the recording will have a gap", lost=lost)
            self._seats.mark_gap()
        self._outbox.flush()
        if cut_off := self._ports.cut_off:
            self._ports.cut_off = 0
            self._throttle.warn("stalled", "cut off subscribers that had stopped reading", subscribers=cut_off)
        self._throttle.release()
        fault, warnings = self._recorder.fault, self._archive.warnings + self._dispatcher.simulators.warnings()
        if fault:
            warnings.insert(0, f"nothing is being stored: {fault}")
        warnings += self._listener.warnings
        if self._model != self._first_model:
            warnings.append(f"the device {self._first_model['device']} failed; going on with {self._model['device']}")
        heartbeat = {
            "ready": ready,
            "recording": fault is None,
            "recording_path": str(self._recorder.path),
            "seq": self._seats.seq(),
            "exercises": list(self._seats.live),
            "model": self._model,
            "uptime_s": round(time.monotonic() - self._started, 1),
            "warnings": warnings,
        }
        self._ports.newcomer = False
        self._ports.publish("heartbeat", messages.pack(heartbeat | self._run))
        self._metrics.exercises.set(len(self._seats.live))
        self._metrics.queued.set(len(self._inbox))
        self._metrics.recording.set(fault is None)
