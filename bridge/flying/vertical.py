"""Vertical guidance: the cleared level, and the restrictions on the way to it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from bridge.aviation.commands import Command
from bridge.aviation.notation import is_named
from bridge.aviation.performance import bounded, ordered_fpm
from bridge.aviation.procedures import ProcedureKind
from bridge.flying.events import CannotFlyError, WillNotMeet
from bridge.flying.marks import Mark, clock_s
from bridge.flying.navigation import Navigator

EARLY_S = 12  # a level is reached this long before it is due
SLOWS_S = 120  # before a steep part of a procedure
MARGIN = 1.08  # on the rate that would just do, as turns cut a route short


class _Restriction(NamedTuple):
    seconds: Callable[[], float]  # until it is passed
    above_ft: float | None
    below_ft: float | None
    fix: str | None


class Vertical:
    def __init__(self, nav: Navigator) -> None:
        self.level_ft: float | None = None  # None: the simulator's own
        self.via: ProcedureKind | None = None  # whose published levels it keeps to
        self.limit: Command | None = None  # "not above" or "not below"
        self.rate: Command | None = None
        self.landing = False  # `level_ft` is the ground, and no clearance
        self.held_s = 0.0  # how long a restriction will keep it from going beyond the selected level
        self.steepness = 0.0  # of the restrictions close ahead: the share of its highest rate that they take
        self._nav = nav
        self._limit_ends: Callable[[], bool] | None = None
        self._crossings: list[_Restriction] = []
        self._said: list[Command] | None = None  # the reply that gave the level
        self._given = False  # the level is the controller's own, and not a procedure's last
        self._usual_fpm = 0.0
        self._target_ft: float | None = None
        self._warned = False

    @property
    def cleared_ft(self) -> float:
        return self._nav.state.altitude_ft if self.level_ft is None else self.level_ft

    @property
    def reached(self) -> bool:
        return abs(self.cleared_ft - self._nav.state.altitude_ft) < 100

    def go_to(self, level_ft: float, via: ProcedureKind | None = None) -> None:
        """In the place of every clearance about levels."""
        self._crossings, self.limit, self._said = [], None, None
        self._set(level_ft)
        self.via, self.rate, self._given = via, None, True

    def _set(self, level_ft: float) -> None:
        self.level_ft, self._warned, self.landing = level_ft, False, False
        self._usual_fpm = self._nav.performance.usual_rate_fpm(self._nav.state.altitude_ft, level_ft)

    def _replace(self, level_ft: float, said: list[Command], via: ProcedureKind | None) -> None:
        """What the same reply has restricted stays."""
        crossings, limit = (self._crossings, self.limit) if said is self._said else ([], None)
        self.go_to(level_ft, via)
        self._crossings, self.limit, self._said = crossings, limit, said

    def level(self, command: Command, said: list[Command], *, keeps_via: bool, ground_ft: float = 0) -> None:
        """A plain level cancels a procedure's, unless it is the level to climb or descend via to."""
        nav, state = self._nav, self._nav.state
        if command.action == "level_off":
            feet = round(state.altitude_ft + state.vertical_rate_fpm / 15, -2)
        elif command.top:
            low, high = sorted((command.feet or 0, command.top.feet))
            feet = min(max(round(state.altitude_ft + state.vertical_rate_fpm / 15, -2), low), high)
        else:
            feet = bounded(command, (command.feet or 0) + ground_ft, self.cleared_ft)
        due = self._due(command)
        self._replace(feet, said, self.via if keeps_via else None)
        if due:
            above, below = (feet, None) if feet > nav.state.altitude_ft else (None, feet)
            self._crossings.append(_Restriction(due, above, below, command.fix))

    def cross(self, command: Command, said: list[Command]) -> None:
        """By itself it is the new level. Beside a level, or on a procedure's, it is a restriction on the way."""
        due, now_ft = self._due(command), self._nav.state.altitude_ft
        above = None if command.bound == "at_most" else command.feet
        below = None if command.bound == "at_least" else command.feet
        nearest = bounded(command, command.feet or 0, self.cleared_ft)
        low, high = sorted((now_ft, self.cleared_ft))
        on_the_way = (above is None or above <= high + 50) and (below is None or below >= low - 50)
        if said is not self._said and not self.via:
            if self.level_ft is not None or nearest != now_ft:
                self._replace(nearest, said, None)
        elif not on_the_way:
            self._set(nearest)
        if self.via and not command.distance_nm:
            self._crossings = [each for each in self._crossings if each.fix != command.fix or said is self._said]
            self.waive(command.fix)
        self._crossings += [_Restriction(due, above, below, command.fix)] if due else []
        self._said = said

    def set_limit(self, command: Command, ends: Callable[[], bool] | None) -> None:
        self.limit, self._limit_ends = command, ends

    def _due(self, command: Command) -> Callable[[], float] | None:
        nav = self._nav
        if command.fix and command.action == "level" and command.fix not in nav.chart.fixes:
            nav.events.append(WillNotMeet(nav.state.callsign, "level", command.fix))
        elif command.fix:
            mark = Mark.of(command, nav)
            return lambda: self._seconds(mark.to_go_nm())
        if command.time:
            at_s = clock_s(command.time, nav.time)
            return lambda: at_s - nav.time
        return None

    def take_via(self, kind: ProcedureKind, said: list[Command], *, level_given: bool, top_ft: float | None) -> None:
        """To the level given with it, or else to the procedure's last."""
        legs = [leg for leg in self._nav.route if leg.part_of == kind]
        levels = [top_ft] if top_ft else [feet for leg in legs if (feet := leg.above_ft or leg.below_ft)]
        if not levels and not level_given:
            raise CannotFlyError("no_restrictions")
        last_ft = (max if kind == "SID" else min)([*levels, self.cleared_ft])
        self._replace(self.cleared_ft if level_given else last_ft, said, kind)
        self._given = level_given

    def leave_procedure(self) -> None:
        """Off its route a procedure's levels do not hold, so it stops at the next unless it was given one."""
        if self.via and not self._given and self._target_ft is not None:
            self._set(self._target_ft)
        self.via = None

    def waive(self, fix: str | None) -> None:
        """The published levels at one fix, or at all."""
        self._nav.lift(("above_ft", "below_ft"), lambda leg: bool(leg.fix) and fix in (None, leg.fix))

    def cancel(self, fix: str | None) -> None:
        self.waive(fix)
        self._crossings = [each for each in self._crossings if fix not in (None, each.fix)]
        self.limit = self.limit if fix else None

    def _seconds(self, miles: float) -> float:
        return 3600 * miles / max(self._nav.state.groundspeed_kt, 60)

    def _ahead(self) -> list[tuple[float, float | None, float | None, str | None]]:
        """The restrictions still to be passed, in order: seconds to go, at or above, at or below, and where."""
        timed = [(each.seconds(), each) for each in self._crossings]
        self._crossings = [each for seconds, each in timed if seconds > 0]
        ahead = [(seconds, each.above_ft, each.below_ft, each.fix) for seconds, each in timed if seconds > 0]
        for miles, leg in self._nav.legs_ahead() if self.via else ():
            if leg.part_of == self.via and (leg.above_ft is not None or leg.below_ft is not None):
                ahead.append((self._seconds(miles), leg.above_ft, leg.below_ft, leg.fix))
        return sorted(ahead, key=lambda each: each[0])

    def selection(self) -> tuple[float, float] | None:
        """The level to select now, and the rate."""
        now_ft, can = self._nav.state.altitude_ft, self._nav.performance
        if self.limit and self._limit_ends and self._limit_ends():
            self.limit = None
        if self.limit and self.level_ft is None:
            self._set(now_ft)
        if self.level_ft is None:
            return None
        level_ft = bounded(self.limit, self.limit.feet or 0, self.cleared_ft) if self.limit else self.cleared_ft
        usual_fpm = self._usual_fpm or can.usual_rate_fpm(now_ft, level_ft)
        self._target_ft, needed_fpm = self._profile(level_ft, usual_fpm)
        if self.rate and self.rate.action == "vertical_rate":
            return self._target_ft, bounded(self.rate, self.rate.number, max(usual_fpm, needed_fpm))
        gentle = self.via == "STAR" and needed_fpm > 0 and not self.rate
        free_fpm = usual_fpm / 2 if gentle else ordered_fpm(self.rate, usual_fpm)
        return self._target_ft, max(free_fpm, min(100 * math.ceil(needed_fpm / 100), can.max_rate_fpm))

    def _profile(self, level_ft: float, usual_fpm: float) -> tuple[float, float]:
        """How far it may go for now, and the least rate that meets every restriction.

        A descent is worked as a climb upside down, so each restriction has a level to reach and one to stop at.
        """
        nav, ahead = self._nav, self._ahead()
        sign = 1 if level_ft > nav.state.altitude_ft else -1
        now, target, reached = sign * nav.state.altitude_ft, sign * level_ft, -math.inf
        steps = []
        for seconds, above, below, fix in ahead:
            reach_ft, stop_ft = (above, below) if sign > 0 else (below, above)
            reach = -math.inf if reach_ft is None else min(sign * reach_ft, sign * level_ft)
            stop = math.inf if stop_ft is None else sign * stop_ft
            stop = math.inf if stop < reached else stop  # it would mean going back, which no procedure asks
            target, reached = min(target, stop), max(reached, reach)
            steps.append((seconds, reach, stop, fix))
        self.held_s = max((seconds for seconds, _, stop, _ in steps if stop == target), default=0)
        starts = [(0.0, now), *((seconds, stop) for seconds, _, stop, _ in steps if seconds < SLOWS_S)]
        rates = (
            (reach - start) / (due_s - start_s)
            for start_s, start in starts
            for due_s, reach, *_ in steps
            if due_s > start_s + 20
        )
        self.steepness = 60 * max(rates, default=0) / nav.performance.max_rate_fpm
        needed_fpm, later, later_s = 0.0, -math.inf, 0.0
        for seconds, reach, stop, fix in reversed(steps):
            # It must be far enough here to make the next one at the usual rate.
            later, later_s = min(max(reach, later - usual_fpm * (later_s - seconds) / 60), stop), seconds
            needed_fpm = max(needed_fpm, 60 * MARGIN * (later - now) / max(seconds - EARLY_S, 3))
            if reach - now - 300 > nav.performance.max_rate_fpm * seconds / 60 and not self._warned:
                self._warned = True
                nav.events.append(WillNotMeet(nav.state.callsign, "level", fix if fix and is_named(fix) else None))
        if target < now - 100:  # it is past a level that it should have stopped at
            target = min(round(now, -2), sign * level_ft)
        return sign * target, needed_fpm
