"""An airport's file, read with patience: these are written by hand, to rules that have changed over the years."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bridge.aviation import notation
from bridge.aviation.geometry import Position
from bridge.aviation.units import FEET_PER_METRE
from bridge.errors import PilotseatError, explain
from bridge.files.text import read_text

MAX_BYTES = 32 * 2**20
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])")


class Source:
    """The file's fields, and what has had to be left out of them or changed."""

    def __init__(self, path: Path) -> None:
        self.fields = _parsed(path)
        self._notes: Counter[str] = Counter()

    def note(self, text: str) -> None:
        self._notes[" ".join(text.split())[:300]] += 1

    def notes(self) -> list[str]:
        return [text if times == 1 else f"{text} ({times} times)" for text, times in self._notes.items()]

    @contextmanager
    def or_leave_out(self, what: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            cause = explain(error).replace("Value error, ", "") if isinstance(error, ValidationError) else error
            self.note(f"{what} is left out: {cause}")

    def first(self, things: list[Any], most: int, what: str) -> list[Any]:
        if len(things) > most:
            self.note(f"{len(things) - most} {what} are left out: an exercise may have {most}")
        return things[:most]

    def part(self, key: str, kind: type) -> Any:
        """A list or a map at the top of the file; an empty one if it is missing or something else."""
        found = self.fields.get(key)
        if kind is list and isinstance(found, dict):
            return [found]
        if found and not isinstance(found, kind):
            self.note(f"{key} is left out: it is not a {'list' if kind is list else 'map'}")
        return found if isinstance(found, kind) else kind()

    def place(self, written: object, what: str) -> Position:
        pair = written[:2] if isinstance(written, list) else written
        if isinstance(pair, list) and pair and str(pair[0]).strip()[:1].upper() in ("E", "W"):
            pair = pair[::-1]
        try:
            lat, lon = notation.position(pair)
        except ValueError:
            lat, lon = notation.position(pair, carry=True)
            self.note(f"{what} has 60 or more minutes or seconds, which are carried over; check it on a chart")
        return round(lat, 5), round(lon, 5)


def _parsed(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_BYTES)
    try:
        try:
            fields = json.loads(text, strict=False)
        except json.JSONDecodeError:
            bare = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
            fields = json.loads(_LAST_COMMA.sub(r"\1", bare), strict=False)
    except (ValueError, RecursionError) as error:
        raise PilotseatError(f"{path} is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise PilotseatError(f"{path} is not an openScope airport, which is one JSON object")
    return fields


def as_list(written: object) -> list[Any]:
    return written if isinstance(written, list) else [] if written in (None, "") else [written]


def as_map(written: object) -> dict[str, Any]:
    return written if isinstance(written, dict) else {}


def as_text(written: object) -> str:
    words = written.split() if isinstance(written, str) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:100]


def number(written: object, least: float, most: float) -> float | None:
    """None if it is no number, or out of range."""
    try:
        value = float(str(written))
    except ValueError:
        return None
    return (int(value) if value.is_integer() else value) if math.isfinite(value) and least <= value <= most else None


def height_ft(written: object) -> float | None:
    """From 866, "866ft", "264m" or "FL100"."""
    found = re.fullmatch(r"(fl)?\s*(-?[\d.]+)\s*(ft|m|)(\s*a?msl)?", str(written).strip().lower())
    value = number(found[2], -1500, 99_999) if found else None
    if not found or value is None:
        return None
    return round(value * (100 if found[1] else FEET_PER_METRE if found[3] == "m" else 1))


def level_ft(written: float) -> float:
    """A number up to 600 is hundreds of feet."""
    return 100 * written if written <= 600 else written


def ident(written: object) -> str:
    """A name in capital letters and digits. A fix that is never shown keeps its leading underscore."""
    text = unicodedata.normalize("NFKD", str(written)).strip().upper()
    name = re.sub("[^A-Z0-9]", "", text)[:40]
    return "_" + name if name and text.startswith("_") else name


def runway_ident(written: object, icao: str) -> str:
    """ "KSEA16L" is 16L, and "4L" is 04L, as it is on the radio."""
    name = re.sub(r"^(RWY?|[A-Z]{4}(?=\d\d?[LCR]?$))", "", ident(written).lstrip("_").removeprefix(icao))
    return re.sub(r"^(?=\d(?!\d))", "0", name)[:12]
