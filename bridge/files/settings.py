"""Settings that people write, and the TOML files that hold them."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from bridge.errors import PilotseatError
from bridge.files.text import read_text

MAX_BYTES = 4 * 2**20


class Strict(BaseModel):
    """A misspelt field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PilotseatError(f"{path} is not TOML: {error}") from None
