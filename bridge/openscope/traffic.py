"""An airport's spawn patterns as flows, or flows made up for an airport that has none."""

import re
from typing import Any

from bridge.aviation.chart import Chart
from bridge.aviation.geometry import bearing_deg, distance_nm, moved, turn_to
from bridge.aviation.notation import is_named
from bridge.aviation.routes import read_route
from bridge.openscope.airlines import USUAL, airlines
from bridge.openscope.places import Fixes
from bridge.openscope.source import Source, as_list, as_map, as_text, height_ft, ident, level_ft, number, runway_ident

MAX_FLOWS = 480
MADE_UP_PER_HOUR = 16  # arrivals, and as many departures
ENTRY_NM = 35

Flow = dict[str, Any]


class Traffic:
    def __init__(self, source: Source, fixes: Fixes, chart: Chart, centre: tuple[float, float]) -> None:
        """Adds to the chart's fixes where a flow needs one."""
        self._source, self._fixes, self._chart, self._centre = source, fixes, chart, centre
        elevation_ft = max((runway.elevation_ft for runway in chart.runways.values()), default=0)
        self._entry_ft, self._lowest_ft = round(elevation_ft + 10_000, -3), round(elevation_ft + 500, -2)

    def flows(self) -> list[Flow]:
        flows = []
        for pattern in self._source.first(self._patterns(), MAX_FLOWS, "spawn patterns"):
            with self._source.or_leave_out(f"the traffic on {pattern.get('route') or 'no route'}"):
                flows.append(self._flow(pattern))
        shares = next((flow["airlines"] for flow in flows), USUAL)
        for category in ("arrival", "departure") if self._chart.runways else ("arrival",):
            if not any(("runway" in flow) == (category == "departure") for flow in flows):
                self._source.note(f"the file has no usable {category}s, so some are made up")
                flows += self._made_up(category, shares)
        return flows

    def _patterns(self) -> list[dict[str, Any]]:
        """Old files have `arrivals` and `departures` in the place of `spawnPatterns`."""
        part, icao = self._source.part, self._chart.airport or ""
        patterns = [as_map(pattern) for pattern in part("spawnPatterns", list)]
        patterns += [{"category": "arrival"} | as_map(each) for each in part("arrivals", list)]
        for old in map(as_map, part("departures", list)):
            ways = as_list(old.get("destinations"))
            rate = (number(old.get("frequency"), 0, 1000) or MADE_UP_PER_HOUR) / max(len(ways), 1)
            patterns += [old | {"category": "departure", "route": f"{icao}.{way}", "rate": rate} for way in ways]
        return patterns

    def _flow(self, pattern: dict[str, Any]) -> Flow:
        source, chart = self._source, self._chart
        written = pattern.get("route") or "..".join(map(str, as_list(pattern.get("fixes"))))
        words, runways = self._words(str(written))
        category = str(pattern.get("category")).lower()
        if not category.startswith(("arr", "dep", "over")):
            category = "departure" if words[:1] and words[0] in chart.sids else "arrival"
        rate = number(pattern.get("rate", pattern.get("frequency")), 0, 1e6)
        if rate == 0:
            raise ValueError("its rate is 0")
        if rate is None or rate > 120:
            source.note(f"the traffic on {written} has no usable rate, and is given 4 an hour")
        if pattern.get("method", "random") not in ("random", "", None):
            source.note("traffic that comes in waves, cycles or surges comes at a steady rate")
        if pattern.get("commands"):
            source.note("the commands that a spawn pattern gives its aircraft are left out")
        flow = (
            self._departure(words, runways) if category.startswith("dep") else self._inbound(words, runways, category)
        )
        if "runway" not in flow:
            levels = [feet for feet in map(height_ft, as_list(pattern.get("altitude"))) if feet and 0 < feet <= 60_000]
            levels = sorted(set(map(level_ft, levels)))
            if levels and levels[0] < self._lowest_ft:
                source.note(f"the traffic on {written} would start too near the ground, and starts higher")
            levels = [feet for feet in levels if feet >= self._lowest_ft] or [self._entry_ft]
            flow["altitude_ft"] = levels[0] if len(levels) == 1 else [levels[0], levels[-1]]
            flow["speed_kt"] = number(pattern.get("speed"), 60, 600) or 250
        flow["rate_per_hour"] = max(round(rate, 2), 0.01) if rate and rate <= 120 else 4
        flow |= {end: code for end in ("origin", "destination") if (code := as_text(pattern.get(end)).upper())}
        return flow | {"airlines": airlines(source, pattern.get("airlines")) or USUAL}

    def _words(self, written: str) -> tuple[list[str], list[str]]:
        """A route's names, and apart from them the runways that it names."""
        chart, words, runways = self._chart, list[str](), []
        icao, route = chart.airport or "", written[:2000]
        for name in sorted((name for name in self._source.part("fixes", dict) if "." in name), key=len, reverse=True):
            route = route.replace(name, self._fixes.find(name) or "") if name.strip(".") else route
        for part in filter(None, re.split(r"[.\s]+", route)):
            word, runway = self._fixes.find(part.lstrip("^@")) or ident(part), runway_ident(part, icao)
            known = word in chart.fixes or word in chart.sids or word in chart.stars
            if part.startswith("#"):
                self._source.note(f"the heading {part} is left out of the route {written}")
            elif not known and (runway in chart.runways or (icao and word.startswith(icao))):
                if runway in chart.runways:
                    runways.append(runway)
            elif word and (word != icao or (words and words[-1] not in chart.stars)):
                words.append(word)
        while len(words) > 1 and words[-1] == icao and words[-2] in chart.stars:
            del words[-1]
        return words[:190], runways

    def _departure(self, words: list[str], runways: list[str]) -> Flow:
        chart = self._chart
        sid = chart.sids.get(words[0]) if words else None
        wanted = [*runways, chart.departure_runway or "", *chart.runways]
        runway = next((name for name in wanted if name in chart.runways and (not sid or sid.serves(name))), None)
        if runway is None:
            raise ValueError("the airport has no runway")
        if runways and runway != runways[0]:
            self._source.note(f"{words[0]} is not for runway {runways[0]}, so its traffic leaves from {runway}")
        words = self._mended(words, runway, None)
        if not read_route(chart, words, runway).legs:
            raise ValueError("nothing of its route is in the file")
        return {"route": " ".join(words), "runway": runway, "released": True}

    def _inbound(self, words: list[str], runways: list[str], category: str) -> Flow:
        """An arrival or an overflight."""
        chart, landing = self._chart, None
        if category.startswith("arr"):
            star = chart.stars.get(words[-1]) if words else None
            wanted = [*runways[::-1], chart.arrival_runway or "", *chart.runways]
            landing = next((name for name in wanted if name in chart.runways and (not star or star.serves(name))), None)
        words = self._mended(words, None, landing)
        route = read_route(chart, words, None, landing)
        if route.sid or not route.fixes:
            raise ValueError("it starts with a SID" if route.sid else "no fix of its route is in the file")
        if all(leg.fix == route.fixes[0] for leg in route.legs):
            words = [route.fixes[0], self._airport_fix()]
            if words[0] == words[1]:
                raise ValueError("it starts at the airport")
        return {"route": " ".join(words)} | ({"arrival_runway": landing} if landing else {})

    def _mended(self, words: list[str], runway: str | None, landing: str | None) -> list[str]:
        """Without the names that the route cannot be flown with."""
        whole = " ".join(words)
        while faults := read_route(self._chart, words, runway, landing).faults:
            at = next((at for at, word in enumerate(words) if word == faults[0].word), None)
            if at is None:
                raise ValueError(faults[0].cause)
            self._source.note(f"{words[at]} is left out of the route {whole}: {faults[0].cause}")
            words = words[:at] + words[at + 1 :]
        return words

    def _airport_fix(self) -> str:
        self._chart.fixes.setdefault("_AIRPORT", self._centre)
        return "_AIRPORT"

    def _made_up(self, category: str, shares: dict[str, float]) -> list[Flow]:
        """On the procedures of the runway in use, or else from the four quarters."""
        chart, arriving = self._chart, category == "arrival"
        procedures, runway = (chart.stars, chart.arrival_runway) if arriving else (chart.sids, chart.departure_runway)
        serving = [name for name, procedure in procedures.items() if procedure.serves(runway)] or list(procedures)
        routes = []
        for name in serving[:: len(serving) // 7 + 1]:
            end = next(iter(procedures[name].transitions), "")
            routes.append(f"{end}.{name}" if arriving else f"{name}.{end}")
        flows = self._on(routes, category) or self._on(self._gates(), category)
        return [flow | {"rate_per_hour": round(MADE_UP_PER_HOUR / len(flows), 1), "airlines": shares} for flow in flows]

    def _on(self, routes: list[str], category: str) -> list[Flow]:
        flows = []
        for route in routes:
            with self._source.or_leave_out(f"the traffic on {route}"):
                flows.append(self._flow({"category": category, "route": route, "rate": 1}))
        return flows

    def _gates(self) -> list[str]:
        """A fix in each quarter: the airport's own if it has one at a fair distance."""
        fixes, gates = self._chart.fixes, []
        for bearing in (45, 135, 225, 315):
            ideal = moved(self._centre, bearing, ENTRY_NM)
            fitting = [
                name
                for name, place in fixes.items()
                if is_named(name)
                and 20 < distance_nm(self._centre, place) < 70
                and abs(turn_to(bearing, bearing_deg(self._centre, place))) < 45
            ]
            gates.append(min(fitting, key=lambda name: distance_nm(ideal, fixes[name]), default=f"_GATE{bearing}"))
            fixes.setdefault(gates[-1], (round(max(-89, min(ideal[0], 89)), 5), round(ideal[1], 5)))
        return gates
