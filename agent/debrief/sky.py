"""The run at one moment, as every check sees it: the chart, and each flight with its clearances."""

from dataclasses import dataclass, field

from agent.debrief.findings import Excuse, Finding, Kind
from bridge.aviation.chart import Chart, Runway
from bridge.aviation.clearances import tuned
from bridge.aviation.geometry import Position, distance_nm, inside
from bridge.aviation.separation import AIRBORNE_KT
from bridge.flying.runways import Other
from bridge.flying.simulator import AircraftState
from bridge.messages import Fields

LANDINGS = ("land", "touch_and_go", "low_approach", "option")
VFR_SQUAWKS = ("7000", "1200")


@dataclass(eq=False)
class Flight:
    """One aircraft, from its first picture to its last."""

    callsign: str
    first_s: float
    fields: Fields  # of the latest picture, which has its position and altitude
    cleared: Fields = field(default_factory=dict)  # by action, as the controller said them
    emergencies: set[str] = field(default_factory=set)
    instructed_on: str | None = None  # the frequency of the last controller that it answered
    instructor_channels: set[str] = field(default_factory=set)  # whose last clearance was the instructor's
    visual: bool = False  # it flies by sight, in the circuit or under visual flight rules

    @property
    def position(self) -> Position:
        return float(self.fields["lat"]), float(self.fields["lon"])

    @property
    def altitude_ft(self) -> float:
        return float(self.fields["altitude_ft"])

    def number(self, name: str) -> float:
        return float(self.fields.get(name) or 0)

    @property
    def on_ground(self) -> bool:
        if (reported := self.fields.get("on_ground")) is not None:
            return reported in (True, 1)
        return self.fields.get("groundspeed_kt") is not None and self.number("groundspeed_kt") < AIRBORNE_KT

    @property
    def frequency(self) -> str | None:
        return tuned(self.cleared.get("frequency") or self.fields.get("frequency"))

    @property
    def cleared_ft(self) -> float | None:
        level = self.cleared.get("level")
        return level.get("feet") if level and not level.get("when") else None

    def holds(self, *actions: str) -> bool:
        return any(action in self.cleared for action in actions)

    def excuse_on(self, channel: str) -> Excuse | None:
        return "instructors_own" if channel in self.instructor_channels else None

    @property
    def as_traffic(self) -> Other:
        track_deg, knots = self.number("track_deg"), self.number("groundspeed_kt")
        state = AircraftState(self.callsign, self.position, self.altitude_ft, track_deg, knots, knots, 0)
        return Other(state, self.on_ground)


class Sky:
    def __init__(self) -> None:
        self.now_s = 0.0
        self.chart = Chart()
        self.flights: dict[str, Flight] = {}
        self.findings: list[Finding] = []
        self._cleared: dict[str, Fields] = {}  # a clearance may come before its aircraft's first picture

    def see(self, aircraft: list[Fields]) -> None:
        before, self.flights = self.flights, {}
        for one in aircraft:
            callsign = str(one["callsign"])
            flight = before.get(callsign) or Flight(callsign, self.now_s, one, self._cleared.get(callsign, {}))
            flight.fields, self.flights[callsign] = one, flight
            flight.visual |= one.get("squawk") in VFR_SQUAWKS

    def clear(self, cleared: dict[str, Fields]) -> None:
        self._cleared |= cleared
        for callsign, commands in cleared.items():
            if commands and (flight := self.flights.get(callsign)):
                flight.cleared = commands
                flight.visual |= "join" in commands

    def forget(self) -> None:
        self.flights, self._cleared = {}, {}

    def in_airspace(self, flight: Flight) -> bool:
        outlines = self.chart.outlines
        return not outlines or any(inside(outline, flight.position) for outline in outlines)

    def final_of(self, flight: Flight) -> tuple[str, Runway] | None:
        """The runway that it is lined up with, in the air."""
        position, track_deg = flight.position, flight.number("track_deg")
        runways = () if flight.on_ground else self.chart.runways.items()
        return min(
            ((name, runway) for name, runway in runways if runway.established(position, track_deg)),
            key=lambda each: abs(each[1].final(position)[1]),
            default=None,
        )

    def from_airport_nm(self, flight: Flight) -> float:
        thresholds = (runway.threshold for runway in self.chart.runways.values())
        return min((distance_nm(flight.position, threshold) for threshold in thresholds), default=float("inf"))

    def controllers(self, *flights: Flight) -> set[str | None]:
        """Whoever has them now and, inside the airspace, whoever last instructed them."""
        earlier = {each.instructed_on for each in flights if each.instructed_on and self.in_airspace(each)}
        return {flight.frequency for flight in flights} | earlier

    def find(
        self, kind: Kind, *flights: Flight, form: str = "", excuse: Excuse | None = None, **facts: object
    ) -> Finding:
        callsigns = tuple(flight.callsign for flight in flights)
        found = Finding(kind, self.now_s, callsigns, form, facts, self.controllers(*flights), flights[0].position)
        found.excuse = excuse
        self.findings.append(found)
        return found
