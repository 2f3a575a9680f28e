"""What happened in a run, gathered in one pass over its recording."""

import copy
import math
from collections import Counter
from dataclasses import dataclass
from typing import Self, get_args

from agent.debrief.checks.airspace import CruisingLevels, Restricted, Terrain
from agent.debrief.checks.answers import Answers
from agent.debrief.checks.base import Check
from agent.debrief.checks.emergencies import Emergencies
from agent.debrief.checks.go_arounds import GoArounds
from agent.debrief.checks.handoffs import Handoffs
from agent.debrief.checks.losses import Losses
from agent.debrief.checks.runway import Runways
from agent.debrief.checks.transmissions import Transmissions
from agent.debrief.checks.wake import Wake
from agent.debrief.corroboration import borne_out
from agent.debrief.exchanges import Exchange, channels_of
from agent.debrief.findings import Finding, Kind, give_keys
from agent.debrief.pictures import Pictures
from agent.debrief.rubric import Result, Rubric, assess, rubric_of, unmarked
from agent.debrief.separation import Separation
from agent.debrief.sky import Flight, Sky
from agent.debrief.tracks import Cost, Track
from agent.phraseology.words import Language
from agent.replay.steps import Step, steps
from bridge.aviation.chart import Chart
from bridge.aviation.clearances import tuned
from bridge.messages import SPOKEN, Fields
from bridge.messages.controls import RADIO_FAILURES, Annotation, PilotSettings
from bridge.recording import Recording, Run
from bridge.recording.notes import Timed, read_notes

WHOLE = (0.0, math.inf)
LOOK_S = 2.0  # between two looks at the picture by the checks
TRACK_STEP_S = 5.0
TRACK_POINTS = 720  # a longer exercise is sampled less often
_NEEDS_NO_PICTURE: set[Kind] = {"bad_clearance", "non_standard", "unanswered_query"}
_NEEDS_ITS_OCCASION: set[Kind] = {"missed_error", "slow_to_emergency"}
_SHOWN_OF_OTHERS: set[Kind] = {"loss_of_separation", "runway_conflict", "go_around"}


@dataclass
class Spell:
    """A stretch with one scene label."""

    start_s: float
    end_s: float
    label: str
    scene: Fields  # its tag with the most aircraft
    aircraft: list[Fields]  # at that tag
    scene_s: float


