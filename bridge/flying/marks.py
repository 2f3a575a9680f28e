"""The places and times that a clearance speaks of, and how far off each still is."""

from bridge.aviation.commands import Command
from bridge.aviation.geometry import bearing_deg, turn_to
from bridge.flying.holding import compass_deg
from bridge.flying.navigation import Navigator

ABEAM_NM = 10


class Mark:
    """A fix, or a place so many miles beyond it. It must be asked at each update."""

    def __init__(self, nav: Navigator, fix: str, beyond_nm: float = 0) -> None:
        self.fix, self._nav, self._beyond_nm = fix, nav, beyond_nm
        self._last_nm, self._closing = nav.distance_to(fix), False
        self._passed_at_nm: float | None = None  # of the miles flown

    @classmethod
    def of(cls, command: Command, nav: Navigator) -> "Mark":
        """So many miles before or after the command's fix, or on one side of it."""
        fix, after = command.fix or "", command.relation == "after"
        if command.compass and not command.relation:
            ours_deg = bearing_deg(nav.place(fix), nav.state.position)
            after = abs(turn_to(ours_deg, nav.true_deg(compass_deg(command.compass)))) > 90
        return cls(nav, fix, (command.distance_nm or 0) * (1 if after else -1))

    def to_go_nm(self) -> float:
        nav = self._nav
        if self._passed_at_nm is None and self._passing():
            self._passed_at_nm = nav.flown_nm
        if self._passed_at_nm is not None:
            return self._beyond_nm - (nav.flown_nm - self._passed_at_nm)
        along = (
            (miles for miles, leg in nav.legs_ahead() if leg.fix == self.fix and miles) if nav.on_route else iter(())
        )
        return next(along, self._last_nm) + self._beyond_nm

    def passed(self) -> bool:
        return self.to_go_nm() <= 0

    def _passing(self) -> bool:
        """Over or abeam the fix: it was getting nearer, and no longer is."""
        nav, miles = self._nav, self._nav.distance_to(self.fix)
        opening = self._closing and self._last_nm < miles
        self._closing = miles < self._last_nm or (self._closing and miles == self._last_nm)
        self._last_nm, at = miles, nav.index(self.fix)
        over_nm = nav.step_nm / 2 + 0.02
        if nav.holding_at == self.fix:
            return miles < over_nm or (opening and miles < 1)
        if nav.on_route and at is not None and not nav.offset_nm:  # a route may come near a fix before it gets there
            return at == 0 and miles < over_nm
        return miles < over_nm or (opening and miles < ABEAM_NM)


def clock_s(clock: str, now_s: float) -> float:
    """When HHMM, or MM past the hour, next comes. The simulator's clock starts at midnight."""
    hours, minutes = divmod(int(clock), 100)
    period_s = 86_400 if len(clock) > 2 else 3600
    return now_s + (3600 * hours + 60 * minutes - now_s + 60) % period_s - 60
