"""How a new file begins, so that the daemon can go on in it, or resume from it, without the one before."""

import sqlite3
from collections.abc import Iterable, Sequence

import zstandard

from bridge.recording.format import SCHEMA, TO_FORMAT_2
from bridge.recording.reader import Recording

EARLIER_REPLIES = 10_000  # carried over, shared equally among the live exercises
EARLIER_AT_LEAST = 20

Opening = Sequence[tuple[float, str, float, str, bytes]]
"""The wall time, exercise, elapsed time, topic and body of each of a file's first events."""
Said = tuple[str, int, str, str | None, bytes]
"""The exercise, seq, topic, id and body of a reply or call."""


def blank(series: str | None) -> sqlite3.Connection:
    """A new recording, in memory."""
    database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    database.executescript(SCHEMA + TO_FORMAT_2)
    database.execute("UPDATE recording SET series = ?", [series])
    return database


def successor(
    old: Recording,
    series: str | None,
    opening: Opening,
    unstored_exercises: Iterable[tuple[object, ...]],
    unstored: Iterable[Said],
) -> sqlite3.Connection:
    """In memory, with the old file's id, every exercise's `seq` and memory, and the latest replies and calls."""
    new = blank(series)
    new.execute("UPDATE recording SET id = ?", [old.id])
    for *head, body in opening:
        values = (*head, zstandard.compress(body))
        new.execute("INSERT INTO events (wall, exercise, elapsed_s, topic, body, base) VALUES (?,?,?,?,?,0)", values)
    exercises = [*old.rows("SELECT * FROM exercises ORDER BY n"), *unstored_exercises]
    new.executemany("INSERT OR REPLACE INTO exercises VALUES (?,?,?,?,?)", exercises)
    # Those that have expired keep their order, before every event.
    new.execute(
        "UPDATE exercises SET n = CASE WHEN snapshot IS NULL THEN rowid - ? ELSE ? END", (len(exercises), len(opening))
    )
    live = new.execute("SELECT name, seq FROM exercises WHERE snapshot IS NOT NULL").fetchall()
    each = max(EARLIER_REPLIES // max(len(live), 1), EARLIER_AT_LEAST)
    query = "SELECT exercise, seq, topic, id, body FROM {} WHERE exercise = ? AND seq > ?"
    said = [
        row
        for name, seq in live
        for table in ("earlier", "events")
        for row in old.rows(query.format(table), name, seq - each)
    ]
    new.executemany("INSERT OR REPLACE INTO earlier VALUES (?,?,?,?,?)", [*said, *unstored])
    return new
