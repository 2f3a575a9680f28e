"""The sounds of a recording's instructions, where they were kept: a WAV file for each, in a folder beside it."""

import re
from pathlib import Path

from bridge.errors import PilotseatError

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
    if (folder := audio_folder(recording)).is_dir() and not any(folder.iterdir()):
        folder.rmdir()
