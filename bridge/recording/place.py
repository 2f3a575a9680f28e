"""A recording's file while it is written: held against other daemons, and watched in case somebody moves it."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from bridge.errors import PilotseatError
from bridge.files.output import free_name, write_new
from bridge.recording.counts import UnstoredCounts
from bridge.recording.format import LOCK_SUFFIX, SIDE_FILES, TO_FORMAT_2, connect
from bridge.recording.reader import Recording


class HeldFile(Recording):
    def __init__(self, path: Path, first: sqlite3.Connection, *, power_safe: bool) -> None:
        """A file that is missing or empty begins as a copy of the database `first`. Any other is left as it is."""
        self.orphan: Path | None = None  # the log of an earlier file of this name, which was moved without it
        with ExitStack() as undo, ExitStack() as cleanup:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                _lock(path, cleanup)
                if not path.exists():
                    self.orphan = _set_log_aside(path)
                    write_new({path: first.serialize()})
                    undo.callback(remove, path)  # or a restart would resume it, and not the file that went on
                elif not path.stat().st_size:
                    with closing(connect(path)) as empty:
                        first.backup(empty)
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
        with suppress(sqlite3.Error, OSError):
            if not self.astray:
                self.database.execute("PRAGMA journal_mode = DELETE")  # or stays as it is, if a reader has it open
            else:
                # Through the open files, so this finishes one that has been renamed. What it leaves is set aside.
                self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                if _identity(f"{self.path}-wal") in (None, self._identities[1]):
                    self.orphan = _set_log_aside(self.path)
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
    lock = cleanup.enter_context(closing(sqlite3.connect(lock_path, 0, isolation_level=None, check_same_thread=False)))
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise PilotseatError(f"another daemon is recording to {path}; stop it, or pass another --record") from None
    cleanup.callback(_remove, lock_path)


def _set_log_aside(path: Path) -> Path | None:
    """SQLite would delete the log of a file that has gone, with its last events, or apply it to another file."""
    log = Path(f"{path}-wal")
    aside = log.rename(free_name(Path(f"{path}.orphan-wal"))) if log.is_file() and log.stat().st_size else None
    _remove(log)
    _remove(Path(f"{path}-shm"))
    return aside
