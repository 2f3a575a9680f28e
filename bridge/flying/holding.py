"""Holding patterns, with the entry that suits the track that the aircraft arrives by."""

import math
from collections.abc import Callable
from typing import get_args

from bridge.aviation.commands import Command, Compass
from bridge.aviation.geometry import Position, along_and_right, bearing_deg, turn_to
from bridge.aviation.procedures import Hold
from bridge.flying.navigation import Manoeuvre, Navigator

_SPEEDS_KT = ((14_000, 230), (20_000, 240), (34_000, 265))  # ICAO's highest, up to each level


def compass_deg(point: Compass) -> float:
    return 45 * get_args(Compass).index(point)


def as_cleared(command: Command, published: Hold | None) -> Hold:
    """What was said outweighs what is published."""
    hold = published or Hold()
    inbound: float | None = command.course or (command.radial and command.radial + 180)
    if not inbound and command.compass:
        inbound = compass_deg(command.compass) + 180
        if hold.inbound_deg is not None and abs(turn_to(hold.inbound_deg, inbound)) <= 45:
            inbound = hold.inbound_deg
    said: dict[str, object] = {"inbound_deg": inbound % 360} if inbound else {}
    if inbound and hold.inbound_deg is not None and abs(turn_to(hold.inbound_deg, inbound)) > 5:
        hold = Hold()  # another pattern altogether, which has the standard turns unless others are given
    said |= {"turns": command.direction} if command.direction else {}
    said |= {"minutes": command.leg_min, "leg_nm": command.leg_nm} if command.leg_min or command.leg_nm else {}
    return hold.model_copy(update=said)


def speed_kt(hold: Hold, altitude_ft: float) -> float:
    return hold.max_kt or next((knots for top_ft, knots in _SPEEDS_KT if altitude_ft <= top_ft + 100), math.inf)


def pattern(nav: Navigator, name: str, place: Position, hold: Hold, leaving: Callable[[], bool]) -> Manoeuvre:
    """From over the fix. It ends over the fix again, once `leaving`."""
    inbound = nav.state.track_deg if hold.inbound_deg is None else nav.true_deg(hold.inbound_deg)
    sign, outbound, away = (1, inbound + 180, "left") if hold.turns == "right" else (-1, inbound + 180, "right")

    def leg(track_deg: float) -> Manoeuvre:
        """Timed from abeam the fix, or from the end of the turn if that is later."""
        yield from nav.track(track_deg, lambda: leaving() or (out_nm() >= 0 and nav.settled))
        ends = nav.time + 60 * (hold.minutes or (1.5 if nav.state.altitude_ft > 14_100 else 1))
        yield from nav.track(
            track_deg, lambda: leaving() or (out_nm() >= hold.leg_nm if hold.leg_nm else nav.time >= ends)
        )

    def out_nm() -> float:
        return along_and_right(place, outbound, nav.state.position)[0]

    def turn(track_deg: float, side: str) -> Manoeuvre:
        nav.settled = False
        yield from nav.most_of_the_way(track_deg, side)

    nav.holding_at = name
    arriving = sign * turn_to(inbound, nav.state.track_deg)
    entry = "direct" if -70 <= arriving <= 110 else "teardrop" if arriving > 110 else "parallel"
    while True:
        nav.hold_kt = speed_kt(hold, nav.state.altitude_ft)
        if entry == "direct":
            yield from turn(outbound, hold.turns)
        nav.settled = False
        yield from leg(outbound - 30 * sign * (entry == "teardrop"))
        if entry == "parallel":  # back through the holding side, and straight to the fix
            yield from turn(bearing_deg(nav.state.position, place), away)
        else:
            yield from turn(inbound, hold.turns)
            while out_nm() > max(1.5 * nav.radius_nm, 0.7):
                yield nav.onto(place, inbound)
        yield from nav.to(place)
        if leaving():
            break
        entry = "direct"
    nav.holding_at, nav.hold_kt = None, None
