"""The file's layout. docs/recordings.md describes it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

from bridge.errors import PilotseatError

DEFAULT_RECORDING = Path("recordings/pilotseat.db")
APPLICATION_ID = int.from_bytes(b"PSEA")
FORMAT_VERSION = 1
LOCK_SUFFIX, SEQ_SUFFIX = "-lock", "-seq"
SIDE_FILES = (LOCK_SUFFIX, SEQ_SUFFIX, "-wal", "-shm")  # beside a recording that is being written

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


def connect(path: Path) -> sqlite3.Connection:
    """Open a file that exists. It is opened to write where it may be, so that SQLite can finish a crash's recovery."""
    return sqlite3.connect(
        f"{path.resolve().as_uri()}?mode=rw", uri=True, isolation_level=None, check_same_thread=False
    )


def is_recording(path: Path) -> bool:
    """Whether the file says that it is a recording."""
    if not path.is_file():
        return False
    # Through SQLite, because closing a file opened in any other way drops this process's locks on it.
    try:
        with closing(connect(path)) as database:
            return bool(database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
        raise PilotseatError(f"{path} cannot be read: {error}") from None


def dictionary(body: bytes) -> zstandard.ZstdCompressionDict:
    """An earlier body, against which a like one costs only what changed."""
    return zstandard.ZstdCompressionDict(body, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
