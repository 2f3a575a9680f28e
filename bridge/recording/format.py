"""The file's layout. docs/storage.md describes it."""

import shutil
import sqlite3
import tempfile
import weakref
from contextlib import closing
from functools import lru_cache
from pathlib import Path, PurePath

import zstandard

from bridge.errors import PilotseatError

DEFAULT_RECORDING = Path("recordings/pilotseat.db")
APPLICATION_ID = int.from_bytes(b"PSEA")
FORMAT_VERSION = 2
LOCK_SUFFIX, SEQ_SUFFIX = "-lock", "-seq"
SIDE_FILES = (LOCK_SUFFIX, SEQ_SUFFIX, "-wal", "-shm")  # beside a recording that is being written

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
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
# A new file is laid out as format 1, and then goes the same way as an old one.
TO_FORMAT_2 = """
BEGIN;
PRAGMA user_version = 2;
ALTER TABLE recording ADD COLUMN series TEXT;  -- the `record` name of which the file is one day
CREATE TABLE earlier (                         -- the last replies and calls of the file before, for repeats and resends
    exercise TEXT NOT NULL,
    seq INTEGER NOT NULL,
    topic TEXT NOT NULL,
    id TEXT,
    body BLOB NOT NULL,
    PRIMARY KEY (exercise, seq)
);
CREATE INDEX earlier_by_id ON earlier (exercise, id);
COMMIT;
"""


def uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows share goes into the path."""
    plain = path.as_uri()
    return plain if plain.startswith("file:///") else f"file://{plain.removeprefix('file:')}"


def connect(path: Path) -> sqlite3.Connection:
    """Open a file that exists. It is opened to write where it may be, so that SQLite can finish a crash's recovery."""
    return sqlite3.connect(f"{uri(path.resolve())}?mode=rw", uri=True, isolation_level=None, check_same_thread=False)


def connect_to_read(path: Path) -> sqlite3.Connection:
    """Where a crash's recovery cannot be done in place, as on read-only media or a share, it is done on a copy."""
    database = connect(path)
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        database.close()
        if error.sqlite_errorcode & 0xFF not in (
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_IOERR,
        ):
            raise
        files = [file for suffix in ("", "-wal", "-journal") if (file := Path(f"{path.resolve()}{suffix}")).exists()]
        return connect(_Copy.of(tuple((file, file.stat().st_mtime_ns) for file in files)).path)
    return database


class _Copy:
    """A recording and its log in a temporary folder, which goes when this does."""

    def __init__(self, files: list[Path]) -> None:
        folder = Path(tempfile.mkdtemp(prefix="pilotseat-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.path, *_ = [shutil.copyfile(file, folder / file.name) for file in files]

    @staticmethod
    @lru_cache(maxsize=4)
    def of(files_and_times: tuple[tuple[Path, int], ...]) -> "_Copy":
        return _Copy([file for file, _ in files_and_times])


def is_recording(path: Path) -> bool:
    """Whether the file says that it is a recording."""
    if not path.is_file():
        return False
    # Through SQLite, because closing a file opened in any other way drops this process's locks on it.
    try:
        with closing(connect_to_read(path)) as database:
            return bool(database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
        raise PilotseatError(f"{path} cannot be read: {error}") from None


def dictionary(body: bytes) -> zstandard.ZstdCompressionDict:
    """An earlier body, against which a like one costs only what changed."""
    return zstandard.ZstdCompressionDict(body, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
