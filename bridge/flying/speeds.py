"""Speed guidance: what is assigned, what is published, 250 kt below 10,000 ft, and slowing to land."""

import math

from bridge.aviation.commands import Command
from bridge.aviation.performance import bounded, cleared_kt, indicated_kt, mach_of, sound_kt, true_kt
from bridge.flying.events import SlowedForLimit, WillNotMeet
from bridge.flying.marks import Mark, clock_s
from bridge.flying.navigation import Navigator

LIMIT_KT, LIMIT_FT = 250, 10_000
SLOWING_KT_S = 0.7  # of true speed, while it descends too
CLEAN = 1.5  # times the final speed: the lowest without flaps
STEEPEST = 0.8  # of its highest rate, that it plans on
STABLE_NM = 1.5  # from the threshold, where it is at its final speed
SLOWING_KT_NM = 18  # on the glide path
_ON_APPROACH = ((5, 0), (8, 25), (15, 45), (math.inf, 75))  # within so many miles, so many knots above the final speed


def is_below_limit(feet: float) -> bool:
    """An aircraft that is level at 10,000 ft is not."""
    return feet < LIMIT_FT - 50


def _knots(value: float) -> Command:
    return Command(action="speed", value=round(value), unit="kt")


class Speeds:
    def __init__(self, nav: Navigator) -> None:
        self.assigned: list[Command] = []  # one, or a Mach number and knots, of which it flies the lower
        self.phase_kt: float | None = None  # of a circuit or a climb-out
        self.released = False  # from the limit below 10,000 ft
        self.given_low = False  # the speed was assigned for below 10,000 ft, which releases it too
        self.withdrawn = False  # a speed that was still to come has just been taken back
        self._nav = nav
        self._cruise_kt: float | None = None
        self._crossing: tuple[Mark, Command] | None = None
        self._timing: tuple[Mark, Command, float] | None = None
        self._star_kt: dict[str | None, float] = {}  # by fix: a STAR's highest speeds, which hold from there on
        self._told: set[str] = set()

    @property
    def cruise_kt(self) -> float | None:
        """Flown when no speed is assigned. None: the simulator's own."""
        return self._cruise_kt and min([self._cruise_kt, *self._star_kt.values()])

    @cruise_kt.setter
    def cruise_kt(self, knots: float | None) -> None:
        self._cruise_kt, self._star_kt = knots, {}

    def take_over(self) -> None:
        self._cruise_kt = self._cruise_kt or self._nav.state.airspeed_kt

    def reset(self, cruise_kt: float) -> None:
        self.cruise_kt, self.assigned, self._crossing, self._timing = cruise_kt, [], None, None

    def begin(self, command: Command, said: list[Command], *, low: bool) -> None:
        """`low`: it is below 10,000 ft, or cleared to there."""
        nav, state, can = self._nav, self._nav.state, self._nav.performance
        by_fix = command.action == "cross" or command.fix in nav.chart.fixes
        crossing = (Mark.of(command, nav), command) if by_fix else None
        self.take_over()
        if crossing and self.assigned:
            self.cruise_kt = state.airspeed_kt
        before, self.assigned, self._crossing, self.given_low = self.assigned, [], crossing, low
        self._timing, self._told, self.withdrawn = None, set(), False
        match command.action:
            case "present_speed":
                self.assigned = [_knots(state.airspeed_kt)]
            case "minimum_speed":
                times = {"clean": CLEAN, "approach": 1.0}.get(command.type or "", 1.3)
                self.assigned = [_knots(times * can.final_kt)]
            case "maximum_speed":
                self.assigned = [_knots(min(can.max_kt - 5, 350))]
            case "speed_change":
                now_kt = cleared_kt(before[-1], state.altitude_ft) if before else state.airspeed_kt
                self.assigned = [_knots(now_kt + command.number * (-1 if command.direction == "reduce" else 1))]
            case "speed" if not crossing:
                self.assigned = [*self._before_transition(command, said, before), command]

    def _before_transition(self, command: Command, said: list[Command], before: list[Command]) -> list[Command]:
        """The Mach number that gives way to these knots, or the knots that give way to this Mach number."""
        others = [each for each in before if (each.unit == "mach") != (command.unit == "mach")]
        if command.when and command.when.event == "transition":
            knots, feet = self._nav.state.airspeed_kt, self._nav.state.altitude_ft
            mach = Command(action="speed", value=mach_of(knots, feet), unit="mach")
            return others or [_knots(knots) if command.unit == "mach" else mach]
        at_once = not command.when or command.follows
        return [each for each in others if each in said and not each.until and at_once]

    def cross_at(self, command: Command) -> None:
        """At a time."""
        nav = self._nav
        self._timing = Mark.of(command, nav), command, clock_s(command.time or "", nav.time)
        self.take_over()
        self._told.discard("time")

    def cancel(self, fix: str | None) -> None:
        self._nav.lift(("min_kt", "max_kt"), lambda leg: fix in (None, leg.fix))
        self._star_kt = {at: knots for at, knots in self._star_kt.items() if fix not in (None, at)}
        if self._crossing and fix in (None, self._crossing[0].fix):
            self._crossing = None

    @property
    def controlled(self) -> bool:
        """The controller has given it a speed, or a speed or time to cross at."""
        return bool(self.assigned or self._crossing or self._timing or self.withdrawn)

    @property
    def limited(self) -> bool:
        return not (self.released or (self.assigned and self.given_low))

    def target_kt(self, to_limit_s: float, steepness: float, final_nm: float | None) -> float | None:
        """`to_limit_s` is how soon it descends through 10,000 ft, and `final_nm` how far it is from landing."""
        nav, can, feet = self._nav, self._nav.performance, self._nav.state.altitude_ft
        if self.cruise_kt is None:
            return None
        knots = min(self.cruise_kt, indicated_kt(can.max_mach - 0.02, feet))
        if steepness > STEEPEST / 2:  # flying slower leaves more time to climb or descend
            knots = min(knots, max(5 * round(nav.state.airspeed_kt * STEEPEST / steepness / 5), CLEAN * can.final_kt))
        knots = self._published(self._under_limit(knots, to_limit_s) if not self.released else knots)
        knots = min(knots, nav.hold_kt or math.inf, self.phase_kt or math.inf)
        if final_nm is not None:
            knots = min(knots, can.final_kt + next(more for within, more in _ON_APPROACH if final_nm < within))
        knots = self._by_the_fix(self._on_time(knots))
        if self.assigned:
            knots = min(bounded(each, cleared_kt(each, feet), knots) for each in self.assigned)
            if self.limited and self._under_limit(knots, to_limit_s) < knots:
                knots = LIMIT_KT
                self._tell("limit", SlowedForLimit(nav.state.callsign))
        kept = any(each.until and each.until.event in ("final", "distance", "fix") for each in self.assigned)
        if final_nm is not None and not kept:
            knots = min(knots, can.final_kt + (SLOWING_KT_NM * (final_nm - STABLE_NM) if final_nm > 4 else 0))
        slowest, fastest = can.speeds_kt(feet)
        return min(max(knots, slowest), fastest)

    def _tell(self, about: str, event: SlowedForLimit | WillNotMeet) -> None:
        if about not in self._told:
            self._told.add(about)
            self._nav.events.append(event)

    def _change_s(self, from_kt: float, to_kt: float) -> float:
        feet = self._nav.state.altitude_ft
        return abs(true_kt(from_kt, feet) - true_kt(to_kt, feet)) / SLOWING_KT_S + 10

    def _under_limit(self, knots: float, to_limit_s: float) -> float:
        below = is_below_limit(self._nav.state.altitude_ft)
        return LIMIT_KT if knots > LIMIT_KT and (below or to_limit_s < self._change_s(knots, LIMIT_KT)) else knots

    def _in_time(self, knots: float, miles: float, least: float | None, most: float | None) -> float:
        """The speed for now, which is a restriction's once it is time to change to that."""
        wanted = min(max(knots, least or 0), most or math.inf)
        state, fastest_kt = self._nav.state, max(knots, wanted, self._nav.state.airspeed_kt)
        wind_kt = max(state.groundspeed_kt - true_kt(state.airspeed_kt, state.altitude_ft), 0)
        seconds = 3600 * (miles - 0.5) / (true_kt(fastest_kt, state.altitude_ft) + wind_kt)
        return wanted if wanted != knots and seconds < self._change_s(knots, wanted) else knots

    def _published(self, knots: float) -> float:
        """A SID's highest speed holds up to its fix, and a STAR's from its fix on. The nearest outweighs."""
        nav, free_kt = self._nav, knots
        legs = [*nav.route, *filter(None, [nav.turning_at])] if nav.on_route or nav.turning_at else []
        if not any(leg.min_kt or leg.max_kt for leg in legs):  # so that a long route is not measured for nothing
            return knots
        for miles, leg in reversed(nav.legs_ahead()):
            if leg.part_of == "SID":
                knots = min(knots, leg.max_kt or math.inf)
            if leg.min_kt or leg.max_kt:
                knots = self._in_time(knots, miles, leg.min_kt, leg.max_kt)
                if leg.part_of == "STAR" and leg.max_kt and miles < 1 + 2 * nav.step_nm and leg.max_kt < free_kt:
                    self._star_kt[leg.fix] = leg.max_kt
        return knots

    def _by_the_fix(self, knots: float) -> float:
        if self._crossing is None:
            return knots
        mark, command = self._crossing
        if mark.passed():
            speed = Command(action="speed", value=command.value, unit=command.unit, bound=command.bound)
            self._crossing, self.assigned = None, [speed]
            return knots
        state = self._nav.state
        wanted = bounded(command, cleared_kt(command, state.altitude_ft), knots)
        # The speed for a time may be one that it never reaches, so the change is then reckoned from the present one.
        from_kt = state.airspeed_kt if self._timing else knots
        return wanted if self._in_time(from_kt, mark.to_go_nm(), wanted, wanted) != from_kt else knots

    def _last_change(self, fix: str) -> tuple[float, float]:
        """The miles and seconds that it will take to change to the speed at which it is to cross this fix."""
        if self._crossing is None or self._crossing[0].fix != fix:
            return 0, 0
        command, state = self._crossing[1], self._nav.state
        feet, now_kt = state.altitude_ft, state.airspeed_kt
        last_kt = bounded(command, cleared_kt(command, feet), now_kt)
        gain_kt = true_kt(last_kt, feet) - true_kt(now_kt, feet)
        miles = (state.groundspeed_kt + max(gain_kt, 0)) * self._change_s(now_kt, last_kt) / 3600 + 0.5
        return miles, 3600 * miles / (state.groundspeed_kt + gain_kt / 2)

    def _on_time(self, knots: float) -> float:
        if self._timing is None:
            return knots
        (mark, command, at_s), nav, state = self._timing, self._nav, self._nav.state
        miles, left_s = mark.to_go_nm(), at_s - nav.time
        if miles <= 0:
            self._timing = None
            return knots
        changing_nm, changing_s = self._last_change(mark.fix)
        miles, left_s = miles - changing_nm, left_s - changing_s
        if miles < 2:
            return state.airspeed_kt
        left_s += {"at_least": 10, "at_most": -10, None: 0}[command.bound]
        now_kt = true_kt(state.airspeed_kt, state.altitude_ft)
        needed_kt = 3600 * miles / max(left_s, 1) - (state.groundspeed_kt - now_kt)
        wanted = indicated_kt(min(max(needed_kt, 0) / sound_kt(state.altitude_ft), 1), state.altitude_ft)
        wanted = {"at_least": min(wanted, knots), "at_most": max(wanted, knots), None: wanted}[command.bound]
        slowest, fastest = nav.performance.speeds_kt(state.altitude_ft)
        fastest = min(fastest, LIMIT_KT) if is_below_limit(state.altitude_ft) and not self.released else fastest
        possible = min(max(wanted, slowest), fastest)
        error_s = abs(wanted / possible - 1) * max(left_s, 60)
        if error_s > 45 or (self.assigned and abs(wanted - state.airspeed_kt) > 30):
            self._tell("time", WillNotMeet(state.callsign, "time", mark.fix))
        return possible
