"""Settings that people write, and the TOML files that hold them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from bridge.errors import PilotseatError
from bridge.files.text import check_words, read_text

MAX_BYTES = 4 * 2**20
WINDOWS_PATH = "put a path with backslashes in 'single quotes'"


class Strict(BaseModel):
    """A misspelt field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def read_toml(path: Path) -> dict[str, Any]:
    check_words(path, text := read_text(path, MAX_BYTES))
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PilotseatError(f"{path} is not TOML: {error}{_advice(text, error)}") from None


def _advice(text: str, error: Exception) -> str:
    """For what a Chinese keyboard or a Windows path puts where the reading stopped."""
    if not (place := re.search(r"at line (\d+), column (\d+)", str(error))):
        return ""
    line, at = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if not (sign := line[at : at + 1]).isascii():
        return f"; {sign!r} is not one of TOML's signs, which are all half-width, and Chinese text needs quotes"
    return f"; {WINDOWS_PATH}" if "\\" in line[:at] else ""
