"""An aircraft on or beside a runway. BlueSky has no ground, so it is moved here, and is in the simulator only aloft."""

import math
from collections.abc import Callable, Iterator
from enum import Enum, auto

from bridge.aviation.chart import Runway
from bridge.aviation.commands import Command
from bridge.aviation.geometry import moved
from bridge.flying.events import CannotFlyError, Vacated, WaitsForRunway
from bridge.flying.navigation import Navigator
from bridge.flying.runways import Traffic, is_landing, is_on, length_nm, occupant
from bridge.flying.simulator import AircraftState

HOLDING_NM = 0.06  # from the centreline
ENTERING_KT, HURRYING_KT, EXIT_KT = 10, 18, 20
ACCELERATION_KT_S = 3.2
BRAKING_KT_S = 3.5
ROTATION_KT = 10  # above the final speed
TOO_LATE_KT = 15  # short of that, a take-off can no longer be stopped
LINGERS_S = 45  # beside the runway after landing, to be handed to ground control

Move = Iterator[None]  # resumed once for each update


def _towards(value: float, goal: float, step: float) -> float:
    return goal if abs(goal - value) <= step else value + math.copysign(step, goal - value)


class Stage(Enum):
    HOLDING = auto()
    ON_RUNWAY = auto()  # entering it, lined up, or stopped
    ROLLING = auto()
    LIFTING_OFF = auto()
    LANDING = auto()
    VACATED = auto()
    GONE = auto()


