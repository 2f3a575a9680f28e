"""Which file the daemon records to: a new one each day if asked, or when its file is taken away."""

import base64
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

from agent.daemon.seats import Seats
from agent.logs import log
from agent.seat import Equipment
from agent.settings import Settings
from bridge import messages
from bridge.errors import PilotseatError
from bridge.files.output import free_name
from bridge.recording import days, place
from bridge.recording.audio import delete_audio
from bridge.recording.days import Days
from bridge.recording.format import FORMAT_VERSION, SEQ_SUFFIX
from bridge.recording.handover import Opening
from bridge.recording.writer import Recorder

RETRY_S = 60.0
KEPT_AIRLINES_BYTES = 4 * 2**20  # a table up to this size is copied into the recording


def open_recorder(settings: Settings) -> Recorder:
    """On the file that the last daemon with these settings wrote, or else on a new one."""
    if settings.keep_days and not settings.daily:
        raise PilotseatError("keep_days needs daily = true, since only whole days' files are deleted")
    path, series = settings.record, None
    if settings.daily:
        all_days = Days(path.resolve())
        files, series = all_days.files(), all_days.record.name
        path = next(files, None) or (path if path.exists() else free_name(all_days.path(days.today())))
        with suppress(PilotseatError):  # a crash during the change of file leaves the one before unfinished
            if (before := next(files, None)) and Path(f"{before}{SEQ_SUFFIX}").exists():
                Recorder(before).close()
    return Recorder(path, power_safe=settings.power_safe, series=series)


class Archive:
    def __init__(self, settings: Settings, equipment: Equipment, recorder: Recorder, seats: Seats) -> None:
        self._settings, self._equipment, self._recorder, self._seats = settings, equipment, recorder, seats
        self._days = Days(settings.record.resolve())
        self._day: date | None = None  # as it was when last dealt with
        self._retry_at = 0.0
        self.warnings: list[str] = []
        self._start = {"version": version("pilotseat"), "format": FORMAT_VERSION, "settings": settings.recorded()}
        if settings.airlines and settings.airlines.stat().st_size <= KEPT_AIRLINES_BYTES:
            self._start["airlines"] = base64.b64encode(settings.airlines.read_bytes()).decode()

    def start(self) -> bytes:
        """The body of a `start` event."""
        library, model = self._equipment.library, dict(self._equipment.listener.identity)
        return messages.pack({**self._start, "model": model, "scenes": library.identity if library else None})

    def tend(self) -> None:
        """Call it before taking messages in, when nothing waits to be published."""
        if self._recorder.held and self._recorder.held.astray:
            lost = self._recorder.recover(self._opening())
            log.warning("the recording was moved or deleted", going_on_in=str(self._recorder.path), unstored=lost)
        if self._settings.daily and (today := days.today()) != self._day and time.monotonic() >= self._retry_at:
            self._begin(today)

    def finish(self) -> bool:
        """Says whether everything is stored, and logs what is not."""
        if not (stored := self._recorder.commit(at_once=True)):
            lost = self._recorder.unstored()
            log.error("stopping with messages unstored", cause=self._recorder.fault, replies_and_calls_lost=lost)
        return stored

    def _opening(self) -> Opening:
        return [(time.time(), "", 0.0, "start", self.start()), *self._seats.hand_over()]

    def _begin(self, today: date) -> None:
        self.warnings = []
        # The old go first, which may make room for the new.
        if keep_days := self._settings.keep_days:
            self._try("cannot delete old recordings", lambda: self._delete(today - timedelta(keep_days)))
        if self._days.is_before(self._recorder.path, today):
            self._try("still recording to an earlier day's file", lambda: self._change(today))
        if self.warnings:
            self._retry_at = time.monotonic() + RETRY_S
        else:
            self._day = today

    def _change(self, today: date) -> None:
        self._recorder.go_on_in(self._days.path(today), self._days.record.name, self._opening())
        log.info("a new day's recording", record=str(self._recorder.path))

    def _delete(self, before: date) -> None:
        for path in self._days.files(before):
            if path != self._recorder.path:
                delete_audio(path)
                place.remove(path)
                log.info("deleted an old recording", record=str(path), keep_days=self._settings.keep_days)

    def _try(self, otherwise: str, work: Callable[[], None]) -> None:
        try:
            work()
        except (PilotseatError, OSError) as error:
            self.warnings.append(f"{otherwise}: {error}")
            log.error(otherwise, cause=str(error))
