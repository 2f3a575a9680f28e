"""The visual circuit, from any of its legs to the turn onto final."""

from bridge.aviation.chart import Runway
from bridge.aviation.geometry import Position, moved, turn_to
from bridge.aviation.performance import true_kt, turn_radius_nm
from bridge.aviation.procedures import Side
from bridge.flying.autopilot import Autopilot, glide_ft
from bridge.flying.navigation import Manoeuvre
from bridge.flying.runways import length_nm

FAST_KT = 100  # on final; a faster type flies a higher and wider circuit
TURNS_ABOVE_FT = 500


class Circuit:
    def __init__(self, autopilot: Autopilot, runway: Runway, side: Side) -> None:
        can = autopilot.nav.performance
        fast = can.final_kt > FAST_KT
        self.runway = runway
        self.extended = False  # downwind, until it is told to turn
        self.turning = False  # base, now
        self.short = False
        self.on_upwind = False
        self.level_ft = runway.circuit_ft or round(runway.elevation_ft + (1500 if fast else 1000), -2)
        self.speed_kt = can.final_kt + (25 if fast else 20)
        self._autopilot, self._nav, self._sign = autopilot, autopilot.nav, 1 if side == "right" else -1
        self._width_nm = max(1.0, 2.6 * turn_radius_nm(true_kt(self.speed_kt, self.level_ft)))
        self._final_nm = 3.5 if fast else 1.6

    def _place(self, to_go_nm: float, aside_nm: float) -> Position:
        abeam = moved(self.runway.threshold, self.runway.course_deg, -to_go_nm)
        return moved(abeam, self.runway.course_deg + 90, self._sign * aside_nm)

    def _where(self) -> tuple[float, float]:
        """Miles to the threshold along the centreline, and miles to the circuit's side of it."""
        to_go, right = self.runway.final(self._nav.state.position)
        return to_go, self._sign * right

    def upwind(self) -> Manoeuvre:
        nav, runway = self._nav, self.runway

        def clear() -> bool:
            high = nav.state.altitude_ft > min(runway.elevation_ft + TURNS_ABOVE_FT, self.level_ft - 50)
            return high and self._where()[0] < -0.7 * length_nm(runway)

        self.on_upwind = True
        yield from nav.line(runway.threshold, runway.course_deg, clear)
        self.on_upwind = False
        yield from self.crosswind()

    def crosswind(self) -> Manoeuvre:
        nav = self._nav
        across = self.runway.course_deg + 90 * self._sign
        yield from nav.track(across, lambda: self._where()[1] > self._width_nm - nav.radius_nm - nav.step_nm)
        yield from self._downwind()

    def downwind(self) -> Manoeuvre:
        """Joined abeam the runway, unless it is on the leg or in line with it already."""
        nav, (to_go, aside) = self._nav, self._where()
        facing = abs(turn_to(nav.state.track_deg, self.runway.course_deg + 180)) < 60
        if not (facing and aside > 0.3 and abs(aside - self._width_nm) < max(self._final_nm - to_go - 2, 1)):
            yield from nav.to(self._place(-length_nm(self.runway), self._width_nm), early_nm=nav.radius_nm)
        yield from self._downwind()

    def _downwind(self) -> Manoeuvre:
        nav = self._nav

        def at_base() -> bool:
            least_nm = 0.55 * self._final_nm + 0.2
            turns_nm = least_nm if self.short or self.turning else self._final_nm
            facing = abs(turn_to(nav.state.track_deg, self.runway.course_deg + 180)) < 60
            return facing and not self.extended and self._where()[0] > turns_nm - nav.radius_nm

        def near_base() -> bool:
            return at_base() or ((self.short or self.turning) and self._where()[0] > -1)

        for until in (near_base, at_base):
            yield from nav.line(self._place(0, self._width_nm), self.runway.course_deg + 180, until)
            if not at_base():  # a short approach has to begin its descent on the downwind leg
                self._descend(0.55 * self._final_nm + 0.2)
        yield from self._base()

    def base(self) -> Manoeuvre:
        nav = self._nav
        yield from nav.to(self._place(self._final_nm, self._width_nm + 1), early_nm=nav.radius_nm)
        yield from self._base()

    def _base(self) -> Manoeuvre:
        nav, autopilot, runway = self._nav, self._autopilot, self.runway
        self._descend(self._where()[0] + nav.radius_nm)
        across = runway.course_deg - 90 * self._sign
        yield from nav.track(across, lambda: self._where()[1] < 0.5 * self._width_nm + nav.radius_nm / 2)
        autopilot.runway, autopilot.may_descend = runway, True
        yield from nav.track(across, lambda: self._where()[1] < 0)
        yield from nav.line(runway.threshold, runway.course_deg)

    def _descend(self, final_nm: float) -> None:
        """To where the glide path is when it rolls out on final."""
        vertical, feet = self._autopilot.vertical, round(glide_ft(self.runway, final_nm - self._nav.radius_nm), -1)
        vertical.go_to(min(vertical.cleared_ft, max(feet, self.runway.elevation_ft + 300)))
