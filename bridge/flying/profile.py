"""The levels and speeds that a flight flies by itself, until the controller takes it."""

from collections import deque

from bridge.aviation.commands import Command
from bridge.flying.autopilot import Autopilot
from bridge.flying.plans import FlightPlan

# A clearance on these leaves the aircraft's path alone.
_BESIDE = ("contact", "squawk", "expect_approach", "runway")


class Profile:
    def __init__(self, autopilot: Autopilot, plan: FlightPlan | None) -> None:
        self._autopilot = autopilot
        self._steps = deque(sorted(plan.profile, key=lambda step: step.at_s) if plan else ())
        self._leaves_at_s = plan.leaves_at_s if plan else None
        self._released = False  # by the profile, from the limit below 10,000 ft

    @property
    def over(self) -> bool:
        return self._leaves_at_s is not None and self._autopilot.nav.time >= self._leaves_at_s

    def fly(self) -> None:
        vertical, speeds = self._autopilot.vertical, self._autopilot.speeds
        while self._steps and self._steps[0].at_s <= self._autopilot.nav.time:
            step = self._steps.popleft()
            if step.level_ft is not None:
                vertical.go_to(step.level_ft)
            if step.vertical_rate_fpm:
                vertical.rate = Command(action="vertical_rate", value=step.vertical_rate_fpm)
            if step.speed_kt:
                speeds.cruise_kt = step.speed_kt
                speeds.released = self._released = True

    def give_way(self, command: Command) -> None:
        """To a clearance that has been begun. The aircraft keeps the level and speed that it is going to."""
        if command.channel not in _BESIDE:
            if self._released and command.action != "cancel_restriction":
                self._autopilot.speeds.released = False
            self._steps.clear()
            self._leaves_at_s, self._released = None, False
