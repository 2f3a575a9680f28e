"""What a recording knows of a flight beside its track: its plan, and what it was cleared to and when."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError

from bridge.aviation.chart import Chart
from bridge.aviation.clearances import OVER_WHEN_COMPLETE, same_clearance, standing, supersedes, tuned
from bridge.aviation.commands import Command
from bridge.aviation.geometry import distance_nm, turn_to
from bridge.aviation.notation import is_named
from bridge.aviation.routes import read_route
from bridge.flying.plans import MAX_ROUTE, FlightPlan
from bridge.messages import Fields
from bridge.messages.controls import CockpitReport
from bridge.traffic import Aircraft

# These mean the same when they are given again later, which "turn left 20 degrees" does not.
STEERING = ("heading", "track", "direct", "hold", "radial")
LASTING = (
    *STEERING,
    *("level", "cross", "block", "level_limit", "vertical_rate", "expedite", "procedure", "offset"),
    *("speed", "minimum_speed", "maximum_speed", "expect_approach", "runway"),
    *("approach", "intercept", "land", "touch_and_go", "low_approach", "option"),
)
ON_ROUTE = ("route", "airway", "resume_navigation", "leave_hold")  # the reported route shows what they did
KNOWN_TO_CREW = (
    *("telephony", "squawk", "stand", "origin", "destination", "alternate"),
    *("requested_level_ft", "endurance_min", "persons_on_board"),
)

Timed = tuple[float, list[Command]]


def changes_level(command: Command) -> bool:
    via = command.action == "procedure" and command.direction is not None
    return via or command.channel in ("level", "approach", "landing")


@dataclass
class Briefing:
    aircraft: Aircraft | None = None  # as it was when it came into the exercise
    held: list[Command] = field(default_factory=list)  # in force then, or waiting for a condition
    later: list[Timed] = field(default_factory=list)

    def cleared(self, at_s: float, commands: list[Command]) -> None:
        """By a reply or a call. A hand-off is left for the trainee to give."""
        flown = [each for each in commands if each.traits.flown == "yes" and each.traits.where != "ground"]
        flown = [each for each in flown if each.action != "contact"]
        if not flown:
            return
        if self.aircraft:
            self.later.append((at_s, flown))
            return
        given = standing(flown)
        if any(each.action == "level" and not each.when for each in given):  # it ends a procedure's levels
            self.held = [old for old in self.held if old.action != "procedure"]
        self.held = [
            old for old in self.held if not any(supersedes(new, old) and (old.when or not new.when) for new in given)
        ] + given

    def reported(self, at_s: float, report: CockpitReport) -> None:
        """By the simulator. Once the exercise has begun, the aircraft does most of that again by itself."""
        if self.aircraft:
            given = [*self.held, *(each for _, commands in self.later for each in commands)]
            own = all(each.action == "level" for each in filter(changes_level, given))
            if report.event == "cleared" and own and (levels := [each for each in report.commands if _is_level(each)]):
                self.later.append((at_s, levels))
        elif report.event == "cleared" and not report.channels:
            self.cleared(at_s, report.commands)
        elif report.event in ("cleared", "taken_over"):
            self.held = [old for old in self.held if report.channels and old.channel not in report.channels]
            self.held += report.commands
        elif report.event == "went_around":
            self.held = [old for old in self.held if not supersedes(Command(action="go_around"), old)]
        elif report.event in ("refused", "complete"):
            over = [each for each in report.commands if report.event == "refused" or each.action in OVER_WHEN_COMPLETE]
            self.held = [old for old in self.held if not any(same_clearance(old, each) for each in over)]

    def plan(self, chart: Chart, at_s: float) -> tuple[Fields, list[Timed]]:
        """Fields of its flight, with a `route` if it is on its own, and the clearances of its profile."""
        aircraft = self.aircraft
        assert aircraft is not None
        held = _charted(self.held, chart)
        ahead, now = aircraft.route or [], [each for each in held if not each.when]
        lateral = next((each for each in now if each.channel == "lateral" and each.action not in ON_ROUTE), None)
        if lateral and lateral.action == "direct" and ahead[:1] == [lateral.value]:
            lateral = None
        fields = _known_to_crew(aircraft, chart)
        if lateral is None or lateral.action in STEERING:
            fields |= _route(aircraft, chart, now)
        heading_deg = aircraft.heading_deg
        if heading_deg is None:
            heading_deg = (aircraft.track_deg or 0) - chart.variation_deg
        steered = lateral is not None and lateral.action in STEERING
        if steered or _on_final(aircraft, chart, now):
            fields["heading_deg"] = round(heading_deg) % 360
        by_procedure = not steered and not {*chart.sids, *chart.stars}.isdisjoint(fields.get("route", "").split())
        again = list(_again(held, ahead, heading_deg, by_procedure))
        timed = [(at_s, again), *((given_s, _charted(commands, chart)) for given_s, commands in self.later)]
        return fields, [each for each in timed if each[1]]


def _charted(commands: list[Command], chart: Chart) -> list[Command]:
    """Another simulator may have flown by fixes and runways that the recording lacks. The track stands in for those."""

    def known(command: Command) -> bool:
        if command.traits.value == "runway":
            return command.value in chart.runways or (command.value is None and bool(chart.runways))
        if command.action == "procedure":
            return bool(chart.sids or chart.stars)
        values = command.value if isinstance(command.value, list) else [command.value]
        fixes = [command.fix, *values * (command.traits.value in ("fix", "fixes"))]
        return all(fix in chart.fixes or fix in chart.airways for fix in fixes if fix)

    return list(filter(known, commands))


def _is_level(command: Command) -> bool:
    return command.action == "level" and not command.when


def _again(held: list[Command], ahead: list[str], heading_deg: float, by_procedure: bool) -> Iterator[Command]:
    """Without what it has done with."""
    for command in held:
        passed = command.channel in ("level", "speed", "cross") and command.fix not in (None, *ahead)
        if command.when:
            yield command
        elif command.action == "procedure":
            if by_procedure and command.direction is not None:
                yield command
        elif command.action in ("heading", "track"):
            long_way = 180 < abs(turn_to(heading_deg, command.number, command.direction)) < 345
            yield command if long_way else command.changed(direction=None)
        elif command.action in LASTING and not (passed and command.action == "cross"):
            done = passed or (command.action == "approach" and command.fix not in (None, *ahead))
            yield command.changed(fix=None, name=None) if done else command


def _on_final(aircraft: Aircraft, chart: Chart, held: list[Command]) -> bool:
    place, track_deg = (aircraft.lat or 0, aircraft.lon or 0), aircraft.track_deg or 0
    approaching = any(each.action in ("approach", "intercept", "land") for each in held)
    return approaching and any(runway.established(place, track_deg) for runway in chart.runways.values())


def _known_to_crew(aircraft: Aircraft, chart: Chart) -> Fields:
    """As far as an exercise can have it: another simulator may report a squawk such as "STBY"."""
    fields: Fields = {}
    for name in KNOWN_TO_CREW:
        if (value := getattr(aircraft, name)) is not None:
            with suppress(ValidationError):
                FlightPlan.model_validate({"callsign": "A", "type": "A", name: value})
                fields[name] = value
    if (frequency := tuned(aircraft.frequency)) in {tuned(station.frequency) for station in chart.stations} - {None}:
        fields |= {"frequency": frequency} if frequency != tuned(chart.frequency) else {}
    return fields


def _route(aircraft: Aircraft, chart: Chart, held: list[Command]) -> Fields:
    """The fixes ahead, as the rest of a SID or STAR where they are that."""
    ahead = (aircraft.route or [])[: MAX_ROUTE - 1]
    if not ahead or not set(ahead) <= chart.fixes.keys():
        return {}
    said = [str(each.value) for each in held if each.action == "procedure"]

    def misfit(words: list[str], whole: Sequence[str | None]) -> tuple[bool, float]:
        """Procedures that end alike are told apart by the clearance, or by the leg that the aircraft is on."""
        before = list(whole[: whole.index(ahead[0])]) if ahead[0] in whole else []
        start, end = chart.fixes[next(filter(None, reversed(before)), ahead[0])], chart.fixes[ahead[0]]
        place = aircraft.lat or 0, aircraft.lon or 0
        detour_nm = distance_nm(start, place) + distance_nm(place, end) - distance_nm(start, end)
        return set(said).isdisjoint(words), detour_nm

    fits: list[tuple[tuple[bool, float], Fields]] = []
    for name, procedure in (*chart.stars.items(), *chart.sids.items()):
        whole = [leg.fix for leg in procedure.every_leg()]
        on_it = [at for at, fix in enumerate(ahead) if fix in whole]
        if not on_it:
            continue
        star = procedure is chart.stars.get(name)
        words = [*ahead[: on_it[0] + 1], name] if star else [name, *ahead[on_it[-1] :]]
        for runway in (None, *procedure.runways) if star else (None,):
            route = read_route(chart, words, None, runway)
            if not route.faults and list(filter(is_named, route.fixes))[-len(ahead) :] == ahead:
                fields = {"route": " ".join(words), **({"arrival_runway": runway} if runway else {})}
                fits.append((misfit(words, whole), fields if star else fields | {"next_fix": ahead[0]}))
    return min(fits, key=lambda fit: fit[0])[1] if fits else {"route": " ".join(ahead)}
