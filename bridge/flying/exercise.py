"""Exercises as files: a chart, the traffic, the pilots' settings and a script for the demonstration."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from bridge.aviation import slips
from bridge.aviation.chart import Chart
from bridge.aviation.performance import TYPES, UNKNOWN_TYPE
from bridge.errors import PilotseatError
from bridge.files.settings import Strict, read_toml
from bridge.flying.checks import mistakes, unlisted_emergencies
from bridge.flying.mistakes import report
from bridge.flying.plans import FlightPlan, Flow, Seconds
from bridge.messages.base import Text
from bridge.messages.controls import Control, PilotSettings
from bridge.openscope import read_airport
from bridge.traffic import MAX_AIRCRAFT
from configs import CONFIGS

VERSION = 2
SHIPPED = CONFIGS / "exercises"
MAX_FLOWS = 500
Difficulty = Literal["easy", "normal", "hard"]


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
    flows: Annotated[tuple[Flow, ...], Field(max_length=MAX_FLOWS)] = ()
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0  # of the flows
    difficulty: Difficulty = "normal"
    scenario: Path | None = None  # a BlueSky scenario, relative to this file
    script: Annotated[tuple[Cue, ...], Field(max_length=10_000)] = ()
    path: Path | None = None  # where it was read from
    left_out: tuple[str, ...] = ()  # of an airport's file that it was made from

    @property
    def pilot_settings(self) -> PilotSettings:
        return PilotSettings(**{"language": self.chart.language} | self.pilot.model_dump(exclude_unset=True))

    @property
    def has_traffic(self) -> bool:
        return bool(self.flights or self.flows)

    def doubts(self) -> list[str]:
        """What is odd in it, but may be meant."""
        types = {flight.type for flight in self.flights} | {name for flow in self.flows for name in flow.types}
        types |= {airline.partition("/")[2] for flow in self.flows for airline in flow.airlines}
        unlisted = ", ".join(sorted(types - TYPES.keys() - {"", UNKNOWN_TYPE}))
        doubts = [f"these types are not in the table, so they fly like an airliner: {unlisted}"] if unlisted else []
        if low := ", ".join(flight.callsign for flight in self.flights if self._starts_low(flight)):
            doubts.append(f"these flights start very low, so check their altitude_ft: {low}")
        if self.left_out:
            doubts.append("parts of the airport's file are left out or changed; `pilotseat import` lists them")
        return doubts

    def _starts_low(self, flight: FlightPlan) -> bool:
        if flight.runway or flight.profile or (feet := flight.altitude_ft) is None:
            return False
        return slips.is_flight_level(feet, flight.speed_kt) or slips.underground(feet, self.chart) is not None

    @field_validator("scenario")
    @classmethod
    def _there(cls, scenario: Path | None) -> Path | None:
        if scenario and not scenario.is_file():
            raise ValueError(f"there is no scenario file {scenario}")
        return scenario

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        controls = [cue.control for cue in self.script]
        unlisted = () if self.scenario else unlisted_emergencies(self.flights, self.pilot, controls)
        if mistake := next(chain(mistakes(self.chart, self.flights, self.flows), unlisted), None):
            raise ValueError(f"{'.'.join(map(str, mistake.where))}: {mistake.cause}")
        return self


def shipped_exercises() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def check_suffix(out: Path) -> None:
    """Of an exercise that is about to be written."""
    if out.suffix.lower() in (".json", ".scn"):
        raise PilotseatError(f"an exercise is TOML, and {out} would be read as something else; end it in .toml")


def load_exercise(source: str | Path) -> Exercise:
    """A shipped exercise by name, a TOML file, an openScope airport or a BlueSky scenario."""
    path = SHIPPED / f"{source}.toml" if source in shipped_exercises() else Path(source).resolve()
    if not path.is_file():
        raise PilotseatError(f"{source} is neither a file nor one of {', '.join(shipped_exercises())}")
    if path.suffix.lower() == ".json":
        airport = read_airport(path)
        return exercise_of(airport.fields | {"left_out": airport.left_out}, path)
    return exercise_of({"scenario": path.name} if path.suffix.lower() == ".scn" else read_toml(path), path)


def exercise_of(written: dict[str, Any], path: Path) -> Exercise:
    """From the fields of the file at `path`."""
    fields = written | {"path": path}
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise PilotseatError(f"{path} is an exercise of version {version}; this pilotseat reads up to {VERSION}")
    if isinstance(fields.get("scenario"), str):
        fields["scenario"] = path.parent / fields["scenario"]
    if isinstance(chart := fields.get("chart", {}), dict):
        fields["chart"] = {"name": path.stem[:100]} | chart
    try:
        exercise = Exercise.model_validate(fields)
    except ValidationError as error:
        lines = report(Exercise, fields, error)
        count = "a mistake" if len(lines) == 1 else f"{len(lines)} mistakes"
        raise PilotseatError("\n  ".join([f"{path} has {count}:", *lines])) from None
    if not (exercise.has_traffic or exercise.scenario):
        raise PilotseatError(f"{path} has no flights, no flows and no scenario")
    return exercise