class Ground:
    def __init__(self, nav: Navigator, name: str, traffic: Traffic) -> None:
        """At the holding point."""
        self.name, self.stage, self.crossed = name, Stage.HOLDING, False
        self._nav, self._traffic = nav, traffic
        self._along_nm, self._aside_nm, self._knots = 0.0, -HOLDING_NM, 0.0  # right is positive
        self._side = -1  # to leave by
        self._step_s = 0.0
        self._move: Move | None = None

    @property
    def runway(self) -> Runway:
        return self._nav.chart.runways[self.name]

    def state(self, step_s: float) -> AircraftState:
        """So many seconds on."""
        if step_s and self._move:
            self._step_s = step_s
            if next(self._move, True):
                self._move = None
        runway = self.runway
        place = moved(
            moved(runway.threshold, runway.course_deg, self._along_nm), runway.course_deg + 90, self._aside_nm
        )
        old, course, knots = self._nav.state, runway.course_deg, self._knots
        return AircraftState(old.callsign, place, runway.elevation_ft, course, knots, knots, 0, old.type, course)

    def begin(self, command: Command) -> None:
        waiting = self.stage in (Stage.HOLDING, Stage.ON_RUNWAY)
        match command.action:
            case "vacate":
                self._side = {"left": -1, "right": 1}.get(command.direction or "", self._side)
                if self.stage is Stage.ON_RUNWAY:
                    self._move = self._leave(Stage.HOLDING)
            case "hold_position" | "cancel_takeoff" if self.stage is Stage.ROLLING:
                if self._knots > self._nav.performance.final_kt + ROTATION_KT - TOO_LATE_KT:
                    raise CannotFlyError("too_late")
                self._move = self._stop()
            case "hold_position" | "cancel_takeoff":
                if waiting and self._along_nm == 0:
                    self._move, self._knots = None, 0
            case _ if not waiting:
                if not (command.action == "takeoff" and self.stage is Stage.ROLLING):
                    raise CannotFlyError("not_on_ground")
            case "cross_runway":
                if command.value not in (None, self.name):
                    raise CannotFlyError("not_on_ground")
                self._move = self._cross()
            case _:
                self._use(str(command.value or self.name))
                hurry = HURRYING_KT if command.immediate else ENTERING_KT
                self._move = self._take_off(hurry) if command.action == "takeoff" else self._enter(hurry)

    def _use(self, name: str) -> None:
        """Taxiing is not simulated, so it is at another runway at once."""
        if name not in self._nav.chart.runways:
            raise CannotFlyError("unknown_runway")
        if name != self.name:
            self.name, self.stage, self._along_nm, self._aside_nm = name, Stage.HOLDING, 0, -HOLDING_NM

    def behind(self) -> Callable[[], bool] | None:
        """A test that turns true when the next aircraft to use the runway has gone by; None if there is none."""
        runway, others = self.runway, list(self._traffic())
        using = [each for each in others if is_on(runway, each, 0.1) or is_landing(runway, each, 10)]
        if not using:
            return (lambda: True) if occupant(runway, others) else None
        callsign = min(using, key=lambda each: runway.final(each.state.position)[0]).state.callsign

        def gone_by() -> bool:
            states = [each.state for each in self._traffic() if each.state.callsign == callsign]
            return not states or runway.final(states[0].position)[0] < -0.15

        return gone_by

    def touch_down(self, *, stopping: bool) -> None:
        self._along_nm, self._aside_nm = -self.runway.final(self._nav.state.position)[0], 0
        self._knots, self.stage = self._nav.state.airspeed_kt, Stage.LANDING
        self._move = self._land() if stopping else self._touch_and_go()

    def _wait_for(self, within_nm: float | None) -> Move:
        told = False
        while other := occupant(self.runway, self._traffic(), within_nm):
            self._knots = 0
            if not told:
                self._nav.events.append(WaitsForRunway(self._nav.state.callsign, other))
            told = True
            yield

    def _sideways(self, to_nm: float, knots: float) -> Move:
        while self._aside_nm != to_nm:
            self._knots = knots
            self._aside_nm = _towards(self._aside_nm, to_nm, knots * self._step_s / 3600)
            yield
        self._knots = 0

    def _roll(self, to_kt: float, kt_s: float) -> Move:
        while self._knots != to_kt:
            self._knots = _towards(self._knots, to_kt, kt_s * self._step_s)
            self._along_nm = min(self._along_nm + self._knots * self._step_s / 3600, length_nm(self.runway))
            yield

    def _enter(self, knots: float) -> Move:
        if self.stage is Stage.HOLDING:
            yield from self._wait_for(0.1)
        self.stage = Stage.ON_RUNWAY
        yield from self._sideways(0, knots)

    def _take_off(self, knots: float) -> Move:
        yield from self._enter(knots)
        yield from self._wait_for(None)
        yield from self._lift_off()

    def _lift_off(self) -> Move:
        self.stage = Stage.ROLLING
        yield from self._roll(self._nav.performance.final_kt + ROTATION_KT, ACCELERATION_KT_S)
        self.stage = Stage.LIFTING_OFF

    def _stop(self) -> Move:
        """Then it leaves the runway, and is at the holding point again."""
        self.stage = Stage.LANDING
        yield from self._roll(0, 2 * BRAKING_KT_S)
        yield from self._leave(Stage.HOLDING)

    def _leave(self, stage: Stage) -> Move:
        yield from self._sideways(self._side * HOLDING_NM, ENTERING_KT if stage is Stage.HOLDING else EXIT_KT)
        self._nav.events.append(Vacated(self._nav.state.callsign, self.name))
        self.stage, self.crossed = stage, True
        self._along_nm = 0 if stage is Stage.HOLDING else self._along_nm

    def _cross(self) -> Move:
        self.stage, self.crossed, self._side = Stage.ON_RUNWAY, False, 1 if self._aside_nm < 0 else -1
        yield from self._leave(Stage.HOLDING)

    def _touch_and_go(self) -> Move:
        yield from self._roll(0.85 * self._nav.performance.final_kt, BRAKING_KT_S / 2)
        yield from self._lift_off()

    def _land(self) -> Move:
        yield from self._roll(EXIT_KT, BRAKING_KT_S)
        yield from self._leave(Stage.VACATED)
        leaves = self._nav.time + LINGERS_S
        while self._nav.time < leaves:
            yield
        self.stage = Stage.GONE
