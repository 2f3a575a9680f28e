"""The file's layout. docs/recordings.md describes it."""

import sqlite3
from pathlib import Path

import zstandard

from bridge.errors import PilotseatError

DEFAULT_RECORDING = Path("recordings/pilotseat.db")
APPLICATION_ID = int.from_bytes(b"PSEA")
FORMAT_VERSION = 1

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE recording (id TEXT NOT NULL);
INSERT INTO recording VALUES (lower(hex(randomblob(16))));
CREATE TABLE events (
    n INTEGER PRIMARY KEY,    -- the order of processing
    wall REAL NOT NULL,       -- Unix seconds
    exercise TEXT NOT NULL,   -- empty for the daemon's own events
    elapsed_s REAL NOT NULL,  -- the exercise's time, which never goes back
    topic TEXT NOT NULL,
    body BLOB NOT NULL,       -- msgpack, as on the wire
    base INTEGER,             -- null: not compressed; 0: zstd; else zstd, with event `base`'s body as the dictionary
    seq INTEGER,              -- of a reply or call
    id TEXT                   -- of a reply
);
CREATE INDEX by_exercise ON events (exercise);
CREATE UNIQUE INDEX by_seq ON events (exercise, seq) WHERE seq IS NOT NULL;
CREATE INDEX by_id ON events (exercise, id) WHERE id IS NOT NULL;
CREATE TABLE exercises (
    name TEXT PRIMARY KEY,
    n INTEGER NOT NULL,       -- the last event that the row takes in
    seq INTEGER NOT NULL,
    elapsed_s REAL NOT NULL,
    snapshot BLOB             -- zstd of msgpack: the pilot's memory; null once the exercise has expired
);
COMMIT;
"""


def is_recording(path: Path) -> bool:
    """Whether the file says that it is a recording. Reads its first bytes only."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and header[68:] == APPLICATION_ID.to_bytes(4)


def check_version(database: sqlite3.Connection, path: Path) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise PilotseatError(
            f"{path} is a recording of format {version}, and this pilotseat reads up to {FORMAT_VERSION}; upgrade it"
        )


def dictionary(body: bytes) -> zstandard.ZstdCompressionDict:
    """An earlier body, against which a like one costs only what changed."""
    return zstandard.ZstdCompressionDict(body, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
