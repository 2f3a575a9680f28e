"""One exercise of a recording, as a recording of its own."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bridge.files.output import write_new
from bridge.recording.format import SCHEMA, TO_FORMAT_2, uri
from bridge.recording.reader import Recording


def extract(recording: Recording, exercise: str, out: Path) -> None:
    """It holds nothing of the other exercises."""
    with tempfile.TemporaryDirectory(prefix="pilotseat-") as folder:
        draft = Path(folder, "draft.db")
        with closing(sqlite3.connect(uri(draft), uri=True, isolation_level=None)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}{TO_FORMAT_2}")
            database.execute("ATTACH ? AS whole", [f"{uri(recording.path.resolve())}?mode=ro"])
            database.execute("BEGIN")
            own = "exercise = ? OR (exercise = '' AND topic IN ('start', 'model'))"
            database.execute(f"INSERT INTO events SELECT * FROM whole.events WHERE {own}", [exercise])
            database.execute("INSERT INTO exercises SELECT * FROM whole.exercises WHERE name = ?", [exercise])
            database.execute("COMMIT")
        write_new({out: draft.read_bytes()})
