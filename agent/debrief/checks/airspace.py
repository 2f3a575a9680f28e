"""Where an aircraft may not be: below the minimum altitude, in a restricted area, or at the other direction's level."""

import math

from agent.debrief.checks.base import Check
from agent.debrief.findings import Excuse, Finding
from agent.debrief.rubric import Limits
from agent.debrief.sky import LANDINGS, Flight, Sky
from bridge.aviation.chart import Area, Chart
from bridge.aviation.levels import is_eastbound
from bridge.aviation.separation import LEVEL_FPM

TOLERANCE_FT = 150
STEP_FT = 10  # levels are told no finer
UNCHARTED_FT = 1500  # above the airport: the minimum, where the chart has none
CIRCUIT_NM, APPROACH_NM = 8, 20  # within these of a runway, one may be low, or descend on an approach
CRUISE_FROM_FT = 19_500
MERIDIAN_DEG = 5  # a track this near to north or south may have either direction's level
_OFF_ITS_ROUTE = ("heading", "turn", "hold", "hold_here", "orbit", "deviation")


def _excuse(flight: Flight, now_s: float) -> Excuse | None:
    return "emergency" if flight.emergencies else "handed_over_so" if flight.first_s == now_s else None


class Terrain(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._low: dict[Flight, Finding] = {}

    def see(self) -> None:
        chart = self.sky.chart
        if not (chart.minimum_altitudes or chart.runways or chart.outlines):
            return
        floors = [each.altitude_ft for each in chart.minimum_altitudes]
        uncharted = UNCHARTED_FT + min((runway.elevation_ft for runway in chart.runways.values()), default=0)
        lowest, highest = min(floors, default=uncharted), max([*floors, uncharted])
        for flight in self.sky.flights.values():
            feet, cleared_ft = flight.altitude_ft, flight.cleared_ft
            if min(feet, feet if cleared_ft is None else cleared_ft) >= highest or self._may_be_low(flight):
                self._low.pop(flight, None)
                continue
            minimum = chart.minimum_ft(flight.position) or min(uncharted, lowest)
            climbing = flight.number("vertical_rate_fpm") > LEVEL_FPM
            if feet < minimum - TOLERANCE_FT and not climbing:
                self._find(flight, "flown", feet, minimum)
            elif cleared_ft is not None and cleared_ft < lowest - TOLERANCE_FT and cleared_ft < feet:
                self._find(flight, "cleared", cleared_ft, minimum)
            elif feet >= minimum:
                self._low.pop(flight, None)

    def _may_be_low(self, flight: Flight) -> bool:
        if flight.on_ground or flight.visual or (out_nm := self.sky.from_airport_nm(flight)) < CIRCUIT_NM:
            return True
        if flight.holds("approach", *LANDINGS):
            return out_nm < APPROACH_NM or not self.sky.chart.runways
        final = self.sky.final_of(flight)  # on the glide path, by another controller's clearance
        above_ft = flight.altitude_ft - final[1].elevation_ft if final else 0
        return final is not None and above_ft > 200 * final[1].final(flight.position)[0]

    def _find(self, flight: Flight, form: str, feet: float, minimum_ft: float) -> None:
        """Its words begin with how things stood at its own time. The lowest that it then flew has a time of its own."""
        now_s = self.sky.now_s
        if (found := self._low.get(flight)) is None:
            excuse = (_excuse(flight, now_s) if form == "flown" else None) or flight.excuse_on("level")
            facts = {"level_ft": feet, "minimum_ft": minimum_ft}
            self._low[flight] = self.sky.find("below_minimum", flight, form=form, excuse=excuse, **facts)
        elif form == "flown":
            first_ft = found.facts["level_ft"] if found.form == "flown" else math.inf
            if feet < found.facts.get("lowest_ft", first_ft) - STEP_FT:
                found.facts |= {"lowest_ft": feet, "lowest_time": now_s}


class Restricted(Check):
    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._inside: dict[tuple[Flight, int], Finding] = {}
        self._chart: Chart | None = None
        self._areas: list[tuple[float, float, Area]] = []  # each with its southern and northern edge

    def see(self) -> None:
        sky, before, self._inside = self.sky, self._inside, {}
        if sky.chart is not self._chart:
            self._chart = sky.chart
            self._areas = [(min(area.outline)[0], max(area.outline)[0], area) for area in sky.chart.restricted]
        for flight in sky.flights.values() if self._areas else ():
            position = flight.position
            for number, (south, north, area) in enumerate(self._areas):
                if south <= position[0] <= north and not flight.on_ground and area.holds(position, flight.altitude_ft):
                    found = self._inside[flight, number] = before.get((flight, number)) or sky.find(
                        "restricted_area",
                        flight,
                        excuse=_excuse(flight, sky.now_s) or flight.excuse_on("lateral"),
                        area=area.name,
                    )
                    found.facts["lasted_s"] = sky.now_s - found.at_s


class CruisingLevels(Check):
    """Only a level that the controller gave, and left the aircraft cruising at."""

    def __init__(self, sky: Sky, limits: Limits) -> None:
        super().__init__(sky, limits)
        self._since_s: dict[tuple[Flight, float], float] = {}
        self._found: set[tuple[Flight, float]] = set()

    def see(self) -> None:
        sky, before, self._since_s = self.sky, self._since_s, {}
        for flight in sky.flights.values():
            feet = flight.cleared_ft
            if feet is None or feet < CRUISE_FROM_FT or abs(flight.altitude_ft - feet) > TOLERANCE_FT:
                continue
            if flight.emergencies or flight.holds(*_OFF_ITS_ROUTE) or not flight.instructed_on:
                continue
            # China's table goes by true track, and ICAO's by magnetic.
            metric = flight.cleared["level"].get("unit") == "m"
            track_deg = (flight.number("track_deg") - (0 if metric else sky.chart.variation_deg)) % 360
            clear = MERIDIAN_DEG < track_deg % 180 < 180 - MERIDIAN_DEG
            if clear and is_eastbound(feet, metric=metric) == (track_deg >= 180):
                since_s = self._since_s[flight, feet] = before.get((flight, feet), sky.now_s)
                if sky.now_s - since_s >= self.limits.wrong_way_s and (flight, feet) not in self._found:
                    self._found.add((flight, feet))
                    found = sky.find("wrong_way_level", flight, level_ft=feet, track=f"{track_deg:03.0f}")
                    found.at_s, found.excuse = since_s, flight.excuse_on("level")