class Review:
    """The whole run is always read, since what comes before and after `span_s` bears on what is in it."""

    def __init__(
        self,
        recording: Recording,
        run: Run,
        span_s: tuple[float, float] = WHOLE,
        rubric: Rubric | None = None,
        frequency: str | None = None,
    ) -> None:
        """The trainee is the controller on `frequency`: by default, the one most spoken on, or else the chart's."""
        self.run, self.rubric = run, rubric or rubric_of(recording.path)
        self.start_s, self.end_s = span_s[0], min(span_s[1], run.end_s - run.start_s)
        self.trainee = ""
        self.exchanges: list[Exchange] = []
        self.spells: list[Spell] = []
        self.notices: list[tuple[float, dict[Language, str]]] = []
        self.chart: Fields = {}
        self.minima = PilotSettings()
        self.gaps = 0
        self.crashed = False  # the simulator's death ended the run
        self._sky = sky = Sky()
        limits = self.rubric.limits
        self._emergencies, self._losses = Emergencies(sky, limits), Losses(sky, limits)
        others = (Transmissions, Answers, Runways, Wake, Terrain, Restricted, CruisingLevels, Handoffs, GoArounds)
        self._checks: list[Check] = [self._emergencies, self._losses, *(check(sky, limits) for check in others)]
        self._separation = Separation(self.minima)
        self._tracks: dict[Flight, Track] = {}
        self._track_step_s = max(TRACK_STEP_S, (self.end_s - self.start_s) / TRACK_POINTS)
        self._pictures = Pictures()
        self._picture: list[Fields] = []
        self._live_notes: list[Timed] = []
        self._looked_s = -math.inf
        self._live = False
        for step in steps(run.events(recording)):
            self._take(step)
        self._conclude(frequency)
        self._mark(read_notes(recording, run))

    def marked_again(self, recording: Recording) -> Self:
        """A copy, with the notes that are now beside the recording."""
        again = copy.copy(self)
        again._mark(read_notes(recording, self.run))
        return again

    @property
    def language(self) -> Language:
        spoken = Counter(each.heard.language for each in self.exchanges if each.heard)
        return next((language for language, _ in spoken.most_common(1)), self._sky.chart.language)

    @property
    def metric(self) -> bool:
        if self.chart:
            return self._sky.chart.language == "zh"
        units = Counter(each.get("unit") for one in self.exchanges for each in one.said["commands"] if "feet" in each)
        return units["m"] > units["ft"] if units else self.language == "zh"

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.excuse is None]

    @property
    def instructions(self) -> list[Exchange]:
        """The trainee's."""
        return [each for each in self.exchanges if each.by_trainee]

    @property
    def costs(self) -> list[Cost]:
        return [cost for track in self.tracks if (cost := track.cost)]

    def _within(self, at_s: float) -> bool:
        return self.start_s <= at_s <= self.end_s

    def _conclude(self, frequency: str | None) -> None:
        for check in self._checks:
            check.finish()
        spoken_on = Counter(each.frequency for each in self.instructions if each.frequency)
        usual = next((name for name, _ in spoken_on.most_common(1)), tuned(self._sky.chart.frequency))
        self.frequency = tuned(frequency) or usual
        losses = self._separation.losses()
        self.losses = [loss for loss in losses if loss.start_s <= self.end_s and loss.end_s >= self.start_s]
        self.losses_until_s = self._separation.gave_up_s
        self.exchanges = [each for each in self.exchanges if self._within(each.elapsed_s)]
        self.emergencies = [each for each in self._emergencies.handled if self._within(each.at_s)]
        self.tracks = list(self._tracks.values())
        judged = [*map(self._losses.judge, self.losses)]
        give_keys([*self._sky.findings, *judged])
        self._found = [*(each for each in self._sky.findings if self._within(each.at_s)), *judged]

    def _mark(self, stored: list[Timed]) -> None:
        in_span = (each for each in (*stored, *self._live_notes) if self._within(min(each.at_s, self._sky.now_s)))
        self.notes = sorted(in_span, key=lambda each: each.at_s)
        self.findings = self._apportion(list(map(copy.copy, self._found)))
        self.result = self._result()

    def _result(self) -> Result:
        if self.tracks and self.run.end_s == self.run.start_s:
            return unmarked(self.rubric, "not_begun")
        if not any(not self.frequency or each.frequency in (None, self.frequency) for each in self.instructions):
            return unmarked(self.rubric, "no_transmission")
        return assess(self.rubric, self.faults, self._tested(), [each.note for each in self.notes])

    def _apportion(self, found: list[Finding]) -> list[Finding]:
        """Without the routine of other controllers' frequencies."""
        for finding in found:
            if self.frequency and not {None, self.frequency} & set(finding.frequencies):
                finding.excuse = "other_controller"
            elif not finding.excuse and any(
                note.waives(finding.at_s, finding.key, finding.callsigns) for note in self.notes
            ):
                finding.excuse = "waived"
        kept = [each for each in found if each.excuse != "other_controller" or each.kind in _SHOWN_OF_OTHERS]
        return sorted(kept, key=lambda finding: finding.at_s)

    def _tested(self) -> set[Kind]:
        tested = set(get_args(Kind)) - _NEEDS_NO_PICTURE - _NEEDS_ITS_OCCASION if self.tracks else set()
        tested |= _NEEDS_NO_PICTURE if self.instructions else set()
        tested |= {"missed_error"} if any(each.error for each in self.instructions) else set()
        ours = (each for each in self.emergencies if not self.frequency or each.frequency in (None, self.frequency))
        return tested | ({"slow_to_emergency"} if any(each.call for each in ours) else set())

    def _take(self, step: Step) -> None:
        cause, sky = step.cause, self._sky
        if cause.topic == "start":
            self._defaults = PilotSettings.model_validate(cause.fields["settings"]["pilot"])
            return
        if not self._live:
            self._set_minima(self._defaults)
            self.chart, sky.chart = {}, Chart()
        self._live, sky.now_s = cause.topic != "expire", cause.elapsed_s
        if cause.topic in ("reset", "expire", "gap"):
            sky.forget()
            self._separation.interrupt()
            self.gaps += cause.topic == "gap" and cause.elapsed_s >= 0
        elif cause.topic in ("control", "carried"):
            self._set_up(step)
        if cause.elapsed_s < 0:
            return
        if cause.topic == "traffic":
            self._see(cause.body)
        elif cause.topic == "scene" and self._within(cause.elapsed_s):
            self._tag(cause.elapsed_s, cause.fields)
        self._follow_radio(step)
        for status in step.recorded("status"):
            sky.clear(status.get("cleared") or {})

    def _set_up(self, step: Step) -> None:
        for status in step.recorded("status"):
            if status.get("chart") and status["chart"] != self.chart:
                self.chart, self._sky.chart = status["chart"], Chart.model_validate(status["chart"])
        for note in step.recorded("instructor"):
            if note["event"] == "settings":
                self._set_minima(PilotSettings.model_validate(note["settings"]))
            elif note["event"] == "trainee" and not (self.trainee and any(each.heard for each in self.exchanges)):
                self.trainee = note["name"]

    def _set_minima(self, minima: PilotSettings) -> None:
        self.minima = minima if self._sky.now_s <= self.end_s else self.minima
        self._separation.change(minima)

    def _see(self, traffic: bytes) -> None:
        sky, self.crashed = self._sky, False
        self._picture = self._pictures.aircraft(traffic)
        self._separation.see(sky.now_s, self._picture)
        known = sky.flights.keys()
        sky.see(self._picture)
        if sky.now_s - self._looked_s < LOOK_S and sky.flights.keys() <= known:
            return
        self._looked_s = sky.now_s
        for check in self._checks:
            check.see()
        for flight in sky.flights.values() if self._within(sky.now_s) else ():
            track = self._tracks.get(flight) or self._tracks.setdefault(flight, Track(flight.callsign))
            track.follow(sky.now_s, flight, sky.chart, self._track_step_s)

    def _tag(self, elapsed_s: float, scene: Fields) -> None:
        now = Spell(elapsed_s, elapsed_s, scene["label"], scene, self._picture, elapsed_s)
        last = self.spells[-1] if self.spells else None
        if last:
            last.end_s = elapsed_s
        if last is None or last.label != now.label:
            self.spells.append(now)
        elif scene["aircraft_count"] > last.scene["aircraft_count"]:
            last.scene, last.aircraft, last.scene_s = scene, self._picture, elapsed_s

    def _follow_radio(self, step: Step) -> None:
        """An instruction comes before the notes that it causes, and a call after the note that causes it."""
        now_s, notes = self._sky.now_s, step.recorded("instructor")
        if step.cause.topic == "instruction" and step.recorded("reply"):
            self._hear(self._instruction(step, notes))
        reports = (step.cause.fields.get("cockpit") or []) if step.cause.topic == "control" else []
        for note in (*notes, *reports):
            for check in self._checks:
                check.note(note)
            self.crashed |= bool(note.get("crashed"))
            if note["event"] == "notice" and self._within(now_s):
                self.notices.append((now_s, {"en": note["message"], "zh": note.get("message_zh") or note["message"]}))
            elif note["event"] == "note":
                self._live_notes.append(Timed(now_s, Annotation.model_validate(note["note"])))
        for call in step.recorded("call"):
            self._hear(Exchange(now_s, call))

    def _instruction(self, step: Step, notes: list[Fields]) -> Exchange:
        (reply,) = step.recorded("reply")
        exchange = Exchange(self._sky.now_s, reply, step.heard, step.cause.fields.get("source") in SPOKEN)
        exchange.confirmed = borne_out(exchange.instruction, step.heard)
        exchange.to_mute = any(each.kind in RADIO_FAILURES for each in self._emergencies.going_on(exchange.addressed))
        exchange.error = next((note["error"] for note in notes if note["event"] == "error_injected"), "")
        exchange.conflicts = [note for note in notes if note["event"] == "conflict"]
        if flight := self._sky.flights.get(reply["callsign"]):
            flight.instructed_on = exchange.frequency or flight.frequency
            if exchange.by_instructor:
                flight.instructor_channels |= channels_of(reply["commands"])
            else:
                flight.instructor_channels -= channels_of(reply["commands"])
        return exchange

    def _hear(self, exchange: Exchange) -> None:
        self.exchanges.append(exchange)
        for check in self._checks:
            check.hear(exchange)
