"""The sounds of a recording's instructions, where they were kept: a WAV file for each, in a folder beside it."""

import re
from pathlib import Path

from bridge.errors import PilotseatError
from bridge.recording.reader import Recording

_ID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def audio_folder(recording: Path) -> Path:
    return recording.with_name(f"{recording.name}.audio")


def audio_file(recording: Path, instruction_id: str) -> Path:
    if not _ID.fullmatch(instruction_id):
        raise PilotseatError("only an instruction whose id is a UUID has a sound")
    return audio_folder(recording) / f"{instruction_id}.wav"


def kept_audio(recording: Path) -> list[str]:
    """The ids of those that have one."""
    return sorted(file.stem for file in audio_folder(recording).glob("*.wav") if _ID.fullmatch(file.stem))


def delete_audio(recording: Path) -> None:
    for instruction_id in kept_audio(recording):
        audio_file(recording, instruction_id).unlink()
    _remove_empty_folder(recording)


def playable_audio(recording: Path) -> dict[str, Path]:
    """By id. A class's sounds are beside its trainees' own recordings, so each voice is stored once."""
    answered = _answered(recording)
    return {file.stem: file for file in recording.parent.glob("*.audio/*.wav") if file.stem in answered}


def move_audio(whole: Path, part: Path) -> None:
    """Give a recording that was extracted from another the sounds of its instructions."""
    for instruction_id in _answered(part).intersection(kept_audio(whole)):
        audio_folder(part).mkdir(exist_ok=True)
        audio_file(whole, instruction_id).rename(audio_file(part, instruction_id))
    _remove_empty_folder(whole)


def _answered(path: Path) -> set[str]:
    with Recording(path) as recording:
        return {id for (id,) in recording.rows("SELECT id FROM events WHERE id IS NOT NULL")}


def _remove_empty_folder(recording: Path) -> None:
    if (folder := audio_folder(recording)).is_dir() and not any(folder.iterdir()):
        folder.rmdir()
