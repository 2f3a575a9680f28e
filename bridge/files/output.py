"""The one way to make an output: it appears whole or not at all, and never in the place of another file."""

import glob
import itertools
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bridge.errors import PilotseatError


def check_free(*paths: Path) -> None:
    """Refuse now, before the long work, what `write_new` would refuse after it."""
    for path in paths:
        if os.path.lexists(path):
            raise _taken(path)
        if not (folder := next(each for each in path.absolute().parents if each.exists())).is_dir():
            raise PilotseatError(f"cannot write {path}: {folder} is a file, not a folder")


def free_name(path: Path, *other_suffixes: str) -> Path:
    """`path`, or the first of NAME-2, NAME-3 and so on that is free with each of the suffixes."""
    names = itertools.chain([path], (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2)))
    return next(name for name in names if not any(map(os.path.lexists, [name, *map(name.with_suffix, other_suffixes)])))


def write_new(files: Mapping[Path, bytes], *, private: bool = False) -> None:
    """Make all of the files, in this order, or none. One that is there with the very same content counts as made.

    Only its owner may read a `private` file.
    """
    with ExitStack() as drafts, ExitStack() as undo:
        wanted = {path: content for path, content in files.items() if not _holds(path, content)}
        check_free(*wanted)
        drafted = {path: drafts.enter_context(_draft(path, content, private)) for path, content in wanted.items()}
        for path, draft in drafted.items():
            _name(draft, path)
            undo.callback(path.unlink)
        undo.pop_all()


def write_over(path: Path, content: bytes) -> None:
    """Replace a file that the user asked to change. A crash leaves either the old one or the new."""
    if _holds(path, content):  # Windows cannot replace a file that another process is reading
        return
    with _draft(path, content, private=False) as draft:
        draft.replace(path)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _taken(path: Path) -> PilotseatError:
    return PilotseatError(f"{path} already exists, and is never replaced; move it, or choose another name")


@contextmanager
def _draft(path: Path, content: bytes, private: bool) -> Iterator[Path]:
    draft, mode = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft"), 0o600 if private else 0o666
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in path.parent.glob(f".{glob.escape(path.name)}.????????.draft"):  # by a run that was killed
            abandoned.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    except OSError as error:
        raise PilotseatError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def _name(draft: Path, path: Path) -> None:
    """A link, unlike a rename, fails if the name was taken meanwhile."""
    try:
        os.link(draft, path)
    except FileExistsError:
        raise _taken(path) from None
    except OSError:  # a file system with no links, such as a memory stick's
        check_free(path)
        draft.rename(path)
