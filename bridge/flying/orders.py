"""What a simulator is told to do. Headings are true, and speeds are indicated."""

from dataclasses import dataclass

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position
from bridge.aviation.performance import Performance


@dataclass(frozen=True)
class Create:
    callsign: str
    type: str | None
    position: Position
    heading_deg: float
    altitude_ft: float
    speed_kt: float


@dataclass(frozen=True)
class Remove:
    callsign: str


@dataclass(frozen=True)
class SetLimits:
    """Let the aircraft fly all that its pilot accepts."""

    callsign: str
    performance: Performance


@dataclass(frozen=True)
class SelectHeading:
    """The simulator turns the short way."""

    callsign: str
    heading_deg: float


@dataclass(frozen=True)
class SelectLevel:
    callsign: str
    level_ft: float
    rate_fpm: float  # unsigned


@dataclass(frozen=True)
class SelectRate:
    """Towards a level that the simulator itself selected."""

    callsign: str
    rate_fpm: float


@dataclass(frozen=True)
class SelectSpeed:
    callsign: str
    speed_kt: float


@dataclass(frozen=True)
class FollowOwnRoute:
    """The route that the simulator has for the aircraft, from the next fix or from the one given."""

    callsign: str
    fix: str | None = None


@dataclass(frozen=True)
class SetWind:
    """The same everywhere, and at every level."""

    from_deg: float
    speed_kt: float


@dataclass(frozen=True)
class ClearTraffic:
    """Remove every aircraft, and set the clock to zero."""


@dataclass(frozen=True)
class DrawChart:
    """On the simulator's own screen."""

    chart: Chart


@dataclass(frozen=True)
class ShowReadback:
    """On the simulator's own screen."""

    text: str


Selection = SelectHeading | SelectLevel | SelectSpeed
Order = (
    Create
    | Remove
    | SetLimits
    | Selection
    | SelectRate
    | FollowOwnRoute
    | SetWind
    | ClearTraffic
    | DrawChart
    | ShowReadback
)
