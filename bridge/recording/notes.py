"""The notes that an instructor makes afterwards. They are kept beside the recording, which is never changed."""

import threading
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import tomlkit
from pydantic import Field, ValidationError

from bridge.errors import PilotseatError, explain
from bridge.files.output import write_over
from bridge.files.settings import Strict, read_toml
from bridge.files.text import read_text
from bridge.messages.controls import Annotation
from bridge.recording.reader import Recording
from bridge.recording.runs import Run

VERSION = 1
MAX_NOTES = 5000

_adding = threading.Lock()


class Timed(NamedTuple):
    at_s: float  # from the run's start
    note: Annotation

    def waives(self, at_s: float, key: str, callsigns: Collection[str]) -> bool:
        """The finding that has these."""
        note = self.note
        named = note.finding in (None, key) and note.callsign in (None, *callsigns)
        return note.waive and named and int(self.at_s) == int(at_s)


class _Entry(Annotation):
    exercise: str | None = None  # needed where the recording has several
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
    if (loose := [entry for entry in file.notes if entry.exercise is None]) and len(recording.exercises()) > 1:
        raise PilotseatError(f"{path}: the note {loose[0].text[:40]!r} needs an exercise, as the recording has several")
    return file.notes


def _of(run: Run, recording: Recording) -> dict[int, Timed]:
    """By their places in the file."""
    return {
        place: Timed(entry.at_s, Annotation(**entry.model_dump(include=set(Annotation.model_fields))))
        for place, entry in enumerate(_read(recording))
        if entry.run == run.number and entry.exercise in (None, run.exercise)
    }


def read_notes(recording: Recording, run: Run) -> list[Timed]:
    return list(_of(run, recording).values())


def add_note(recording: Recording, run: Run, at_s: float, note: Annotation) -> Path:
    """What a person has written in the file stays as it is."""
    path = notes_path(recording.path)
    with _adding:
        if len(_read(recording)) == MAX_NOTES:
            raise PilotseatError(f"{path} already holds {MAX_NOTES} notes")
        file = tomlkit.parse(read_text(path) if path.exists() else "")
        if not file:
            file.update(version=VERSION, recording=recording.id)
        in_its_second = min(round(at_s, 1), int(at_s) + 0.9)
        entry = {"exercise": run.exercise, "run": run.number, "at_s": in_its_second}
        entry |= note.model_dump(exclude_defaults=True)
        file.setdefault("notes", tomlkit.aot()).append(entry)
        write_over(path, tomlkit.dumps(file).encode())
    return path


def unwaive(recording: Recording, run: Run, at_s: float, key: str, callsigns: Collection[str]) -> None:
    """Count a finding again. A note made only to waive it goes; any other keeps its words and points."""
    path = notes_path(recording.path)
    with _adding:
        waivers = {place: each.note for place, each in _of(run, recording).items() if each.waives(at_s, key, callsigns)}
        if not waivers:
            raise PilotseatError("it was waived during the exercise, or is not waived, so there is nothing to undo")
        file: Any = tomlkit.parse(read_text(path))
        for place, note in reversed(waivers.items()):
            if note.finding and not note.competence:
                del file["notes"][place]
            else:
                del file["notes"][place]["waive"]
        write_over(path, tomlkit.dumps(file).encode())
