"""What the adapter needs of a BlueSky, whether it runs in this process or elsewhere."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from bridge.chart import Runway
from bridge.geometry import Position
from bridge.pace import Pace
from bridge.units import FEET_PER_METRE, FPM_PER_M_S, KNOTS_PER_M_S

COLUMNS = ("lat", "lon", "alt", "trk", "gs", "cas", "vs")


class State(NamedTuple):
    callsign: str
    position: Position
    altitude_ft: float
    track_deg: float  # true
    groundspeed_kt: float
    airspeed_kt: float
    vertical_rate_fpm: float
    type: str | None = None
    heading_deg: float | None = None  # true; BlueSky's network does not carry it
    route: tuple[str, ...] = ()  # in BlueSky's own flight management system

    @property
    def finite(self) -> bool:
        """BlueSky's sums can go to NaN for an aircraft that a scenario has set up badly."""
        speeds = self.groundspeed_kt + self.airspeed_kt + self.vertical_rate_fpm
        return math.isfinite(sum(self.position) + self.altitude_ft + self.track_deg + speeds)


@dataclass
class Picture:
    time: float
    aircraft: list[State]
    restarted: bool = False  # nothing of the last picture's flights is left
    refusals: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # instructions from BlueSky's console
    fixes: dict[str, Position] = field(default_factory=dict)  # that a scenario has newly brought in
    runways: dict[str, Runway] = field(default_factory=dict)


class Simulator(Protocol):
    attached: bool  # it has a life of its own, and may be in the middle of an exercise

    def stack(self, lines: list[str]) -> None:
        """Run BlueSky commands."""

    def load(self, scenario: Path) -> None:
        """Reset BlueSky and open a scenario file."""

    def set_pace(self, pace: Pace) -> None: ...

    def wait_s(self) -> float:
        """How long the caller may sleep before `poll`."""

    def poll(self) -> Picture | None:
        """The next picture, if one is due. It does not wait."""


def states(columns: dict[str, list[float]], callsigns: list[str]) -> list[State]:
    """From BlueSky's arrays, which are in SI units."""
    rows = zip(callsigns, *(columns[name] for name in COLUMNS), strict=True)
    return [
        State(name, (lat, lon), alt * FEET_PER_METRE, trk, gs * KNOTS_PER_M_S, cas * KNOTS_PER_M_S, vs * FPM_PER_M_S)
        for name, lat, lon, alt, trk, gs, cas, vs in rows
    ]
