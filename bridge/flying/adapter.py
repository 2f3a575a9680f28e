"""Between the simulator and the daemon: traffic one way, readbacks the other, through a restart of either."""

import time
from typing import NoReturn

import structlog

from bridge.aviation.actions import ACTIONS
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right
from bridge.client import Client
from bridge.flying.exercise import Exercise
from bridge.flying.feedback import Feedback
from bridge.flying.fleet import Fleet
from bridge.flying.notices import Notice, notice
from bridge.flying.orders import ClearTraffic, DrawChart, ShowReadback
from bridge.flying.simulator import Simulator, Update
from bridge.messages import MAX_TEXT, Ack, Call, Error, Message, Response, Status
from bridge.messages.controls import Pace

TOPICS = ("status", "ack")
FASTEST_S = 0.2  # between two traffic messages, on the wall clock
SLOWEST_S = 1.0
LONGEST_GAP_S = 5.0  # and on the simulator's
RESUME_WITHIN_S = 600
MAX_NOTICES = 20  # from one update
# Flying one of these a second time changes nothing.
_RESUMED = [name for name, traits in ACTIONS.items() if traits.restated and name not in ("offset", "route")]
_RESUMED += ["intercept", "contact"]

log = structlog.get_logger()


class Adapter:
    def __init__(self, simulator: Simulator, client: Client, exercise: Exercise, pace: Pace | None = None) -> None:
        """With no `pace`, a simulator that the user runs keeps its own until the instructor sets one."""
        self._simulator, self._client, self._exercise, self._pace = simulator, client, exercise, pace
        self._fleet: Fleet | None = None
        self._feedback = Feedback(client)
        self._run: str | None = None  # of the daemon that has told us its status
        self._asked_at = 0.0
        self._status = Status()
        self._chart: Chart | None = None  # as the daemon has it
        self._loading = False  # the restart that comes next is our own
        self._published = (-1.0, 0.0)  # on the simulator's clock and the wall's

    def run(self) -> NoReturn:
        log.info(f"waiting for the daemon and {self._simulator.name}")
        while True:
            self.work()

    def work(self) -> None:
        """Take what the daemon has said, then one update."""
        client = self._client
        message = client.receive(self._simulator.wait_s() if self._run else 0.05)
        while message:
            self._take(message)
            message = client.receive(0)
        new_daemon = client.ready and client.heartbeat and client.heartbeat.run != self._run
        if new_daemon and time.monotonic() > self._asked_at + 1:
            self._asked_at = time.monotonic()
            client.send("control", status=True)
        if self._run and (update := self._simulator.poll()):
            self._see(update)

    def _take(self, message: Message) -> None:
        if isinstance(message, Call):
            if self._fleet and message.callsign and message.commands:
                delay_s = message.delay_s if isinstance(message, Response) else 0
                self._fleet.obey(message.callsign, message.commands, delay_s, message.seq)
            if self._simulator.attached and message.text:
                self._simulator.carry_out([ShowReadback(message.text)])
        elif isinstance(message, Ack):
            self._feedback.settle(message)
        elif isinstance(message, Error):
            self._feedback.settle(message)
            log.warning("daemon refused a message", code=message.code, cause=message.message)
        elif isinstance(message, Status):
            self._hear_status(message)

    def _hear_status(self, status: Status) -> None:
        heartbeat = self._client.heartbeat
        if status.whole and heartbeat and heartbeat.run != self._run:
            self._run, self._status = heartbeat.run, status
            if self._fleet and not self._is_ours(status):
                log.info("the daemon has started afresh")
                for cockpit in self._fleet.cockpits.values():
                    cockpit.agenda.in_force.tell_all()
                self._introduce()
        elif self._fleet and status.simulator and not status.whole:
            self._pace = status.simulator
            self._simulator.set_pace(self._pace)

    def _is_ours(self, status: Status) -> bool:
        return bool(status.chart and status.chart["name"] == self._exercise.chart.name)

    def _introduce(self) -> None:
        self._chart = None
        if self._exercise.path:
            self._client.send("control", settings=self._exercise.pilot_settings.model_dump(exclude_unset=True))
        if self._pace:
            self._client.send("control", simulator=self._pace)

    def _see(self, update: Update) -> None:
        if self._loading:
            if not update.restarted:
                self._tell_refusals(update)
                return
            self._loading = False
            self._begin()
        elif self._fleet is None and self._resumable(update):
            self._resume(update)
        elif self._fleet is None or update.restarted:
            if not self._load(update):
                return
            self._begin()
        fleet = self._fleet
        assert fleet is not None
        self._simulator.carry_out(fleet.fly(update))
        events = fleet.events()
        self._tell([*filter(None, map(notice, events))])
        self._tell_refusals(update)
        for text in update.typed:
            self._client.say(text[:MAX_TEXT], frequency=fleet.chart.frequency)
        self._publish(fleet)
        self._feedback.send(fleet.feedback(events))

    def _tell_refusals(self, update: Update) -> None:
        self._tell([Notice(f"{self._simulator.name}: {refusal}") for refusal in update.refusals])

    def _tell(self, notices: list[Notice]) -> None:
        """The instructor. A flood is cut short, but never in silence."""
        more = len(notices) - MAX_NOTICES
        if more > 0:
            notices = [*notices[:MAX_NOTICES], Notice(f"and {more} more notices", f"另有 {more} 条提示")]
        for each in notices:
            log.info("notice", text=each.english)
            english, chinese = (text and " ".join(text.split())[:MAX_TEXT] for text in each)
            self._client.send("control", notice=english, notice_zh=chinese)

    def _load(self, update: Update) -> bool:
        """Clear the simulator for the exercise. True if there is nothing to wait for."""
        scenario, first = self._exercise.scenario, self._fleet is None
        emptied = not update.aircraft and not update.time
        if scenario and (first or emptied):
            self._simulator.load(scenario)
        elif self._exercise.has_traffic and first and not emptied:
            self._simulator.carry_out([ClearTraffic()])
        else:
            return True
        self._loading = True
        return False

    def _begin(self) -> None:
        log.info("exercise begins", exercise=self._exercise.chart.name)
        first, self._fleet = self._fleet is None, Fleet(self._exercise)
        self._feedback.forget()
        self._client.send("reset")
        if first:
            self._introduce()
            self._tell([*map(Notice, self._exercise.doubts())])
        if self._simulator.attached:
            self._simulator.carry_out([DrawChart(self._exercise.chart)])
        if self._pace or self._exercise.has_traffic or not self._simulator.attached:
            self._simulator.set_pace(self._pace or Pace())

    def _resumable(self, update: Update) -> bool:
        """Whether the simulator and the daemon are both in the middle of this exercise, and only we have restarted."""
        then = self._status.time
        recent = then is not None and 0 <= update.time - then <= RESUME_WITHIN_S
        return self._simulator.attached and recent and bool(update.aircraft) and self._is_ours(self._status)

    def _resume(self, update: Update) -> None:
        log.info("exercise resumes", exercise=self._exercise.chart.name, time=update.time)
        self._fleet = fleet = Fleet(self._exercise, from_s=(self._status.time or 0) + 0.01)
        for state in update.aircraft:
            cleared = (self._status.cleared or {}).get(state.callsign, {})
            standing = [Command.model_validate(cleared[action]) for action in _RESUMED if action in cleared]
            behind = {
                name
                for name, place in fleet.chart.fixes.items()
                if along_and_right(state.position, state.track_deg, place)[0] < 0
            }
            current = [c for c in standing if not c.when and not (c.action == "direct" and c.value in behind)]
            fleet.obey(
                state.callsign,
                [c.changed(direction=None) if c.action == "heading" else c for c in current],
            )

    def _publish(self, fleet: Fleet) -> None:
        if fleet.chart is not self._chart:
            self._chart = fleet.chart
            self._client.send("control", chart=fleet.chart)
        now = time.monotonic()
        flown_s, waited_s = abs(fleet.time - self._published[0]), now - self._published[1]
        arrived = flown_s and self._pace and self._pace.holds(fleet.time)
        if arrived or flown_s >= LONGEST_GAP_S or waited_s >= SLOWEST_S or (flown_s >= 0.99 and waited_s >= FASTEST_S):
            self._published = fleet.time, now
            self._client.send("traffic", time=round(fleet.time, 2), aircraft=fleet.traffic())
