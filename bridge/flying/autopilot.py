"""One aircraft's selected heading, level and speed, kept in step with the simulator's by orders."""

from bridge.aviation.chart import Chart, Runway
from bridge.aviation.commands import Command
from bridge.aviation.geometry import turn_to
from bridge.aviation.performance import Performance, bounded, cleared_kt, performance_of
from bridge.flying.navigation import Manoeuvre, Navigator
from bridge.flying.orders import Order, SelectHeading, SelectLevel, SelectSpeed
from bridge.flying.simulator import AircraftState

GLIDE_FT_PER_NM = 318  # three degrees
THRESHOLD_FT = 50
UNSTABLE_FT = 400  # above the glide path at one mile
MAX_SINK_FPM = 2500
FINAL_SPEED_NM = 5
STUCK_S = 45


class Autopilot:
    """Whatever has not been set is left to the simulator, so a scenario's own route and speeds carry on."""

    def __init__(self, time: float, state: AircraftState, chart: Chart) -> None:
        self.nav = Navigator(state, chart, time)
        self.manoeuvre: Manoeuvre | None = None
        self.level_ft: float | None = None
        self.rate_fpm: float | None = None  # None: the usual one
        self.speed: Command | None = None
        self.cruise_kt: float | None = None  # flown when no speed is assigned
        self.runway: Runway | None = None  # whose localizer is armed
        self.may_descend = False  # cleared for the approach, not only to intercept
        self.on_localizer = False
        self._heading_deg: float | None = None
        self._sent_level: SelectLevel | None = None
        self._sent_speed: SelectSpeed | None = None
        self._usual_fpm = 0.0
        self._moved_at = time

    @property
    def state(self) -> AircraftState:
        return self.nav.state

    @property
    def performance(self) -> Performance:
        return performance_of(self.state.type)

    @property
    def to_go_nm(self) -> float | None:
        """To the threshold, once on the localizer."""
        return self.runway.final(self.state.position)[0] if self.runway and self.on_localizer else None

    @property
    def above_glide_ft(self) -> float:
        if self.runway is None or self.to_go_nm is None:
            return 0
        return self.state.altitude_ft - self.runway.elevation_ft - THRESHOLD_FT - GLIDE_FT_PER_NM * self.to_go_nm

    @property
    def established(self) -> bool:
        runway = self.runway if self.on_localizer else None
        return runway is not None and runway.established(self.state.position, self.state.track_deg)

    def see(self, time: float, state: AircraftState) -> None:
        self.nav.see(time, state, self._heading_deg)

    def steer(self, manoeuvre: Manoeuvre | None) -> None:
        """A new lateral clearance. It leaves an approach armed, unless the localizer was already held."""
        if self.on_localizer:
            self.break_off()
        self.manoeuvre, self._heading_deg, self.nav.offset_nm = manoeuvre, None, 0

    def climb_to(self, level_ft: float, rate_fpm: float | None = None) -> None:
        self.level_ft, self.rate_fpm, self._moved_at = level_ft, rate_fpm, self.nav.time
        self._usual_fpm = self.performance.usual_rate_fpm(self.state.altitude_ft, level_ft)
        self._sent_level = None

    def break_off(self) -> None:
        """Leave the approach, and stop any descent on the glide path."""
        if self.on_localizer:
            self.manoeuvre = None
            if self.may_descend and (self.level_ft is None or self.level_ft > self.state.altitude_ft):
                self.climb_to(round(self.state.altitude_ft, -2))
        self.runway, self.on_localizer, self.may_descend = None, False, False

    def stuck(self) -> bool:
        """Whether the simulator has just been found to stop short of the level, as it does at its own ceiling."""
        moving = abs(self.state.vertical_rate_fpm) > 50 or self.on_localizer
        if self.level_ft is None or moving or abs(self.level_ft - self.state.altitude_ft) < 100:
            self._moved_at = self.nav.time
        elif self.nav.time - self._moved_at > STUCK_S:
            self.level_ft = None
            return True
        return False

    def orders(self) -> list[Order]:
        """For whatever has changed."""
        heading, level, speed = self._lateral(), self._vertical(), self._speed()
        changed = (heading, None if level == self._sent_level else level, None if speed == self._sent_speed else speed)
        self._sent_level, self._sent_speed = level or self._sent_level, speed or self._sent_speed
        return [order for order in changed if order]

    def _lateral(self) -> SelectHeading | None:
        if self.runway and not self.on_localizer and self.nav.captures(self.runway):
            self.steer(self.nav.localizer(self.runway))
            self.on_localizer = True
        heading = next(self.manoeuvre, None) if self.manoeuvre else None
        if heading is None:
            self.manoeuvre = None
            return None
        if self._heading_deg is not None and abs(turn_to(self._heading_deg, heading)) < 0.2:
            return None
        self._heading_deg = heading
        return SelectHeading(self.state.callsign, heading)

    def _vertical(self) -> SelectLevel | None:
        callsign = self.state.callsign
        if self.runway and self.may_descend and self.on_localizer:
            gliding = self._sent_level is not None and self._sent_level.level_ft == self.runway.elevation_ft
            if gliding or (self.established and self.above_glide_ft > -50):
                sink_fpm = GLIDE_FT_PER_NM * self.state.groundspeed_kt / 60 + 3 * self.above_glide_ft
                return SelectLevel(callsign, self.runway.elevation_ft, round(max(50, min(sink_fpm, MAX_SINK_FPM)), -1))
        return None if self.level_ft is None else SelectLevel(callsign, self.level_ft, self.rate_fpm or self._usual_fpm)

    def target_kt(self) -> float | None:
        performance, feet, to_go_nm = self.performance, self.state.altitude_ft, self.to_go_nm
        if self.cruise_kt is None:
            return None
        knots = performance.unassigned_kt(self.cruise_kt, feet)
        if to_go_nm is not None and self.may_descend:
            slow_kt = performance.final_kt
            if to_go_nm < FINAL_SPEED_NM - (1 if self.speed else 0):
                return slow_kt
            knots = min(knots, slow_kt + (25 if to_go_nm < 8 else 45 if to_go_nm < 15 else 75))
        if self.speed:
            knots = bounded(self.speed, cleared_kt(self.speed, feet), knots)
        slowest, fastest = performance.speeds_kt(feet)
        return min(max(knots, slowest), fastest)

    def _speed(self) -> SelectSpeed | None:
        knots = self.target_kt()
        return None if knots is None else SelectSpeed(self.state.callsign, round(knots))
