"""The trials, shared among whatever aircraft the simulator has, and stepped by its pictures."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean
from typing import Literal, NamedTuple, Self

from agent.conform.subject import Steps, Subject, UnfitError, WrongError
from agent.conform.trials import TRIALS
from bridge.aviation.chart import Chart
from bridge.aviation.geometry import Position
from bridge.client import Client
from bridge.errors import PilotseatError
from bridge.messages import Call, Fields, Note, Reset, Status, Traffic
from bridge.messages.controls import Pace

TOPICS = ("echo.traffic", "echo.reset", "status", "instructor")
STEP_S = 5  # a simulator that obeys `until_s` runs no further ahead than this
PATIENCE_S = 180  # on its clock, for an aircraft that fits a trial which is left
ATTEMPTS = 3
_PLAIN_PILOTS = {"error_rate": 0, "requests_per_hour": 0, "emergencies": [], "conflicts": "off", "check_in": False}


class Verdict(NamedTuple):
    trial: str
    result: Literal["flown", "wrong", "not tried"]
    detail: str

    def __str__(self) -> str:
        return f"{self.result:<10} {self.trial:<14} {self.detail}"


class _Running(NamedTuple):
    trial: str
    subject: Subject
    steps: Steps


class Check:
    """For as long as its `with` block, the pilots make no errors and the simulator is paced."""

    def __init__(self, client: Client, pace: float, wait_s: float) -> None:
        """`wait_s` is how long the traffic may stand still, on the wall clock."""
        self._client, self._pace, self._wait_s = client, pace, wait_s
        self._chart = Chart()
        self._restored: Fields = {}
        self._waiting = dict.fromkeys(TRIALS, "there was no aircraft")  # with why each has not been made
        self._attempts: Counter[str] = Counter()
        self._running: dict[str, _Running] = {}  # by callsign
        self._reports: dict[str, str] = {}  # what each crew has said unasked in its trial
        self._home: Position | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._restored:
            with suppress(PilotseatError):
                self._client.control(**self._restored)

    def verdicts(self) -> Iterator[Verdict]:
        """Each as it is reached."""
        self._client.wait_ready()
        picture = self._picture(-math.inf)
        self._take_charge()
        busy_at, granted = picture.time, -math.inf
        while self._running or (self._waiting and picture.time < busy_at + PATIENCE_S):
            if picture.time >= granted - 0.5:
                granted = picture.time + STEP_S
                self._client.control(simulator=Pace(pace=self._pace, until_s=granted), wait=True)
            picture = self._picture(picture.time)
            yield from self._step(picture)
            busy_at = picture.time if self._running else busy_at
        yield from (Verdict(trial, "not tried", cause) for trial, cause in self._waiting.items())

    def _take_charge(self) -> None:
        self._client.control(status=True, wait=True)
        while message := self._client.receive(0):
            if isinstance(message, Note) and message.event == "settings" and message.model_extra:
                self._restored["settings"] = {name: message.model_extra["settings"][name] for name in _PLAIN_PILOTS}
            elif isinstance(message, Status) and message.whole:
                self._restored["simulator"], self._chart = message.simulator, Chart.model_validate(message.chart or {})
        self._client.control(settings=_PLAIN_PILOTS, cancel_error=True, wait=True)

    def _picture(self, after: float) -> Traffic:
        """The next one that is later."""
        deadline = time.monotonic() + self._wait_s
        while message := self._client.receive(max(deadline - time.monotonic(), 0)):
            if isinstance(message, Traffic) and message.time > after:
                return message
            if isinstance(message, Reset) and self._restored:
                raise PilotseatError("the simulator started again in the middle of the check")
            if isinstance(message, Status) and message.chart:
                self._chart = Chart.model_validate(message.chart)
            elif isinstance(message, Call) and message.type == "report" and message.callsign:
                self._reports[message.callsign] = message.text
        beat = self._client.heartbeat
        others = ", ".join(name for name in (beat.exercises if beat else ()) if name != self._client.exercise)
        fault = "no traffic came" if after == -math.inf else "the traffic's time did not move on"
        hint = f"; --name chooses another exercise: {others}" if others and after == -math.inf else ""
        raise PilotseatError(f"{fault} within {self._wait_s:g} s{hint}")

    def _step(self, picture: Traffic) -> Iterator[Verdict]:
        shown = {aircraft.callsign: aircraft for aircraft in picture.aircraft}
        for callsign, (trial, subject, _) in list(self._running.items()):
            if callsign in shown:
                subject.see(shown[callsign], picture.time)
                yield from self._advance(callsign)
            elif subject.may_vanish:
                del self._running[callsign]
                yield Verdict(trial, "flown", f"{callsign}, {subject.said}")
            else:
                yield from self._put_back(callsign, f"{callsign} left the traffic")
        home = self._middle(picture)
        for callsign, aircraft in shown.items():
            for trial in list(self._waiting):
                if callsign not in self._running:
                    subject = Subject(self._client, self._chart, aircraft, picture.time)
                    self._running[callsign] = _Running(trial, subject, TRIALS[trial](subject, home))
                    self._reports.pop(callsign, None)
                    del self._waiting[trial]
                    yield from self._advance(callsign)

    def _middle(self, picture: Traffic) -> Position:
        placed = [(each.lat, each.lon) for each in picture.aircraft if each.lat is not None and each.lon is not None]
        places = [runway.threshold for runway in self._chart.runways.values()] or [*self._chart.fixes.values(), *placed]
        if self._home is None and places:
            first = places[0][1]
            east = fmean((lon - first + 180) % 360 - 180 for _, lon in places)
            self._home = fmean(lat for lat, _ in places), first + east
        return self._home or (0, 0)

    def _advance(self, callsign: str) -> Iterator[Verdict]:
        trial, subject, steps = self._running[callsign]
        try:
            next(steps)
        except UnfitError as error:
            yield from self._put_back(callsign, str(error))
        except StopIteration:
            del self._running[callsign]
            yield Verdict(trial, "flown", f"{callsign}, {subject.said}")
        except WrongError as error:
            del self._running[callsign]
            said = f'; its crew said "{self._reports[callsign]}"' if callsign in self._reports else ""
            yield Verdict(trial, "wrong", f"{callsign}, {subject.said}: {error}{said}")

    def _put_back(self, callsign: str, cause: str) -> Iterator[Verdict]:
        """For another aircraft, or a later time. Only a trial that had begun counts as an attempt."""
        trial, subject, _ = self._running.pop(callsign)
        self._attempts[trial] += bool(subject.said)
        if self._attempts[trial] >= ATTEMPTS:
            yield Verdict(trial, "not tried", cause)
        else:
            waiting = self._waiting | {trial: cause}
            self._waiting = {name: waiting[name] for name in TRIALS if name in waiting}
