"""Writing a recording. What a full disk refuses is kept in memory and written when there is room again."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import zstandard

from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import Fields
from bridge.recording.counts import UnstoredCounts
from bridge.recording.format import LOCK_SUFFIX, SCHEMA, connect, dictionary
from bridge.recording.reader import Recording

COMPRESS_FROM_BYTES = 600
BODIES_PER_BASE = 60
RETRY_S = 1.0
BACKLOG_BYTES = 64 * 2**20
BACKLOG_REPLIES = 10_000  # kept even when the rest of the backlog is given up, so that no id is answered twice
ROW_BYTES = 200  # of memory, beside the body


class Row(NamedTuple):
    n: int
    wall: float
    exercise: str
    elapsed_s: float
    topic: str
    body: bytes
    base: int | None
    seq: int | None
    id: str | None


class Saved(NamedTuple):
    """An exercise as it stood after event `n`."""

    name: str
    n: int
    seq: int
    elapsed_s: float
    snapshot: bytes | None

    @property
    def memory(self) -> Fields | None:
        return None if self.snapshot is None else messages.unpack(zstandard.decompress(self.snapshot))


@dataclass
class _Base:
    n: int
    words: zstandard.ZstdCompressionDict
    uses: int = 0


class Recorder(Recording):
    """The one writer of a recording. It makes the file, or goes on from its end."""

    def __init__(self, path: Path, *, power_safe: bool = False) -> None:
        with ExitStack() as cleanup:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                _lock(path, cleanup)
                _create(path)
                super().__init__(path)
                cleanup.callback(super().close)
                self._database.execute("PRAGMA journal_mode = WAL")
                self._database.execute(f"PRAGMA synchronous = {'FULL' if power_safe else 'NORMAL'}")
                self._database.execute("PRAGMA wal_autocheckpoint = 4000")
                self._database.execute("PRAGMA journal_size_limit = 33554432")
                self._database.execute("PRAGMA busy_timeout = 100")
                self.unstored = UnstoredCounts(path, self.id)
            except sqlite3.Error as error:
                raise PilotseatError(f"cannot record to {path}: {error}") from None
            self._n: int = self._rows("SELECT coalesce(max(n), 0) FROM events")[0][0]
            self._cleanup = cleanup.pop_all()
        self.fault: str | None = None  # why nothing is being stored
        self._retry_at = 0.0
        self._backlog: list[Row] = []
        self._backlog_bytes = 0
        self._counted = 0  # rows of the backlog whose `seq` is in `unstored`
        self._backlog_ids: dict[tuple[str, str], Row] = {}
        self._saved: dict[str, Saved] = {}
        self._bases: dict[str, dict[str, _Base]] = {}

    def close(self) -> None:
        self._retry_at = 0.0
        if self.commit() and not self.unstored.found:
            self.unstored.remove()
        with suppress(sqlite3.Error):  # it stays in WAL mode, and whole, if a reader has it open
            self._database.execute("PRAGMA journal_mode = DELETE")
        self._cleanup.close()

    def add(
        self, exercise: str, elapsed_s: float, topic: str, body: bytes, seq: int | None = None, id: str | None = None
    ) -> None:
        """Add an event, which the next `commit` stores."""
        self._n += 1
        base = None
        if len(body) >= COMPRESS_FROM_BYTES and seq is None:
            body, base = self._compress(exercise, topic, body)
        self._keep(Row(self._n, time.time(), exercise, elapsed_s, topic, body, base, seq, id))

    def save(self, name: str, seq: int, elapsed_s: float, memory: Fields | None) -> None:
        """Keep an exercise's memory as it is after the events added so far; None once it has expired."""
        snapshot = None if memory is None else zstandard.compress(messages.pack(memory))
        self._saved[name] = Saved(name, self._n, seq, elapsed_s, snapshot)
        if memory is None:
            self._bases.pop(name, None)

    def commit(self) -> bool:
        """Store all that was added, or none of it. Says whether it is stored."""
        if (self._backlog or self._saved) and time.monotonic() >= self._retry_at:
            if self.fault:
                self.checkpoint()
            try:
                with self._database as database:
                    database.execute("BEGIN")
                    database.executemany("INSERT OR REPLACE INTO events VALUES (?,?,?,?,?,?,?,?,?)", self._backlog)
                    database.executemany("INSERT OR REPLACE INTO exercises VALUES (?,?,?,?,?)", self._saved.values())
            except sqlite3.Error as error:
                self.fault, self._retry_at = str(error), time.monotonic() + RETRY_S
            else:
                self.fault = None
                self._saved.clear()
                self._clear_backlog()
        if self.fault:
            fresh, self._counted = self._backlog[self._counted :], len(self._backlog)
            self.unstored.keep({row.exercise: row.seq for row in fresh if row.seq is not None})
        return self.fault is None

    def checkpoint(self) -> None:
        """Move the write-ahead log into the file and onto the disk. It takes milliseconds, so call it when idle."""
        with suppress(sqlite3.Error):  # the next commit reports a full disk
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def shed(self) -> bool:
        """Give up a backlog that has outgrown its limit, but for its latest replies. Says whether it had."""
        if self._backlog_bytes <= BACKLOG_BYTES:
            return False
        kept = [row for row in self._backlog if row.seq is not None][-BACKLOG_REPLIES:]
        self._clear_backlog()
        self._bases.clear()
        for row in kept:
            self._keep(row)
        self._backlog_bytes = 0
        return True

    def reply_to(self, exercise: str, id: str) -> tuple[int, bytes] | None:
        """The `seq` and body of the latest reply with this id."""
        if (row := self._backlog_ids.get((exercise, id))) and row.seq is not None:
            return row.seq, row.body
        query = "SELECT seq, body FROM events INDEXED BY by_id WHERE exercise = ? AND id = ? ORDER BY n DESC LIMIT 1"
        return next(iter(self._rows(query, exercise, id)), None)

    def said(self, exercise: str, first: int, last: int) -> list[tuple[int, str, bytes]]:
        """The `seq`, topic and body of the replies and calls from `first` to `last`."""
        query = "SELECT seq, topic, body FROM events WHERE exercise = ? AND seq BETWEEN ? AND ? ORDER BY seq"
        return self._rows(query, exercise, first, last) + [
            (row.seq, row.topic, row.body)
            for row in self._backlog
            if row.exercise == exercise and row.seq is not None and first <= row.seq <= last
        ]

    def saved(self, name: str) -> Saved | None:
        stored = self._rows("SELECT * FROM exercises WHERE name = ?", name)
        return self._saved.get(name) or next((Saved(*row) for row in stored), None)

    def all_saved(self, most_expired: int) -> Iterator[Saved]:
        """The exercises that expired last, then every live one."""
        expired = self._rows("SELECT * FROM exercises WHERE snapshot IS NULL ORDER BY n DESC LIMIT ?", most_expired)
        for row in [*reversed(expired), *self._rows("SELECT * FROM exercises WHERE snapshot IS NOT NULL")]:
            yield Saved(*row)

    def _keep(self, row: Row) -> None:
        self._backlog.append(row)
        self._backlog_bytes += len(row.body) + ROW_BYTES
        if row.id is not None:
            self._backlog_ids[row.exercise, row.id] = row

    def _clear_backlog(self) -> None:
        self._backlog, self._backlog_bytes, self._backlog_ids, self._counted = [], 0, {}, 0

    def _compress(self, exercise: str, topic: str, body: bytes) -> tuple[bytes, int]:
        bases = self._bases.setdefault(exercise, {})
        base = bases.get(topic)
        if base is None or base.uses >= BODIES_PER_BASE:
            bases[topic] = _Base(self._n, dictionary(body))
            return zstandard.compress(body), 0
        base.uses += 1
        return zstandard.ZstdCompressor(dict_data=base.words).compress(body), base.n


def _lock(path: Path, cleanup: ExitStack) -> None:
    """Keep other daemons off the recording, by a lock that ends with this process however it ends."""
    lock_path = Path(f"{path.resolve()}{LOCK_SUFFIX}")
    lock = cleanup.enter_context(closing(sqlite3.connect(lock_path, 0, isolation_level=None, check_same_thread=False)))
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise PilotseatError(f"another daemon is recording to {path}; stop it, or pass another --record") from None
    cleanup.callback(_remove, lock_path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _create(path: Path) -> None:
    """Lay out a file that is missing or empty. Any other is left as it is."""
    if not path.exists():
        path.touch()
    with closing(connect(path)) as database:
        try:
            database.execute("PRAGMA schema_version")  # rolls back a creation that was cut short
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                raise
        if path.stat().st_size == 0:
            database.executescript(SCHEMA)
