"""One aircraft's selected heading, level and speed, kept in step with the simulator's by orders."""

import math

from bridge.aviation.chart import Runway
from bridge.aviation.geometry import turn_to
from bridge.flying.events import Axis, StoppedShort, Strayed
from bridge.flying.navigation import JOIN_DEG, Manoeuvre, Navigator
from bridge.flying.orders import Order, SelectHeading, SelectLevel, SelectSpeed
from bridge.flying.simulator import AircraftState
from bridge.flying.speeds import LIMIT_FT, LIMIT_KT, Speeds, is_below_limit
from bridge.flying.vertical import Vertical

THRESHOLD_FT = 50
FEET_PER_NM = 6076
MAX_SINK_FPM = 2500
STUCK_S = 45
_HELD: dict[Axis, tuple[float, float]] = {"heading": (1, 12), "level": (30, 300), "speed": (2, 20)}  # within, and lost


def glide_ft(runway: Runway, to_go_nm: float) -> float:
    return runway.elevation_ft + THRESHOLD_FT + FEET_PER_NM * math.tan(math.radians(runway.glideslope_deg)) * to_go_nm


class Autopilot:
    """Whatever has not been set is left to the simulator, so a scenario's own route and speeds carry on."""

    def __init__(self, nav: Navigator) -> None:
        self.nav, self.vertical, self.speeds = nav, Vertical(nav), Speeds(nav)
        self.manoeuvre: Manoeuvre | None = None
        self.runway: Runway | None = None  # whose localizer is armed
        self.may_descend = False  # cleared for the approach, not only to intercept
        self.on_localizer = False
        self.gliding = False
        self._heading_deg: float | None = None
        self._sent_level: SelectLevel | None = None
        self._sent_speed: SelectSpeed | None = None
        self._holding: set[Axis] = set()  # what has been reached
        self._moved_at = nav.time

    @property
    def state(self) -> AircraftState:
        return self.nav.state

    @property
    def to_go_nm(self) -> float | None:
        """To the threshold, once on the localizer."""
        return self.runway.final(self.state.position)[0] if self.runway and self.on_localizer else None

    @property
    def above_glide_ft(self) -> float:
        to_go_nm = self.to_go_nm
        return self.state.altitude_ft - glide_ft(self.runway, to_go_nm) if self.runway and to_go_nm is not None else 0

    @property
    def established(self) -> bool:
        runway = self.runway if self.on_localizer else None
        return runway is not None and runway.established(self.state.position, self.state.track_deg)

    @property
    def at_speed(self) -> bool:
        return self._sent_speed is not None and abs(self._sent_speed.speed_kt - self.state.airspeed_kt) < 3

    def see(self, time: float, state: AircraftState) -> None:
        self.nav.see(time, state, self._heading_deg)

    def resend(self) -> None:
        """The next orders select everything anew."""
        self._heading_deg = self._sent_level = self._sent_speed = None
        self._holding.clear()
        self._moved_at = self.nav.time

    def reselect(self) -> None:
        """A clearance is sent even if it is the last one again, since something else may have changed it."""
        self._sent_level = self._sent_speed = None

    def steer(self, manoeuvre: Manoeuvre | None, *, on_route: bool = False) -> None:
        """A new lateral clearance. It leaves an approach armed, unless the localizer was already held."""
        if self.on_localizer:
            self.break_off()
        nav, self.manoeuvre, self._heading_deg = self.nav, manoeuvre, None
        nav.on_route, nav.settled, nav.offset_nm, nav.join_deg = on_route, False, 0, JOIN_DEG
        nav.holding_at = nav.hold_kt = nav.turning_at = None

    def break_off(self) -> None:
        """Leave the approach, and stop any descent on the glide path."""
        if self.on_localizer:
            self.manoeuvre = None
            if self.gliding:
                self.vertical.go_to(round(self.state.altitude_ft, -2))
        self.runway, self.on_localizer, self.may_descend, self.gliding = None, False, False, False

    def leave_glide_path(self) -> None:
        self.may_descend = self.gliding = False

    def orders(self) -> list[Order]:
        """For whatever has changed."""
        self._watch()
        heading, wanted = self._lateral(), self._vertical()
        level, speed = self._slowed_first(wanted), self._speed(wanted)
        sent_ft = self._sent_level.level_ft if self._sent_level else None
        sent_kt = self._sent_speed.speed_kt if self._sent_speed else None
        if heading:
            self._holding.discard("heading")
        if level and level.level_ft != sent_ft:
            self._holding.discard("level")
            self._moved_at = self.nav.time
        if speed and speed.speed_kt != sent_kt:
            self._holding.discard("speed")
        changed = (heading, None if level == self._sent_level else level, None if speed == self._sent_speed else speed)
        self._sent_level, self._sent_speed = level or self._sent_level, speed or self._sent_speed
        return [order for order in changed if order]

    def _watch(self) -> None:
        """Tell when the simulator leaves what it had reached, or stops short as it does at its own ceiling."""
        nav, state, level = self.nav, self.state, self._sent_level
        errors: dict[Axis, float | None] = {
            "heading": None if self._heading_deg is None else turn_to(self._heading_deg, nav.heading_deg),
            "level": level.level_ft - state.altitude_ft if level else None,
            "speed": self._sent_speed.speed_kt - state.airspeed_kt if self._sent_speed else None,
        }
        for axis, error in errors.items():
            if error is not None and abs(error) < _HELD[axis][0]:
                self._holding.add(axis)
            elif error is not None and axis in self._holding and abs(error) > _HELD[axis][1]:
                self._holding.discard(axis)
                nav.events.append(Strayed(state.callsign, axis))
                if axis == "level":
                    self.vertical.level_ft = self._sent_level = None
        moving = abs(state.vertical_rate_fpm) > 50 or self.on_localizer
        if self.vertical.level_ft is None or moving or abs(errors["level"] or 0) < 100:
            self._moved_at = nav.time
        elif nav.time - self._moved_at > STUCK_S:
            self.vertical.level_ft = None
            nav.events.append(StoppedShort(state.callsign, round(state.altitude_ft)))

    def _lateral(self) -> SelectHeading | None:
        nav, runway = self.nav, self.runway
        # A route may cross the centreline on its way round to the final.
        free = nav.holding_at is None and not (nav.on_route and len(nav.route) > 1 and not self._lined_up())
        if runway and not self.on_localizer and free and nav.captures(runway):
            self.steer(nav.line(runway.threshold, runway.course_deg))
            self.on_localizer = True
        heading = next(self.manoeuvre, None) if self.manoeuvre else None
        if heading is None:
            self.manoeuvre = None
            # BlueSky holds a track, so in a wind its heading creeps as the speed changes.
            held = self._heading_deg if "heading" in self._holding and self.state.heading_deg is not None else None
            creeping = held is not None and 0.7 < abs(turn_to(held, nav.heading_deg)) < 1.2
            return SelectHeading(self.state.callsign, held) if held is not None and creeping else None
        if self._heading_deg is not None and abs(turn_to(self._heading_deg, heading)) < 0.2:
            return None
        self._heading_deg = heading
        return SelectHeading(self.state.callsign, heading)

    def _lined_up(self) -> bool:
        """The rest of the route lies along the final approach."""
        places = (self.nav.place(leg.fix) for leg in self.nav.route if leg.fix)
        return self.runway is not None and all(abs(self.runway.final(place)[1]) < 1 for place in places)

    def _vertical(self) -> SelectLevel | None:
        callsign, runway = self.state.callsign, self.runway
        if runway and self.may_descend and self.on_localizer:
            self.gliding |= self.established and self.above_glide_ft > -50
            if self.gliding:
                path_fpm = (glide_ft(runway, 1) - glide_ft(runway, 0)) * self.state.groundspeed_kt / 60
                sink_fpm = max(50, min(path_fpm + 3 * self.above_glide_ft, MAX_SINK_FPM))
                return SelectLevel(callsign, runway.elevation_ft, round(sink_fpm, -1))
        selection = self.vertical.selection()
        return selection and SelectLevel(callsign, *selection)

    def _through_limit(self, level_ft: float) -> bool:
        return is_below_limit(level_ft) and not is_below_limit(self.state.altitude_ft)

    def _slowed_first(self, level: SelectLevel | None) -> SelectLevel | None:
        """It waits at 10,000 ft until it is down to 250 kt."""
        slowing = self._sent_speed is None or self._sent_speed.speed_kt <= LIMIT_KT
        fast = self.speeds.limited and slowing and self.state.airspeed_kt > LIMIT_KT + 4
        if level and fast and self._through_limit(level.level_ft) and not self.gliding:
            return SelectLevel(level.callsign, LIMIT_FT, level.rate_fpm)
        return level

    def _speed(self, level: SelectLevel | None) -> SelectSpeed | None:
        vertical, to_limit_s, now_ft = self.vertical, math.inf, self.state.altitude_ft
        if level and self._through_limit(min(level.level_ft, vertical.cleared_ft)):
            self.speeds.take_over()
            to_limit_s = 60 * (now_ft - LIMIT_FT) / max(level.rate_fpm, 1)
            if not self._through_limit(level.level_ft):  # a restriction keeps it above for now
                after_s = 60 * (level.level_ft - LIMIT_FT) / self.nav.performance.descent_fpm
                to_limit_s = vertical.held_s + after_s
        steepness = 0 if self.gliding or vertical.level_ft is None else vertical.steepness
        knots = self.speeds.target_kt(to_limit_s, steepness, self.to_go_nm if self.may_descend else None)
        return None if knots is None else SelectSpeed(self.state.callsign, round(knots))
