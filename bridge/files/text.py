"""Text as people save it, and their names for things as they may be shown."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import charset_normalizer

from bridge.errors import PilotseatError

MAX_BYTES = 256 * 2**20
# What Notepad and Excel write on Chinese Windows, the likeliest first, each with the codec that drops its mark.
_ENCODINGS = {"ascii": "utf-8", "utf_8": "utf-8-sig", "utf_16": "utf-16", "gb18030": "gb18030"}
# No Chinese word, but a lone character among Latin letters: an accent from a Western code page.
_WESTERN = re.compile(r"(?!.*[^\0-\x7f]{2}).*(?:[A-Za-z][^\0-\x7f]|[^\0-\x7f][A-Za-z])", re.DOTALL)
_SAVE_AS = "save it as UTF-8 (in Excel, 'CSV UTF-8')"


def check_size(path: Path, most_bytes: float) -> None:
    if path.stat().st_size > most_bytes:
        raise PilotseatError(f"{path} is larger than {most_bytes / 2**20:.0f} MB")


def encoding_of(path: Path, most_bytes: float = MAX_BYTES) -> str:
    check_size(path, most_bytes)
    # With no threshold, since a table of numbers and signs does not look like any language.
    found = charset_normalizer.from_path(path, cp_isolation=list(_ENCODINGS), threshold=math.inf)
    fitting = {name: match for match in found for name in match.could_be_from_charset}
    name = next((name for name in _ENCODINGS if name in fitting), None)
    if name is None or (name == "gb18030" and _WESTERN.match(str(fitting[name]))):
        raise PilotseatError(f"{path} is not text in UTF-8, UTF-16 or GBK; {_SAVE_AS}")
    return _ENCODINGS[name]


def lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A file's lines, with their endings."""
    with path.open(encoding=encoding or encoding_of(path), newline="") as file:
        yield from file


def read_text(path: Path, most_bytes: float = MAX_BYTES) -> str:
    return "".join(lines(path, encoding_of(path, most_bytes)))


def check_name(name: str, where: object) -> None:
    """Refuse a name that nobody meant. A file with only a word or two outside ASCII can fit the wrong encoding."""
    if not name.isprintable():
        raise PilotseatError(f"{where}: the name {name!r} holds a control character")
    _check_not_gbk(name, where)


def check_words(path: Path, text: str) -> None:
    """The same doubt, for each word of a file whose bytes are both UTF-8 and GBK."""
    with suppress(UnicodeError):
        if path.read_bytes().decode("gb2312") != text:
            for word in re.findall(r"(?<![A-Za-z\x80-\U0010ffff])[^\0-\x7f]{2,}+(?![A-Za-z])", text):
                _check_not_gbk(word, path)


def _check_not_gbk(name: str, where: object) -> None:
    if re.fullmatch(r"[\xa1-\u07ff]+", name) and not re.fullmatch(r"[\u0386-\u03ce]+|[\u0400-\u045f]+", name):
        with suppress(UnicodeError):
            meant = name.encode().decode("gb2312")
            raise PilotseatError(
                f"{where}: {name!r} may be {meant} in GBK, which this file is too short to show; {_SAVE_AS}"
            )


def printable(text: object) -> str:
    """For a terminal, which would obey the control characters in a name."""
    return re.sub(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda code: ascii(code[0])[1:-1], str(text)
    )
