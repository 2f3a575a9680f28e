"""A recording's file while it is written: held against other daemons, and watched in case somebody moves it."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import structlog

from bridge.errors import PilotseatError
from bridge.files.output import free_name, write_new
from bridge.recording.counts import UnstoredCounts
from bridge.recording.format import LOCK_SUFFIX, SIDE_FILES, TO_FORMAT_2, connect
from bridge.recording.reader import Recording

log = structlog.get_logger()


class HeldFile(Recording):
    def __init__(self, path: Path, first: sqlite3.Connection, *, power_safe: bool) -> None:
        """A file that is missing or empty begins as a copy of the database `first`. Any other is left as it is."""
        with ExitStack() as undo, ExitStack() as cleanup:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                _lock(path, cleanup)
                if not path.exists():
                    _set_log_aside(path)
                    write_new({path: first.serialize()})
                    undo.callback(remove, path)  # or a restart would resume it, and not the file that went on
                elif not path.stat().st_size:
                    with closing(connect(path)) as empty:
                        first.backup(empty)
                self._descriptor = os.open(path, os.O_RDONLY)
                cleanup.callback(os.close, self._descriptor)  # after SQLite's own, whose locks this would drop
                super().__init__(path)
                cleanup.callback(super().close)
                if self.format == 1:
                    self.database.executescript(TO_FORMAT_2)
                self.database.execute("PRAGMA journal_mode = WAL")
                self.database.execute(f"PRAGMA synchronous = {'FULL' if power_safe else 'NORMAL'}")
                self.database.execute("PRAGMA wal_autocheckpoint = 4000")
                self.database.execute("PRAGMA journal_size_limit = 33554432")
                self.database.execute("PRAGMA busy_timeout = 100")
                self.database.execute("PRAGMA schema_version")  # the first reading makes the log
                self.unstored = UnstoredCounts(path, self.id)
                self._identities = _identity(path), _identity(f"{path}-wal")
            except (sqlite3.Error, OSError) as error:
                raise PilotseatError(f"cannot record to {path}: {error}") from None
            undo.pop_all()
            self._cleanup = cleanup.pop_all()

    def _connect(self) -> sqlite3.Connection:
        return connect(self.path)

    @property
    def astray(self) -> bool:
        """Whether the file, or its log, has been moved or deleted."""
        try:
            return self._identities != (_identity(self.path), _identity(f"{self.path}-wal"))
        except OSError:  # as when its folder has been shut to us, which moves nothing
            return False

    @property
    def in_place(self) -> bool:
        """Whether the file itself still has its name."""
        with suppress(OSError):
            return self._identities[0] == _identity(self.path)
        return False

    def close(self) -> None:
        if not self.astray:
            with suppress(sqlite3.Error):  # it stays in WAL mode, and whole, if a reader has it open
                self.database.execute("PRAGMA journal_mode = DELETE")
        else:
            # One that seems deleted may have been moved to another disk, and is then whole only with its log.
            if os.fstat(self._descriptor).st_nlink:
                with suppress(sqlite3.Error):  # through the open files, so this finishes one that has been renamed
                    self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            with suppress(OSError):
                if _identity(f"{self.path}-wal") in (None, self._identities[1]):
                    _set_log_aside(self.path)
        self._cleanup.close()


def remove(path: Path) -> None:
    path.unlink()
    for suffix in SIDE_FILES:
        _remove(Path(f"{path}{suffix}"))


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _identity(path: Path | str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)  # noqa: PTH116 (it runs before every reply, and making a Path takes longer)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_dev, found.st_ino


def _lock(path: Path, cleanup: ExitStack) -> None:
    """Keep other daemons off the recording, by a lock that ends with this process however it ends."""
    lock_path = Path(f"{path}{LOCK_SUFFIX}")
    lock = cleanup.enter_context(
        closing(sqlite3.connect(lock_path, timeout=0, isolation_level=None, check_same_thread=False))
    )
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise PilotseatError(f"another daemon is recording to {path}; stop it, or pass another --record") from None
    cleanup.callback(_remove, lock_path)


def _set_log_aside(path: Path) -> None:
    """SQLite would delete the log of a file that has gone, with its last events, or apply it to another file."""
    wal = Path(f"{path}-wal")
    if wal.is_file() and wal.stat().st_size:
        aside = wal.rename(free_name(Path(f"{path}.orphan-wal")))
        advice = "if the recording was moved, put this beside it as FILE-wal; if it was deleted, delete this too"
        log.warning("kept the log of a recording that has gone", log=str(aside), advice=advice)
    _remove(wal)
    _remove(Path(f"{path}-shm"))
