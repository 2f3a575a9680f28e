"""A library's folder, which a build and several labellings may use at once."""

from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from agent.scenes.library import FILE_NAME, Library
from bridge.errors import PilotseatError
from bridge.files.output import write_new

ANSWERS = "answers.json"
# A version 1 library is kept when it is replaced: only it knows which scenes its ids stood for.
FORMER = "library-v1.npz"

Stamp = tuple[int, int, int]


def locked(folder: Path) -> BaseFileLock:
    """Held from reading one of its files to writing what follows from it."""
    return FileLock(folder / ".lock")


def stamp(path: Path) -> Stamp:
    """It differs once the file has been replaced."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def former_library(folder: Path) -> Library | None:
    """The version 1 library that is in the folder, or was."""
    for name in (FORMER, FILE_NAME):
        with suppress(PilotseatError):
            if (library := Library.read(folder / name)).version == 1:
                return library
    return None


def answers_learned(folder: Path) -> int:
    """How many of the library's scenes have a controller's answer as their label."""
    with suppress(PilotseatError):
        if (library := Library.load(folder)).about.labels == "controller":
            return int(library.labelled.sum())
    return 0


def replace_library(folder: Path, library: Library) -> None:
    """The caller holds the folder's lock."""
    if not (folder / FORMER).exists() and former_library(folder):
        write_new({folder / FORMER: (folder / FILE_NAME).read_bytes()})
    library.save(folder, replace=True)
