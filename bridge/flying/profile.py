"""What a flight flies by itself, until the controller takes it."""

from collections import deque

from bridge.aviation.commands import Command
from bridge.aviation.levels import clearable_ft
from bridge.flying.agenda import Agenda
from bridge.flying.autopilot import Autopilot
from bridge.flying.plans import FlightPlan, Step

# A clearance on these leaves the aircraft's path alone.
_BESIDE = ("contact", "squawk", "expect_approach", "runway")


class Profile:
    def __init__(self, autopilot: Autopilot, agenda: Agenda, plan: FlightPlan | None) -> None:
        self._autopilot, self._agenda = autopilot, agenda
        self._steps = deque(sorted(plan.profile, key=lambda step: step.at_s) if plan else ())
        self._own = {id(command): command for step in self._steps for command in step.clearance}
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
                vertical.landing = step.landing
            if step.vertical_rate_fpm:
                vertical.rate = Command(action="vertical_rate", value=step.vertical_rate_fpm)
            if step.clearance:
                self._take(step)
            if step.speed_kt:
                speeds.cruise_kt = step.speed_kt
                speeds.released = self._released = True

    def _take(self, step: Step) -> None:
        """Never in the place of a clearance of the controller's that is still waiting for its condition."""
        if any(self._is_controllers(command, said) for command, said in self._agenda.waiting()):
            self._steps.clear()
            return
        in_force = self._agenda.in_force
        in_force.tell_all()
        self._agenda.add(list(step.clearance))
        self._agenda.work(airborne=True)
        in_force.tell(command.channel for command in step.clearance)

    def _is_controllers(self, command: Command, said: list[Command]) -> bool:
        return bool(said) and id(command) not in self._own and command.channel not in _BESIDE

    def give_way(self, command: Command, said: list[Command]) -> None:
        """To a clearance that has been begun. The aircraft keeps the level and speed that it is going to.

        One that is landing goes on with another speed, but off its route it levels off.
        """
        vertical, nav = self._autopilot.vertical, self._autopilot.nav
        if self._released and command.channel not in _BESIDE and command.action != "cancel_restriction":
            self._autopilot.speeds.released = self._released = False
        if not self._is_controllers(command, said):
            return
        if vertical.landing and command.channel == "speed":
            self._steps = deque(step.model_copy(update={"speed_kt": None}) for step in self._steps)
            return
        if vertical.landing and not self._autopilot.runway:
            vertical.go_to(clearable_ft(nav.state.altitude_ft, metric=nav.chart.language == "zh", way=1))
        self._steps.clear()
        self._leaves_at_s, self._released, vertical.landing = None, False, False
