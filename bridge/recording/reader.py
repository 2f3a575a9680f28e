"""Reading a recording, which a daemon may still be writing."""

import glob
import heapq
import sqlite3
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import zstandard

from bridge import messages
from bridge.errors import PilotseatError
from bridge.messages import Fields, Message
from bridge.recording.format import FORMAT_VERSION, connect_to_read, dictionary, is_recording

PAGE = 256  # events read at a time, so that a slow reader never holds up the daemon's checkpoints
_COLUMNS = "n, wall, exercise, elapsed_s, topic, body, base"


class Event(NamedTuple):
    n: int  # the order of processing
    wall: float  # Unix seconds
    exercise: str
    elapsed_s: float  # simulator seconds since the exercise first began; never goes back
    topic: str  # of the wire, or the recording's own: start, model, heard, repeat, refused, expire, gap, carried
    body: bytes

    @property
    def fields(self) -> Fields:
        """Unpacked anew on each use."""
        return messages.unpack(self.body)

    def message(self) -> Message:
        return messages.validate(self.topic, self.fields)


class Span(NamedTuple):
    exercise: str
    first_wall: float
    last_wall: float
    elapsed_s: float
    last_seq: int


def _missing(path: Path) -> str:
    days = sorted(path.parent.glob(f"{glob.escape(path.stem)}-????-??-??{glob.escape(path.suffix)}"))
    return f"{path}: no such file" + (f"; it is kept as a file a day, such as {days[-1]}" if days else "")


class Recording:
    def __init__(self, path: Path, database: sqlite3.Connection | None = None) -> None:
        """`database` stands in for a file that has yet to be written."""
        if database is None and not is_recording(path):
            raise PilotseatError(f"{path} is not a pilotseat recording" if path.exists() else _missing(path))
        self.path = path
        self.database = database or self._connect()
        self._decompressor = lru_cache(maxsize=256)(self._new_decompressor)
        try:
            ((version,),) = self.rows("PRAGMA user_version")
            self.format: int = version
            if version > FORMAT_VERSION:
                raise PilotseatError(
                    f"{path} is a recording of format {version}; this pilotseat reads up to {FORMAT_VERSION}"
                )
            self.id: str = self.rows("SELECT id FROM recording")[0][0]
            self.series: str | None = self.rows("SELECT series FROM recording")[0][0] if version > 1 else None
        except PilotseatError:
            self.database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._decompressor.cache_clear()
        self.database.close()

    def exercises(self) -> list[Span]:
        """Every exercise that the pilot took part in, in the order they began."""
        rows = self.rows("""
            SELECT name, first.wall, last.wall, last.elapsed_s,
                (SELECT coalesce(max(seq), 0) FROM events WHERE exercise = name AND seq IS NOT NULL)
            FROM exercises
            JOIN events first ON first.n = (SELECT min(n) FROM events WHERE exercise = name)
            JOIN events last ON last.n = (SELECT max(n) FROM events WHERE exercise = name)
            ORDER BY first.n""")
        return [Span(*row) for row in rows]

    def choose(self, exercise: str | None) -> str:
        """The exercise of that name or, with None, the only one."""
        names = [span.exercise for span in self.exercises()]
        if exercise in names or (exercise is None and len(names) == 1):
            return exercise or names[0]
        if not names:
            raise PilotseatError(f"{self.path} holds no exercise yet")
        fault = "choose one with --exercise" if exercise is None else f"none is named {exercise!r}"
        raise PilotseatError(f"{self.path} holds the exercises {', '.join(names[:20])}; {fault}")

    def events(
        self,
        exercise: str | None = None,
        topics: Collection[str] | None = None,
        *,
        after: int = 0,
        with_starts: bool = False,
    ) -> Iterator[Event]:
        """The events after number `after`, in order. The exercise "" holds the daemon's `start` events."""
        if with_starts and exercise:
            yield from heapq.merge(self.events("", ["start"], after=after), self.events(exercise, topics, after=after))
            return
        where, values = "", []
        if exercise is not None:
            where, values = " AND exercise = ?", [exercise]
        if topics is not None:
            where, values = f"{where} AND topic IN ({','.join('?' * len(topics))})", [*values, *topics]
        query = f"SELECT {_COLUMNS} FROM events WHERE n > ?{where} ORDER BY n"
        while rows := self.rows(f"{query} LIMIT {PAGE}", after, *values):
            for after, wall, name, elapsed_s, topic, body, base in rows:
                yield Event(after, wall, name, elapsed_s, topic, self._expand(body, base))

    def outline(self, exercise: str | None = None) -> Iterator[tuple[int, float, str, float, str]]:
        """Every event, or an exercise's and the daemon's own, without its body, which is much quicker to read."""
        where = "n > ? AND exercise IN ('', coalesce(?, exercise))"
        query = f"SELECT n, wall, exercise, elapsed_s, topic FROM events WHERE {where} ORDER BY n LIMIT {16 * PAGE}"
        after = 0
        while rows := self.rows(query, after, exercise):
            yield from rows
            after = rows[-1][0]

    def event(self, n: int) -> Event:
        ((*head, body, base),) = self.rows(f"SELECT {_COLUMNS} FROM events WHERE n = ?", n)
        return Event._make([*head, self._expand(body, base)])

    def last(self, exercise: str, topic: str | None = None) -> Event | None:
        """An exercise's latest event, or its latest of one topic."""
        query = "SELECT n FROM events WHERE exercise = ? AND topic = coalesce(?, topic) ORDER BY n DESC LIMIT 1"
        return next((self.event(n) for (n,) in self.rows(query, exercise, topic)), None)

    def _connect(self) -> sqlite3.Connection:
        return connect_to_read(self.path)

    def _expand(self, body: bytes, base: int | None) -> bytes:
        try:
            return body if base is None else self._decompressor(base).decompress(body)
        except zstandard.ZstdError as error:
            raise PilotseatError(f"{self.path} is damaged: {error}") from None

    def _new_decompressor(self, base: int) -> zstandard.ZstdDecompressor:
        if not base:
            return zstandard.ZstdDecompressor()
        ((body,),) = self.rows("SELECT body FROM events WHERE n = ?", base)
        return zstandard.ZstdDecompressor(dict_data=dictionary(self._expand(body, 0)))

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self.database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise PilotseatError(f"{self.path} cannot be read: {error}") from None
