"""The daemon's settings, from defaults, a TOML file and flags, in rising order of weight."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError
from rapidfuzz import process

from bridge.errors import PilotseatError, explain
from bridge.files.settings import WINDOWS_PATH, Strict, read_toml
from bridge.messages.controls import PilotSettings
from bridge.recording import DEFAULT_RECORDING
from bridge.wire.sockets import DEFAULT_IN, DEFAULT_OUT, reachable

PATHS = ("record", "keys", "airlines", "scenes")


class Limits(Strict):
    exercises: Annotated[int, Field(ge=1)] = 1000  # live at once
    queue: Annotated[int, Field(ge=1)] = 1000  # messages waiting in one exercise
    batch: Annotated[int, Field(ge=1)] = 64  # instructions heard together
    idle_s: Annotated[float, Field(gt=0)] = 4 * 3600  # after which an exercise expires


class Settings(Strict):
    model_config = ConfigDict(validate_by_name=True, coerce_numbers_to_str=False)

    inbound: Annotated[str, Field(alias="in")] = DEFAULT_IN
    outbound: Annotated[str, Field(alias="out")] = DEFAULT_OUT
    connect: bool = False
    keys: Path | None = None
    record: Path = DEFAULT_RECORDING
    daily: bool = False  # a file for each day
    keep_days: Annotated[int, Field(ge=1, le=100_000)] | None = None
    power_safe: bool = False
    model: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    airlines: Path | None = None
    scenes: Path | None = None
    scene_period_s: Annotated[float, Field(ge=0)] = 30.0  # 0 turns tagging off
    metrics_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    limits: Limits = Limits()
    pilot: PilotSettings = PilotSettings()

    @property
    def client_endpoints(self) -> tuple[str, str]:
        """Where a client reaches the daemon's two sockets."""
        return reachable(self.inbound), reachable(self.outbound)

    def recorded(self) -> dict[str, Any]:
        """As plain values, with paths that hold from any folder."""
        paths = {name: str(path.resolve()) for name in PATHS if (path := getattr(self, name))}
        if self.model and Path(self.model).is_dir():
            paths["model"] = str(Path(self.model).resolve())
        return self.model_dump(mode="json", by_alias=True) | paths


def read_config(path: Path) -> dict[str, Any]:
    """What a TOML file sets. Its paths count from its own folder."""
    values = read_toml(path)
    for name in (*PATHS, "model"):
        if isinstance(values.get(name), str):
            if re.search(r"[\0-\x1f]", values[name]):  # as "D:\training" has a tab
                raise PilotseatError(f"{path}: {name} = {values[name]!r} holds a control character; {WINDOWS_PATH}")
            beside = path.parent / Path(values[name]).expanduser()
            if name != "model" or beside.is_dir():
                values[name] = str(beside)
    check_settings(values, str(path))
    return values


def check_settings(values: dict[str, Any], source: str = "settings") -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        unknown = [".".join(map(str, fault["loc"])) for fault in error.errors() if fault["type"] == "extra_forbidden"]
        if not unknown:
            raise PilotseatError(f"{source}: {explain(error)}") from None
        near = process.extractOne(unknown[0].lower(), _names(Settings().model_dump(by_alias=True)), score_cutoff=70)
        hint = f"; did you mean {near[0]}?" if near else ""
        raise PilotseatError(f"{source}: there is no setting {', '.join(unknown)}{hint}") from None


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    values = read_config(config) if config else {}
    for name, value in flags.items():
        if value is not None:
            values.pop(name, None)
            values[Settings.model_fields[name].alias or name] = value
    return check_settings(values)


def _names(values: dict[str, Any]) -> list[str]:
    tables = {name: table for name, table in values.items() if isinstance(table, dict)}
    return [*values, *(f"{name}.{key}" for name, table in tables.items() for key in table)]
