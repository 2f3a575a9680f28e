"""Following a route, and changing it: directs, holds, reroutes, airways, SIDs and STARs."""

import math
from collections.abc import Sequence
from itertools import pairwise

from bridge.aviation.geometry import Position, along_and_right, bearing_deg, distance_nm, turn_to
from bridge.aviation.notation import is_named
from bridge.aviation.procedures import Hold, Leg, Procedure, ProcedureKind, joined, procedure_named
from bridge.aviation.routes import Route, along_airway, read_route, through, transition_at
from bridge.flying import holding
from bridge.flying.events import CannotFlyError, EnteredHold
from bridge.flying.navigation import Manoeuvre, Navigator

SLOW_FOR_HOLD_S = 150


class Routing:
    def __init__(self, nav: Navigator, filed: Route) -> None:
        self.nav, nav.route = nav, list(filed.legs)
        self.procedures: dict[ProcedureKind, str | None] = {"SID": filed.sid, "STAR": filed.star}
        self.arrival_runway = filed.arrival_runway  # that the route leads to
        self.hold: tuple[str, Hold] | None = None  # that it was cleared to, at a fix of the route
        self.leaving = False  # the hold that it is in
        self.passes_holds = False  # it is cleared for the approach, so those of its procedure are not for it
        self._last: str | None = None  # fix that it passed

    def follow(self, start: Position | None = None) -> Manoeuvre:
        """`start` is where the first leg begins, if the aircraft is not to go straight to its fix."""
        nav = self.nav
        nav.on_route = True
        while nav.route:
            leg = nav.route[0]
            if leg.fix:
                yield from self._to_fix(leg, start)
                start = nav.place(leg.fix)
            elif leg.above_ft is None:
                del nav.route[0]
                nav.on_route = False
                yield from nav.heading(nav.true_deg(leg.heading_deg or 0))
                return
            else:
                while nav.state.altitude_ft < leg.above_ft - 20:
                    yield nav.true_deg(leg.heading_deg or 0)
                start = None
            del nav.route[0]
        nav.on_route = False

    def _hold_at(self, leg: Leg) -> Hold | None:
        if self.hold and self.hold[0] == leg.fix:
            return self.hold[1]
        return self.nav.chart.holds.get(leg.fix or "", Hold()) if leg.hold and not self.passes_holds else None

    def _to_fix(self, leg: Leg, start: Position | None) -> Manoeuvre:
        nav, place = self.nav, self.nav.place(leg.fix)
        while True:  # a clearance on the way may make it a fix to fly over or to hold at
            early_nm, hold = self._early_nm(), self._hold_at(nav.route[0])
            for heading in self.towards(place, hold, early_nm, None if hold else start):
                yield heading
                if hold != self._hold_at(nav.route[0]) or (early_nm and nav.route[0].over):
                    break
                if abs(self._early_nm() - early_nm) > 0.3 and not nav.offset_nm:
                    break
            else:
                break
        self._last = leg.fix
        if hold is None:
            nav.turning_at = nav.route[0]
            return
        if not self.hold and is_named(leg.fix or ""):
            nav.events.append(EnteredHold(nav.state.callsign, leg.fix or ""))
        nav.route[0] = nav.route[0].model_copy(update={"hold": False})
        yield from self.pattern(leg.fix or "", place, hold)

    def _early_nm(self) -> float:
        """How far before the next fix the turn begins."""
        nav, (leg, *later) = self.nav, self.nav.route[:2]
        if leg.over or self._hold_at(leg) or not (later and later[0].fix):
            return 0
        fix, onward = nav.place(leg.fix), nav.place(later[0].fix)
        corner = abs(turn_to(bearing_deg(nav.state.position, fix), bearing_deg(fix, onward)))
        return min(nav.radius_nm * math.tan(math.radians(min(corner, 120) / 2)), 2)

    def towards(
        self, place: Position, hold: Hold | None, early_nm: float = 0, start: Position | None = None
    ) -> Manoeuvre:
        """To a fix, slowing in time if it is to hold there."""
        nav = self.nav
        nav.hold_kt = nav.hold_kt if hold else None
        for heading in nav.to(place, early_nm, start):
            if hold and 3600 * distance_nm(nav.state.position, place) < SLOW_FOR_HOLD_S * nav.state.groundspeed_kt:
                nav.hold_kt = holding.speed_kt(hold, nav.state.altitude_ft)
            yield heading

    def pattern(self, name: str, place: Position, hold: Hold) -> Manoeuvre:
        self.leaving = False
        yield from holding.pattern(self.nav, name, place, hold, lambda: self.leaving)
        self.hold = None

    def rejoin(self) -> Manoeuvre:
        """At the first fix that is not already behind on the way to the next."""
        nav = self.nav
        while len(nav.route) > 1:
            leg, following = nav.route[:2]
            if leg.fix and following.fix:
                course = bearing_deg(nav.place(leg.fix), nav.place(following.fix))
                if along_and_right(nav.place(leg.fix), course, nav.state.position)[0] < 0:
                    break
            elif leg.fix:
                break
            del nav.route[0]
        return self.follow()

    def direct(self, fix: str, side: str | None) -> Manoeuvre:
        nav, place, at = self.nav, self.nav.place(fix), self.nav.index(fix)
        del nav.route[: at or 0]

        def flown() -> Manoeuvre:
            if abs(turn_to(nav.state.track_deg, bearing_deg(nav.state.position, place), side)) > 180:
                yield from nav.most_of_the_way(bearing_deg(nav.state.position, place), side)
            yield from nav.to(place) if at is None else self.follow()
            if at is None:
                self._last = fix

        return flown()

    def fly_over(self, fix: str) -> None:
        if (at := self.nav.index(fix)) is not None:
            self.nav.route[at] = self.nav.route[at].model_copy(update={"over": True})

    def reroute(self, words: list[str], after: str | None) -> None:
        """It goes on along the old route if the new one ends on it. An airway may begin at `after`."""
        nav = self.nav
        if words[0] in nav.chart.airways and words[0] not in nav.chart.fixes:
            on_it = [fix for fix in (after, *nav.fixes_ahead, self._last) if fix in nav.chart.airways[words[0]]]
            words = [*filter(None, on_it[:1]), *words]
        route = read_route(nav.chart, words)
        if route.faults:
            raise CannotFlyError("bad_route", route.faults[0].cause)
        if route.star:
            self.procedures["STAR"], self.arrival_runway = route.star, route.arrival_runway
        passed = route.legs and route.legs[0].fix == after
        self._go_by(route.legs[1:] if passed else route.legs)

    def _go_by(self, legs: list[Leg]) -> None:
        at = self.nav.index(legs[-1].fix) if legs else 0
        self.nav.route = joined([*legs, *(self.nav.route[at:] if at is not None else [])])

    def join_airway(self, name: str, fix: str | None) -> None:
        """At the fix, or else the nearest; towards where the route meets it again, or else the way it is going."""
        nav = self.nav
        airway = nav.chart.airways.get(name.upper().replace(" ", ""))
        if not airway:
            raise CannotFlyError("unknown_airway")
        if fix and fix not in airway:
            raise CannotFlyError("bad_route", f"{fix} is not on {name}")
        ahead = [
            each for each in airway if along_and_right(nav.state.position, nav.state.track_deg, nav.place(each))[0] > 0
        ]
        fix = fix or min(ahead or airway, key=nav.distance_to)
        self._go_by([Leg(fix=each) for each in (fix, *self._onward(airway, fix))])

    def _onward(self, airway: Sequence[str], fix: str) -> list[str]:
        """The airway's fixes after the one where it is joined."""
        nav, route, place = self.nav, self.nav.fixes_ahead, self.nav.place(fix)
        if shared := [
            each for each in route[route.index(fix) if fix in route else 0 :] if each in airway and each != fix
        ]:
            return along_airway(airway, fix, shared[-1])
        way_deg = bearing_deg(place, nav.place(route[-1])) if route and route[-1] != fix else nav.state.track_deg
        ways = [along_airway(airway, fix, end) for end in (airway[0], airway[-1]) if end != fix]
        return min(ways, key=lambda way: abs(turn_to(way_deg, bearing_deg(place, nav.place(way[0])))), default=[])

    def find(self, said: str, kind: ProcedureKind) -> tuple[str, Procedure]:
        """The procedure of this name, or else the one that it has."""
        published = self.nav.chart.sids if kind == "SID" else self.nav.chart.stars
        name = procedure_named(said, published) if said else self.procedures[kind]
        if name is None:
            raise CannotFlyError("unknown_procedure")
        return name, published[name]

    def load_star(self, name: str, star: Procedure, runway: str | None) -> None:
        """From the first of the route's fixes that is on it; or from its nearest start, if it comes another way."""
        nav = self.nav
        wanted = (runway, self.arrival_runway, nav.chart.arrival_runway, *star.runways)
        runway = next((each for each in wanted if each and star.serves(each)), None)
        loaded = any(leg.part_of == "STAR" for leg in nav.route)
        if loaded and name == self.procedures["STAR"] and (runway == self.arrival_runway or not star.runways):
            return
        entries = [star.legs("STAR", runway, transition) for transition in (*star.transitions, None)]
        on_it = {leg.fix for legs in entries for leg in legs if leg.fix} | star.transitions.keys()
        at = next((at for at, leg in enumerate(nav.route) if leg.fix in on_it), None)
        if at is not None and not (at and self._comes_another_way(star, entries, nav.route[:at])):
            legs = joined(
                [*nav.route[:at], Leg(fix=nav.route[at].fix), *through(star, "STAR", runway, nav.route[at].fix)]
            )
        elif name == self.procedures["STAR"] and not any(leg.fix for leg in nav.route):
            raise CannotFlyError("no_restrictions")  # it has flown the whole of it
        else:
            starting = [legs for legs in entries[: len(star.transitions) or 1] if legs and legs[0].fix]
            legs = min(
                starting,
                key=lambda legs: nav.distance_to(legs[0].fix or "") + _length_nm(nav, legs),
                default=entries[-1],
            )
        nav.route, self.procedures["STAR"], self.arrival_runway = legs, name, runway

    def _comes_another_way(self, star: Procedure, entries: list[list[Leg]], before: list[Leg]) -> bool:
        """Than the STAR that it has, whose legs are `before` the place where the two meet."""
        old = self.nav.chart.stars.get(self.procedures["STAR"] or "")
        if old is None or old is star or not any(leg.part_of == "STAR" for leg in before):
            return False
        starts = {legs[0].fix for legs in entries if legs}
        return starts.isdisjoint(leg.fix for leg in old.every_leg() if leg.fix)

    def change_runway(self, runway: str) -> bool:
        """Its STAR's part for another runway, if it has not yet come to where they divide. True if the route is new."""
        route, star = self.nav.route, self.nav.chart.stars.get(self.procedures["STAR"] or "")
        if star is None or runway == self.arrival_runway or runway not in star.runways:
            return False
        on_it = {leg.fix for name in (*star.transitions, None) for leg in star.legs("STAR", runway, name) if leg.fix}
        if not any(leg.fix in on_it for leg in route):
            raise CannotFlyError("too_late")
        self.load_star(self.procedures["STAR"] or "", star, runway)
        return True

    def load_sid(self, name: str, sid: Procedure, runway: str | None, *, waiting: bool) -> None:
        """As far as it leads towards the rest of the route. In the air, from its next fix that the route has."""
        nav = self.nav
        if name == self.procedures["SID"] and not waiting:
            return
        if not sid.serves(runway):
            raise CannotFlyError("other_runway", runway)
        onward = [leg.fix for leg in reversed(nav.route) if leg.fix]
        exits = (fix for fix in onward if fix in sid.transitions or transition_at(sid, fix))
        legs = sid.legs("SID", runway, transition_at(sid, next(exits, None)))
        if not waiting:
            first = next((at for at, leg in enumerate(legs) if nav.index(leg.fix) is not None), None)
            placed = [at for at, leg in enumerate(legs) if leg.fix]
            nearest = min(placed, key=lambda at: nav.distance_to(legs[at].fix or ""), default=0)
            legs = legs[nearest if first is None else min(first, nearest) :]
        at = nav.index(legs[-1].fix) if legs else None
        rest = nav.route[at + 1 :] if at is not None else [leg for leg in nav.route if leg.part_of != "SID"]
        nav.route, self.procedures["SID"] = joined([*legs, *rest]), name


def _length_nm(nav: Navigator, legs: list[Leg]) -> float:
    return sum(distance_nm(*pair) for pair in pairwise(nav.place(leg.fix) for leg in legs if leg.fix))
