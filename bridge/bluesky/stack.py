"""Orders as BlueSky's stack commands."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from bridge.aviation.notation import is_named
from bridge.flying import orders
from bridge.flying.orders import Order


def stack_commands(given: Iterable[Order]) -> list[str]:
    return [line for order in given for line in _lines(order)]


def _bearing(degrees: float) -> str:
    return f"{degrees % 360 or 360:.1f}"


def _lines(order: Order) -> Iterator[str]:
    match order:
        case orders.Create(callsign, kind, (lat, lon), heading_deg, feet, knots):
            yield f"CRE {callsign},{kind},{lat:.6f},{lon:.6f},{_bearing(heading_deg)},{feet:.0f},{knots:.0f}"
        case orders.Remove(callsign):
            yield f"DEL {callsign}"
        case orders.SetLimits(callsign, can):
            yield f"ENVELOPE {callsign},{can.ceiling_ft},{can.max_mach + 0.01:.2f},{can.max_rate_fpm}"
        case orders.SelectHeading(callsign, heading_deg):
            yield f"HDG {callsign},{_bearing(heading_deg)}"
        case orders.SelectLevel(callsign, feet, rate_fpm):
            yield f"ALT {callsign},{feet:.0f},{rate_fpm:.0f}"
        case orders.SelectRate(callsign, rate_fpm):
            yield f"VS {callsign},{rate_fpm:.0f}"
        case orders.SelectSpeed(callsign, knots):
            yield f"SPD {callsign},{knots:.0f}"
        case orders.FollowOwnRoute(callsign, fix):
            yield f"DIRECT {callsign},{fix}" if fix else f"LNAV {callsign},ON"
        case orders.SetWind(from_deg, knots):
            yield f"WIND 0,0,{from_deg:.1f},{knots:.1f}"
        case orders.ClearTraffic():
            yield "RESET"
        case orders.DrawChart(chart):
            for name, (lat, lon) in chart.fixes.items():
                if is_named(name) and not name.isdigit():
                    yield f"DEFWPT {name},{lat:.6f},{lon:.6f},FIX"
            for number, outline in enumerate(chart.outlines):
                yield f"POLY SECTOR{number or ''}," + ",".join(f"{lat:.6f},{lon:.6f}" for lat, lon in outline)
        case orders.ShowReadback(text):
            yield f"READBACK {text.encode().hex()}"
        case _:
            assert_never(order)
