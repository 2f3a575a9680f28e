"""An aircraft under trial: what it is told, and what its traffic shows."""

from collections.abc import Callable, Iterator

from agent.phraseology.phrases import say
from bridge.aviation.chart import Chart
from bridge.aviation.clearances import same_clearance
from bridge.aviation.commands import Command
from bridge.aviation.geometry import Position, bearing_deg, distance_nm, turn_to, whole_heading
from bridge.client import Client
from bridge.traffic import Aircraft

Steps = Iterator[None]  # resumed at each picture
HEADING_DEG, TRACK_DEG = 3, 12  # the tolerance where the heading is reported, and where the wind blurs it
TURN_S = 240


class UnfitError(Exception):
    """The trial cannot be made with this aircraft, as it is now."""


class WrongError(Exception):
    """The aircraft did not do what was read back."""


class Subject:
    def __init__(self, client: Client, chart: Chart, aircraft: Aircraft, time: float) -> None:
        self.chart, self.aircraft, self.time = chart, aircraft, time
        self.said = ""  # the last instruction
        self.turned_deg = 0.0  # since then, right positive
        self.may_vanish = False  # as some simulators' aircraft do when they land
        self._client = client

    def see(self, aircraft: Aircraft, time: float) -> None:
        if aircraft.track_deg is not None and self.aircraft.track_deg is not None:
            self.turned_deg += turn_to(self.aircraft.track_deg, aircraft.track_deg)
        self.aircraft, self.time = aircraft, time

    def measured(self, field: str) -> float:
        if (value := getattr(self.aircraft, field)) is None:
            raise UnfitError(f"the traffic has no {field}")
        return float(value)

    @property
    def feet(self) -> float:
        return self.measured("altitude_ft")

    @property
    def position(self) -> Position:
        return self.measured("lat"), self.measured("lon")

    @property
    def heading_deg(self) -> float:
        """Magnetic."""
        reported = self.aircraft.heading_deg
        return self.measured("track_deg") - self.chart.variation_deg if reported is None else reported

    def is_on(self, heading_deg: float) -> bool:
        tolerance = TRACK_DEG if self.aircraft.heading_deg is None else HEADING_DEG
        return abs(turn_to(self.heading_deg, heading_deg)) <= tolerance

    def miles_to(self, place: Position) -> float:
        return distance_nm(self.position, place)

    def give(self, *commands: Command) -> None:
        """In standard phrases, confirmed if the pilot queries them."""
        callsign, self.said = self.aircraft.callsign, ", ".join(say(command, "en").text for command in commands)
        reply = self._client.ask(f"{callsign}, {self.said}")
        flown, self.turned_deg = reply.commands, 0
        if reply.kind == "query":
            flown = flown + self._client.ask(f"{callsign}, affirm").commands
        if not all(any(same_clearance(one, each) and one.when == each.when for each in flown) for one in commands):
            raise UnfitError(f'the pilot answered "{self.said}" with "{reply.text}"')

    def until(self, happened: Callable[[], object], within_s: float, what: str) -> Steps:
        """`what` follows "it did not"."""
        deadline = self.time + within_s
        while not happened():
            if self.time > deadline:
                raise WrongError(f"it did not {what} within {within_s:.0f} s")
            yield

    def keeps(self, so: Callable[[], object], for_s: float, what: str) -> Steps:
        end = self.time + for_s
        while self.time < end:
            yield
            if not so():
                raise WrongError(f"it did not {what}")

    def steer(self, place: Position) -> int:
        """Give the heading that leads there."""
        heading = whole_heading(bearing_deg(self.position, place) - self.chart.variation_deg)
        self.give(Command(action="heading", value=heading))
        return heading

    def settle_towards(self, place: Position) -> Steps:
        """Where a trial begins. A heading that is not flown is another trial's failure."""
        heading = self.steer(place)
        try:
            yield from self.until(lambda: self.is_on(heading), TURN_S, "turn")
        except WrongError:
            raise UnfitError("it needs a heading to be flown first") from None
        settled = self.time + 15
        while self.time < settled:
            yield
