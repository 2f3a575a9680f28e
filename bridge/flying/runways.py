"""Who is on a runway, and who is about to be."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bridge.aviation.chart import Runway
from bridge.aviation.geometry import distance_nm
from bridge.flying.simulator import AircraftState

HALF_WIDTH_NM = 0.03
CLEAR_NM, CLEAR_FT = 5, 3000  # around a runway, for a departure that nobody clears


class Other(NamedTuple):
    state: AircraftState
    on_ground: bool


Traffic = Callable[[], Iterable[Other]]  # every aircraft but the one that asks


def length_nm(runway: Runway) -> float:
    return runway.length_m / 1852


def is_on(runway: Runway, other: Other, within_nm: float | None = None) -> bool:
    """Anywhere on it, or within so many miles of its threshold."""
    to_go, right = runway.final(other.state.position)
    return other.on_ground and abs(right) < HALF_WIDTH_NM and -0.05 < -to_go < (within_nm or length_nm(runway) + 0.05)


def occupant(runway: Runway, others: Iterable[Other], within_nm: float | None = None) -> str | None:
    return next((other.state.callsign for other in others if is_on(runway, other, within_nm)), None)


def is_landing(runway: Runway, other: Other, within_nm: float) -> bool:
    state = other.state
    low = state.altitude_ft < runway.elevation_ft + 1000 + 400 * within_nm
    near = runway.final(state.position)[0] < within_nm
    return not other.on_ground and low and near and runway.established(state.position, state.track_deg)


def is_free(runway: Runway, others: Iterable[Other], runways: Iterable[Runway]) -> bool:
    """Whether a tower would let a departure go: nobody is on it, about to land on it, or low and near it."""
    runways = list(runways)
    for other in others:
        low = other.state.altitude_ft < runway.elevation_ft + CLEAR_FT
        near = low and not other.on_ground and distance_nm(runway.threshold, other.state.position) < CLEAR_NM
        rolling = other.on_ground and other.state.groundspeed_kt > 0
        if is_on(runway, other) or is_landing(runway, other, CLEAR_NM):
            return False
        if near and not any(is_landing(each, other, 2 * CLEAR_NM) for each in runways):
            return False
        if rolling and distance_nm(runway.threshold, other.state.position) < CLEAR_NM:
            return False
    return True
