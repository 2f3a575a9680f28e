"""What happened in a run, gathered in one pass over its recording."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.debrief.phraseology import Departure, departures, standard_wording
from agent.debrief.separation import Loss, Separation
from agent.phraseology.tokens import language_of
from agent.phraseology.words import Language, Words
from agent.replay.steps import Step, steps
from bridge.messages import Fields
from bridge.messages.controls import RADIO_FAILURES, PilotSettings
from bridge.recording import Recording, Run

HIGHEST_FT = 100_000
TRACK_STEP_S = 5.0
TRACK_POINTS = 720  # a longer exercise is sampled less often
# For the time that a transmission takes: the radio's usual rates, and a pause to key the microphone.
WORDS_PER_S, CHARACTERS_PER_S, KEYING_S = 2.5, 4.0, 0.5


class Point(NamedTuple):
    elapsed_s: float
    lat: float
    lon: float
    altitude_ft: float


@dataclass
class Track:
    callsign: str
    points: list[Point] = field(default_factory=list)


@dataclass
class Exchange:
    """An instruction and its reply, or a call with no instruction."""

    elapsed_s: float
    said: Fields
    misheard: bool = False
    departures: list[Departure] = field(default_factory=list)
    standard: str = ""
    error: str = ""  # the kind of error injected into the readback
    caught: bool = False
    caught_after_s: float | None = None
    conflicts: list[Fields] = field(default_factory=list)

    @property
    def instruction(self) -> str:
        return str(self.said.get("instruction", ""))

    @property
    def kind(self) -> str:
        """The reply's own, or else `call` or `unheard`."""
        if "id" in self.said:
            return str(self.said["kind"])
        return "unheard" if self.said.get("type") == "unheard" else "call"

    @property
    def airtime_s(self) -> float:
        return _airtime_s(self.instruction) + _airtime_s(self.said["spoken"])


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
    def __init__(self, recording: Recording, run: Run, span_s: tuple[float, float]) -> None:
        self.exercise = run.exercise
        self.start_s, self.end_s = span_s[0], min(span_s[1], run.end_s - run.start_s)
        self.began_wall = run.began_wall
        self.exchanges: list[Exchange] = []
        self.tracks: list[Track] = []
        self.spells: list[Spell] = []
        self.chart: Fields = {}
        self.minima = PilotSettings()
        self.gaps = 0
        self._separation = Separation(self.minima)
        self._languages: Counter[Language] = Counter()
        self._names: dict[str, Words] = {}
        self._errors: dict[int, Exchange] = {}
        self._mute: set[str] = set()  # by a radio failure
        self._flying: dict[str, Track] = {}
        self._picture: list[Fields] = []
        self._track_step_s = max(TRACK_STEP_S, (self.end_s - self.start_s) / TRACK_POINTS)
        self._live = False
        for step in steps(run.events(recording)):
            if step.cause.elapsed_s > self.end_s:
                break
            self._take(step)
        self.losses: list[Loss] = self._separation.losses()
        self.losses_until_s = self._separation.gave_up_s

    @property
    def language(self) -> Language:
        return next((language for language, _ in self._languages.most_common(1)), "en")

    def _take(self, step: Step) -> None:
        cause = step.cause
        if cause.topic == "start":
            self._defaults = PilotSettings.model_validate(cause.fields["settings"]["pilot"])
            return
        if not self._live:
            self._set_minima(self._defaults)
            self.chart = {}
        self._live = cause.topic != "expire"
        if cause.topic in ("reset", "expire", "gap"):
            self._interrupt()
            self.gaps += cause.topic == "gap" and cause.elapsed_s >= 0
        elif cause.topic in ("control", "carried"):
            self.chart = next(
                (status["chart"] for status in step.recorded("status") if status.get("chart")), self.chart
            )
            for note in step.recorded("instructor"):
                if note["event"] == "settings":
                    self._set_minima(PilotSettings.model_validate(note["settings"]))
        self._follow_radios(step)
        if cause.elapsed_s < self.start_s:
            return
        if cause.topic == "traffic":
            self._see(cause.elapsed_s, cause.fields)
        elif cause.topic == "scene":
            self._tag(cause.elapsed_s, cause.fields)
        elif cause.topic == "instruction":
            self._hear(step)
        self.exchanges += [Exchange(cause.elapsed_s, call) for call in step.recorded("call")]

    def _follow_radios(self, step: Step) -> None:
        if step.cause.topic in ("reset", "expire"):
            self._mute.clear()
        for note in step.recorded("instructor"):
            if note.get("kind") in RADIO_FAILURES:
                (self._mute.add if note["event"] == "emergency" else self._mute.discard)(note["callsign"])

    def _set_minima(self, minima: PilotSettings) -> None:
        self.minima = minima
        self._separation.change(minima)

    def _interrupt(self) -> None:
        self._flying = {}
        self._separation.interrupt()

    def _see(self, elapsed_s: float, traffic: Fields) -> None:
        self._picture = [
            one
            for one in traffic["aircraft"]
            if one.get("lat") is not None and one.get("lon") is not None and one.get("altitude_ft") is not None
            if abs(float(one["altitude_ft"])) < HIGHEST_FT
        ]
        self._separation.see(elapsed_s, self._picture)
        flying, due_s = {}, elapsed_s - self._track_step_s
        for one in self._picture:
            if (track := self._flying.get(one["callsign"])) is None:
                self.tracks.append(track := Track(str(one["callsign"])))
            if not track.points or track.points[-1].elapsed_s <= due_s:
                track.points.append(Point(elapsed_s, float(one["lat"]), float(one["lon"]), float(one["altitude_ft"])))
            flying[one["callsign"]] = track
        self._flying = flying

    def _tag(self, elapsed_s: float, scene: Fields) -> None:
        now = Spell(elapsed_s, elapsed_s, scene["label"], scene, self._picture, elapsed_s)
        last = self.spells[-1] if self.spells else None
        if last:
            last.end_s = elapsed_s
        if last is None or last.label != now.label:
            self.spells.append(now)
        elif scene["aircraft_count"] > last.scene["aircraft_count"]:
            last.scene, last.aircraft, last.scene_s = scene, self._picture, elapsed_s

    def _hear(self, step: Step) -> None:
        heard, (reply,) = step.heard, step.recorded("reply")
        exchange = Exchange(step.cause.elapsed_s, reply)
        self.exchanges.append(exchange)
        self._languages[heard.language] += 1
        self._names |= {addressee.aircraft.callsign: addressee.words for addressee in heard.addressees}
        addressed = heard.addressees[0].aircraft.callsign if heard.addressees else reply["callsign"]
        exchange.misheard = reply["kind"] in ("say_again", "silence") and addressed not in self._mute
        if not exchange.misheard and (found := departures(exchange.instruction, heard)):
            name = self._names.get(addressed, Words.plain(addressed))
            exchange.departures, exchange.standard = found, standard_wording(heard, name)
        for note in step.recorded("instructor"):
            if note["event"] == "error_injected":
                exchange.error, self._errors[note["error_id"]] = note["error"], exchange
            elif note["event"] == "error_corrected" and (made := self._errors.get(note["error_id"])):
                made.caught, made.caught_after_s = True, note["after_s"]
            elif note["event"] == "conflict":
                exchange.conflicts.append(note)


def _airtime_s(text: str) -> float:
    if not text:
        return 0.0
    if language_of(text) == "zh":
        return KEYING_S + len(re.findall(r"\w", text)) / CHARACTERS_PER_S
    return KEYING_S + len(re.findall(r"\d|[^\W\d]+", text)) / WORDS_PER_S
