"""What the kinds of clearance share: a case, the dice that make one, and measures of a track."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from bridge.aviation.commands import Command, Condition
from bridge.aviation.geometry import bearing_deg, distance_nm, moved, turn_to
from bridge.aviation.levels import METRIC_FEET, nearest_metric
from bridge.aviation.notation import is_named
from bridge.aviation.performance import TYPES, true_kt

FLY_S = 1500
KINDS = {}
AIRLINERS = [name for name, can in TYPES.items() if can.max_kt >= 320]


class Case(NamedTuple):
    flight: dict
    said: dict[int, list[Command]]  # by the second
    flown: Callable  # of the track, a state for each second


def kind(make):
    """A function of a `Draw` that gives a case, or None if this draw or this chart has none."""
    KINDS[make.__name__] = make
    return make


def command(action, value=None, **more):
    return Command(action=action, value=value, **more)


def when(event, value=None, **more):
    return Condition(event=event, value=value, **more)


def knots(value, **more):
    return command("speed", value, unit="kt", **more)


def turned(track):
    return sum(turn_to(one.track_deg, other.track_deg) for one, other in pairwise(track))


def nearest(track, place, start=0, within_nm=3.5):
    """The second at which it first passes the place; None if it never comes within so many miles."""
    miles = [distance_nm(state.position, place) for state in track]
    passing = (at for at in range(start, len(miles) - 1) if miles[at] <= min(miles[at + 1], within_nm))
    return next(passing, None)


def passes(track, places, within_nm=2):
    """All of them, in order."""
    at = 0
    for place in places:
        at = None if at is None else nearest(track, place, at, within_nm)
    return at is not None


def level_at(feet):
    return lambda track: abs(track[-1].altitude_ft - feet) <= 50


class Draw:
    """A type, a side, a fix and a level for one case."""

    def __init__(self, chart, dice):
        self.chart, self.dice = chart, dice
        self.type = dice.choice(AIRLINERS)
        self.can, self.side = TYPES[self.type], dice.choice(["left", "right"])
        self.sign = -1 if self.side == "left" else 1
        centre = next((runway.threshold for runway in chart.runways.values()), next(iter(chart.fixes.values())))
        named = [name for name in chart.fixes if is_named(name)]
        self.fixes = sorted(named, key=lambda name: distance_nm(centre, chart.fixes[name]))[:60]
        self.fix = dice.choice(self.fixes)
        self.place = chart.fixes[self.fix]
        self.feet = self.usable(dice.randrange(12_000, 30_000, 1000))
        self.target = self.usable(self.feet + dice.choice([-1, 1]) * dice.randrange(2000, 7000, 1000))

    def usable(self, feet):
        return METRIC_FEET[nearest_metric(feet)] if self.chart.language == "zh" else round(feet, -3)

    def level(self, feet, action="level", **more):
        if self.chart.language == "zh":
            return command(action, nearest_metric(feet), unit="m", feet=feet, **more)
        return command(action, feet, unit="ft", feet=feet, datum="standard" if feet > 10_000 else None, **more)

    def to_target(self, **more):
        return self.level(self.target, direction="climb" if self.target > self.feet else "descend", **more)

    def magnetic(self, true_deg):
        return round(true_deg - self.chart.variation_deg) % 360 or 360

    def true(self, magnetic_deg):
        return magnetic_deg + self.chart.variation_deg

    def flight(self, miles=20, **more):
        """So many miles from the fix, on any heading."""
        position = moved(self.place, self.dice.uniform(0, 360), miles)
        speed_kt = self.can.unassigned_kt(280, self.feet)
        fields = {"type": self.type, "position": position, "altitude_ft": self.feet, "speed_kt": speed_kt}
        return fields | {"heading_deg": self.dice.randrange(1, 361)} | more

    def inbound(self, miles=25, *onward, **more):
        """On its way to the fix."""
        return self.flight(miles, heading_deg=None, route=[self.fix, *onward], **more)

    def course(self, flight):
        return bearing_deg(flight["position"], self.place)

    def seconds(self, miles, airspeed_kt):
        return 3600 * miles / true_kt(airspeed_kt, self.feet)

    def another(self, than, least_nm=10, most_nm=45):
        """A fix at a fair distance from this one."""
        fixes = self.chart.fixes
        fitting = [name for name in self.fixes if least_nm < distance_nm(fixes[than], fixes[name]) < most_nm]
        return self.dice.choice(fitting) if fitting else None
