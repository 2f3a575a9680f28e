"""What the adapter needs of a simulator, whether it runs in this process or elsewhere."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from bridge.aviation.chart import Runway
from bridge.aviation.geometry import Position
from bridge.flying.orders import Order
from bridge.messages.controls import Pace


class AircraftState(NamedTuple):
    callsign: str
    position: Position
    altitude_ft: float
    track_deg: float  # true
    groundspeed_kt: float
    airspeed_kt: float
    vertical_rate_fpm: float
    type: str | None = None
    heading_deg: float | None = None  # true, where the simulator reports it
    route: tuple[str, ...] = ()  # in the simulator's own flight management system

    @property
    def finite(self) -> bool:
        """A simulator's sums can go to NaN for an aircraft that a scenario has set up badly."""
        speeds = self.groundspeed_kt + self.airspeed_kt + self.vertical_rate_fpm
        return math.isfinite(sum(self.position) + self.altitude_ft + self.track_deg + speeds)


@dataclass
class Update:
    """The simulator's traffic, and what else has happened there since the last update."""

    time: float
    aircraft: list[AircraftState]
    restarted: bool = False  # nothing of the last update's flights is left
    refusals: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # instructions from the simulator's console
    fixes: dict[str, Position] = field(default_factory=dict)  # that a scenario has newly brought in
    runways: dict[str, Runway] = field(default_factory=dict)


class Simulator(Protocol):
    name: str
    attached: bool  # it has a life of its own, and may be in the middle of an exercise

    def carry_out(self, orders: list[Order]) -> None: ...

    def load(self, scenario: Path) -> None:
        """Reset the simulator and open a scenario file."""

    def set_pace(self, pace: Pace) -> None: ...

    def wait_s(self) -> float:
        """How long the caller may sleep before `poll`."""

    def poll(self) -> Update | None:
        """The next update, if one is due. It does not wait."""
