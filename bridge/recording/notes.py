"""The notes that an instructor makes afterwards. They are kept beside the recording, which is never changed."""

import threading
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import tomlkit
from pydantic import Field, ValidationError

from bridge.errors import PilotseatError, explain
from bridge.files.output import write_over
from bridge.files.settings import Strict, read_toml
from bridge.files.text import read_text
from bridge.messages.controls import Annotation
from bridge.recording.reader import Recording

VERSION = 1
MAX_NOTES = 5000

_adding = threading.Lock()


class Timed(NamedTuple):
    at_s: float  # from the run's start
    note: Annotation


class _Entry(Annotation):
    run: Annotated[int, Field(ge=1)] = 1
    at_s: Annotated[float, Field(ge=0, le=1e9)] = 0


class _File(Strict):
    version: Literal[1] = 1
    recording: str | None = None  # its id
    notes: list[_Entry] = Field([], max_length=MAX_NOTES)


def notes_path(recording: Path) -> Path:
    return recording.with_name(f"{recording.name}.notes.toml")


def _read(recording: Recording) -> list[_Entry]:
    if not (path := notes_path(recording.path)).exists():
        return []
    fields = read_toml(path)
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise PilotseatError(f"{path} holds notes of version {version}; this pilotseat reads up to {VERSION}")
    try:
        file = _File.model_validate(fields)
    except ValidationError as error:
        raise PilotseatError(f"{path}: {explain(error)}") from None
    if file.recording not in (None, recording.id):
        raise PilotseatError(f"{path} holds the notes of another recording that had this name; move it")
    return file.notes


def read_notes(recording: Recording, run: int) -> list[Timed]:
    return [Timed(entry.at_s, entry) for entry in _read(recording) if entry.run == run]


def add_note(recording: Recording, run: int, at_s: float, note: Annotation) -> Path:
    """What a person has written in the file stays as it is."""
    path = notes_path(recording.path)
    with _adding:
        if len(_read(recording)) == MAX_NOTES:
            raise PilotseatError(f"{path} already holds {MAX_NOTES} notes")
        file = tomlkit.parse(read_text(path) if path.exists() else "")
        if not file:
            file.update(version=VERSION, recording=recording.id)
        entry = {"run": run, "at_s": round(at_s, 1), **note.model_dump(exclude_defaults=True)}
        file.setdefault("notes", tomlkit.aot()).append(entry)
        write_over(path, tomlkit.dumps(file).encode())
    return path
