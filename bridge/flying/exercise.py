"""Exercises as files: a chart, the flights, the pilots' settings and a script for the demonstration."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position
from bridge.aviation.notation import Point
from bridge.errors import PilotseatError, explain
from bridge.files.settings import Strict, read_toml
from bridge.messages.base import Text
from bridge.messages.controls import Control, PilotSettings
from bridge.traffic import MAX_AIRCRAFT, Name, Squawk
from configs import CONFIGS

VERSION = 1
SHIPPED = CONFIGS / "exercises"

# These go into a simulator's commands, where a comma or a semicolon would mean something.
Code = Annotated[
    str,
    StringConstraints(pattern=r"^[A-Z0-9]{1,12}$"),
    BeforeValidator(lambda code: code.strip().upper() if isinstance(code, str) else code),
]
Seconds = Annotated[float, Field(ge=0)]


class FlightPlan(Strict):
    callsign: Code
    type: Code
    at_s: Seconds = 0
    position: Code | Point | None = None  # a fix, or latitude and longitude
    runway: Code | None = None  # instead of a position: it waits there for take-off
    altitude_ft: Annotated[float, Field(ge=0, le=60_000)] | None = None
    speed_kt: Annotated[float, Field(ge=40, le=600)] = 250  # indicated
    heading_deg: Annotated[float, Field(ge=0, le=360)] | None = None  # magnetic; by default, towards the route
    route: Annotated[tuple[Code, ...], Field(max_length=200)] = ()
    frequency: Name | None = None  # by default the chart's
    telephony: Name | None = None
    squawk: Annotated[Squawk, StringConstraints(pattern=r"^[0-7]{4}$")] | None = None
    stand: Name | None = None
    origin: Name | None = None
    destination: Name | None = None
    alternate: Name | None = None
    requested_level_ft: Annotated[float, Field(ge=0, le=60_000)] | None = None
    endurance_min: Annotated[float, Field(ge=0, le=1500)] | None = None  # when it appears
    persons_on_board: Annotated[int, Field(ge=1, le=1000)] | None = None

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if (self.position is None) == (self.runway is None):
            raise ValueError(f"{self.callsign} needs either a position or a runway")
        if self.position and self.altitude_ft is None:
            raise ValueError(f"{self.callsign} needs altitude_ft")
        if self.position and self.heading_deg is None and not set(self.route) - {self.position}:
            raise ValueError(f"{self.callsign} needs a route or heading_deg")
        return self

    def start(self, chart: Chart) -> Position:
        if self.position is None:
            runway = chart.runways[self.runway or ""]
            return runway.lat, runway.lon
        return chart.fixes[self.position] if isinstance(self.position, str) else self.position


class Cue(Strict):
    """One step of the scripted controller."""

    at_s: Seconds
    say: Text | None = None
    control: Control | None = None
    remark: str | None = None  # for whoever watches


class Exercise(Strict):
    version: int = VERSION
    chart: Chart = Chart()
    pilot: PilotSettings = PilotSettings()
    flights: Annotated[tuple[FlightPlan, ...], Field(max_length=MAX_AIRCRAFT)] = ()
    scenario: Path | None = None  # a BlueSky scenario, relative to this file
    script: Annotated[tuple[Cue, ...], Field(max_length=10_000)] = ()
    path: Path | None = None  # where it was read from

    @property
    def pilot_settings(self) -> PilotSettings:
        return PilotSettings(**{"language": self.chart.language} | self.pilot.model_dump(exclude_unset=True))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        chart, callsigns = self.chart, set()
        for name in (*chart.fixes, *chart.runways):
            if not (name.isascii() and name.isalnum() and name == name.upper()):
                raise ValueError(f"the chart's name {name!r} must be capital letters and digits")
        if unknown := set(chart.fix_names.values()) - chart.fixes.keys():
            raise ValueError(f"fix_names has {min(unknown)}, which is not among the chart's fixes")
        for flight in self.flights:
            named = {*flight.route, *([flight.position] if isinstance(flight.position, str) else [])}
            if unknown := named - chart.fixes.keys():
                raise ValueError(f"{flight.callsign}: {min(unknown)} is not among the chart's fixes")
            if flight.runway and flight.runway not in chart.runways:
                raise ValueError(f"{flight.callsign}: {flight.runway} is not among the chart's runways")
            if flight.callsign in callsigns:
                raise ValueError(f"{flight.callsign} is there twice")
            callsigns.add(flight.callsign)
        if self.scenario and not self.scenario.is_file():
            raise ValueError(f"there is no scenario file {self.scenario}")
        return self


def shipped_exercises() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_exercise(source: str | Path) -> Exercise:
    """A shipped exercise by name, a TOML file, or a BlueSky scenario."""
    path = SHIPPED / f"{source}.toml" if source in shipped_exercises() else Path(source).resolve()
    if not path.is_file():
        raise PilotseatError(f"{source} is neither a file nor one of {', '.join(shipped_exercises())}")
    fields: dict[str, Any] = {"scenario": path.name} if path.suffix.lower() == ".scn" else read_toml(path)
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise PilotseatError(f"{path} is an exercise of version {version}; this pilotseat reads version {VERSION}")
    if isinstance(fields.get("scenario"), str):
        fields["scenario"] = path.parent / fields["scenario"]
    if isinstance(chart := fields.get("chart", {}), dict):
        fields["chart"] = {"name": path.stem[:100]} | chart
    try:
        exercise = Exercise.model_validate(fields | {"path": path})
    except ValidationError as error:
        raise PilotseatError(f"{path}: {explain(error).replace('Value error, ', '')}") from None
    if not (exercise.flights or exercise.scenario):
        raise PilotseatError(f"{path} has neither flights nor a scenario")
    return exercise
