"""An aircraft as the `traffic` message has it."""

from typing import Any

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import distance_nm
from bridge.aviation.notation import is_named
from bridge.aviation.performance import mach_of
from bridge.aviation.separation import AIRBORNE_KT
from bridge.flying.cockpit import Cockpit
from bridge.traffic import MAX_FIXES

KNOWN_FIXES = 500
_FILED = ("telephony", "stand", "origin", "destination", "alternate", "persons_on_board")


class Reports:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._named = [name for name in chart.fixes if is_named(name)]
        self._nearby: dict[tuple[float, float], list[str]] = {}  # fixes, by half degrees

    def _fixes(self, cockpit: Cockpit, route: list[str]) -> list[str]:
        """The fixes that an aircraft knows: all of a small chart; of a large one, its route and those nearby."""
        known, (lat, lon) = self._named, cockpit.state.position
        if len(known) > KNOWN_FIXES:
            square = round(2 * lat) / 2, round(2 * lon) / 2
            if square not in self._nearby:
                nearest = sorted(known, key=lambda name: distance_nm(square, self._chart.fixes[name]))
                self._nearby[square] = nearest[:KNOWN_FIXES]
            known = list(dict.fromkeys(route + self._nearby[square]))
        elif cockpit.state.route:
            known = list(dict.fromkeys(known + route))
        return known[:MAX_FIXES]

    def of(self, cockpit: Cockpit) -> dict[str, Any]:
        chart, state, plan, nav = self._chart, cockpit.state, cockpit.plan, cockpit.nav
        route = (nav.fixes_ahead or [name for name in state.route if name.isalnum()])[:MAX_FIXES]
        fields = {
            "callsign": state.callsign[:20],
            "type": state.type,
            "frequency": cockpit.frequency,
            "fixes": self._fixes(cockpit, route) or None,
            "fix_names": chart.fix_names or None,
            "runways": list(chart.runways) or None,
            "lat": round(max(-90, min(state.position[0], 90)), 5),
            "lon": round((state.position[1] + 180) % 360 - 180, 5),
            "altitude_ft": round(state.altitude_ft),
            "track_deg": round(state.track_deg, 1),
            "heading_deg": round(nav.heading_deg - chart.variation_deg) % 360,
            "groundspeed_kt": round(state.groundspeed_kt),
            "airspeed_kt": round(state.airspeed_kt),
            "vertical_rate_fpm": round(state.vertical_rate_fpm),
            "mach": round(mach_of(state.airspeed_kt, state.altitude_ft), 3),
            "squawk": cockpit.squawk,
            "on_ground": cockpit.ground is not None or (plan is None and state.groundspeed_kt < AIRBORNE_KT),
            "route": route,
            "requested_level_ft": cockpit.requested_level_ft,
        }
        if plan:
            fields |= {name: getattr(plan, name) for name in _FILED}
            if plan.endurance_min is not None:
                fields["endurance_min"] = max(0, round(plan.endurance_min - (nav.time - plan.at_s) / 60))
        return {field: value for field, value in fields.items() if value is not None}
