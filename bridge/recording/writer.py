"""Writing a recording. What a full disk refuses is kept in memory and written when there is room again."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import zstandard

from bridge import messages
from bridge.errors import PilotseatError
from bridge.files.output import free_name
from bridge.messages import Fields
from bridge.recording import handover
from bridge.recording.format import dictionary
from bridge.recording.handover import Opening
from bridge.recording.place import HeldFile
from bridge.recording.reader import Recording

COMPRESS_FROM_BYTES = 600
BODIES_PER_BASE = 60
RETRY_S = 1.0
BACKLOG_BYTES = 64 * 2**20
BACKLOG_REPLIES = 10_000  # kept even when the rest of the backlog is given up, so that no id is answered twice
ROW_BYTES = 200  # of memory, beside the body
_REPLIES_BY_ID = """
SELECT * FROM (SELECT seq, body FROM events INDEXED BY by_id WHERE exercise = ? AND id = ? ORDER BY n DESC LIMIT 1)
UNION ALL SELECT seq, body FROM earlier INDEXED BY earlier_by_id WHERE exercise = ? AND id = ?
"""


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
    dictionary: zstandard.ZstdCompressionDict
    uses: int = 0


class Recorder:
    """The one writer of a recording. It makes the file, or goes on from its end, and can move on to another."""

    def __init__(self, path: Path, *, power_safe: bool = False, series: str | None = None) -> None:
        """A file that it has to make is marked as one day of `series`."""
        self._power_safe = power_safe
        self.fault: str | None = None  # why nothing is being stored
        self._retry_at = 0.0
        self._backlog: list[Row] = []
        self._backlog_bytes = 0
        self._counted = 0  # rows of the backlog whose `seq` is in the file's `unstored`
        self._backlog_ids: dict[tuple[str, str], Row] = {}
        self._saved: dict[str, Saved] = {}
        self._bases: dict[str, dict[str, _Base]] = {}
        with closing(handover.blank(series)) as first:
            self._write_to(HeldFile(path.resolve(), first, power_safe=power_safe))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.commit(at_once=True) and self.held and not self.held.unstored.found:
            self.held.unstored.remove()
        self.file.close()

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def held(self) -> HeldFile | None:
        """None while the file is in memory only, since it could not be made."""
        return self.file if isinstance(self.file, HeldFile) else None

    def go_on_in(self, path: Path, series: str, opening: Opening) -> None:
        """Close this file and begin another, with every live exercise as it was last saved, which must be just now.

        The new file appears whole, so a crash leaves one or the other to resume. If it cannot be made, this goes on.
        """
        if not self.commit(at_once=True):
            raise PilotseatError(f"cannot begin {path}: {self.fault}")
        with closing(handover.successor(self.file, series, opening, (), ())) as first:
            new = HeldFile(free_name(path.resolve()), first, power_safe=self._power_safe)
        self.close()
        self._write_to(new)

    def recover(self, opening: Opening) -> int:
        """Finish a file that has gone astray, and likewise go on under its name, as soon as the disk allows.

        Gives the number of replies and calls that the old file could not take.
        """
        old = self.held
        assert old
        self.commit(at_once=True)
        unstored = [
            (row.exercise, row.seq, row.topic, row.id, row.body) for row in self._backlog if row.seq is not None
        ]
        first = handover.successor(old, old.series, opening, self._saved.values(), unstored)
        old.close()  # before the next is made, because a deleted file keeps its room on the disk while it is open
        self._write_to(Recording(old.path, first))
        if old.in_place and not self.fault:  # only its log went, which closing has written into the file
            with suppress(PilotseatError):
                self._write_to(HeldFile(old.path, first, power_safe=self._power_safe))
                first.close()
        self.commit()
        return len(unstored)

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

    def commit(self, *, at_once: bool = False) -> bool:
        """Store all that was added, or none of it. Says whether it is stored. After a fault it waits to try again."""
        if (self._backlog or self._saved or not self.held) and (at_once or time.monotonic() >= self._retry_at):
            if self.fault:
                self.checkpoint()
            try:
                with (self.held or self._place()).database as database:
                    database.execute("BEGIN")
                    database.executemany("INSERT OR REPLACE INTO events VALUES (?,?,?,?,?,?,?,?,?)", self._backlog)
                    database.executemany("INSERT OR REPLACE INTO exercises VALUES (?,?,?,?,?)", self._saved.values())
            except (sqlite3.Error, PilotseatError) as error:
                self.fault, self._retry_at = str(error), time.monotonic() + RETRY_S
            else:
                self.fault = None
                self._saved.clear()
                self._clear_backlog()
        if self.fault and self.held:
            fresh, self._counted = self._backlog[self._counted :], len(self._backlog)
            self.held.unstored.keep({row.exercise: row.seq for row in fresh if row.seq is not None})
        return self.fault is None

    def checkpoint(self) -> None:
        """Move the write-ahead log into the file and onto the disk. It takes milliseconds, so call it when idle."""
        with suppress(sqlite3.Error):  # the next commit reports a full disk
            self.file.database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def shed(self) -> int:
        """Give up a backlog that has outgrown its limit, but for its latest replies. Says how many events went."""
        if self._backlog_bytes <= BACKLOG_BYTES:
            return 0
        kept = [row for row in self._backlog if row.seq is not None][-BACKLOG_REPLIES:]
        lost = len(self._backlog) - len(kept)
        self._clear_backlog()
        self._bases.clear()
        for row in kept:
            self._keep(row)
        self._backlog_bytes = 0
        return lost

    def unstored(self) -> dict[str, int]:
        """How many replies and calls of each exercise wait to be stored."""
        return dict(Counter(row.exercise for row in self._backlog if row.seq is not None))

    def reply_to(self, exercise: str, id: str) -> tuple[int, bytes] | None:
        """The `seq` and body of the latest reply with this id."""
        if (row := self._backlog_ids.get((exercise, id))) and row.seq is not None:
            return row.seq, row.body
        return max(self.file.rows(_REPLIES_BY_ID, exercise, id, exercise, id), default=None)

    def said(self, exercise: str, first: int, last: int) -> list[tuple[int, str, bytes]]:
        """The `seq`, topic and body of the replies and calls from `first` to `last`."""
        query = "SELECT seq, topic, body FROM {} WHERE exercise = ? AND seq BETWEEN ? AND ? ORDER BY seq"
        stored = [self.file.rows(query.format(table), exercise, first, last) for table in ("earlier", "events")]
        return [*stored[0], *stored[1]] + [
            (row.seq, row.topic, row.body)
            for row in self._backlog
            if row.exercise == exercise and row.seq is not None and first <= row.seq <= last
        ]

    def saved(self, name: str) -> Saved | None:
        stored = self.file.rows("SELECT * FROM exercises WHERE name = ?", name)
        return self._saved.get(name) or next((Saved(*row) for row in stored), None)

    def all_saved(self, most_expired: int) -> Iterator[Saved]:
        """The exercises that expired last, then every live one."""
        expired = self.file.rows("SELECT * FROM exercises WHERE snapshot IS NULL ORDER BY n DESC LIMIT ?", most_expired)
        for row in [*reversed(expired), *self.file.rows("SELECT * FROM exercises WHERE snapshot IS NOT NULL")]:
            yield Saved(*row)

    def _write_to(self, file: Recording) -> None:
        self.file = file
        self._n: int = file.rows("SELECT coalesce(max(n), 0) FROM events")[0][0]
        self._retry_at, self._saved, self._bases = 0.0, {}, {}
        self._clear_backlog()

    def _place(self) -> HeldFile:
        """Write out the file that is in memory, beside any other that has taken its name."""
        held = HeldFile(free_name(self.path), self.file.database, power_safe=self._power_safe)
        self.file.close()
        self.file = held
        return held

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
        return zstandard.ZstdCompressor(dict_data=base.dictionary).compress(body), base.n
