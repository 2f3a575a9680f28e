"""BlueSky's traffic arrays, which are in SI units."""

from bridge.aviation.units import FEET_PER_METRE, FPM_PER_M_S, KNOTS_PER_M_S
from bridge.flying.simulator import AircraftState

COLUMNS = ("lat", "lon", "alt", "trk", "gs", "cas", "vs")


def states(columns: dict[str, list[float]], callsigns: list[str]) -> list[AircraftState]:
    rows = zip(callsigns, *(columns[name] for name in COLUMNS), strict=True)
    return [
        AircraftState(
            name, (lat, lon), alt * FEET_PER_METRE, trk, gs * KNOTS_PER_M_S, cas * KNOTS_PER_M_S, vs * FPM_PER_M_S
        )
        for name, lat, lon, alt, trk, gs, cas, vs in rows
    ]
