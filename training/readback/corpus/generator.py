"""Puts clauses together into whole transmissions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from agent.phraseology.table import MODIFIERS, PHRASES
from agent.phraseology.words import Language
from agent.readback.layout import Part
from agent.readback.source import BARE_ANSWERS
from bridge.messages import TextSource
from training.readback.corpus.noise import Noise
from training.readback.corpus.slips import with_a_slip
from training.readback.corpus.values import Values
from training.readback.corpus.wordings import (
    POSITIONS,
    Expander,
    Mark,
    Rule,
    Value,
    Word,
    as_clause,
    labelled,
    wordings,
)

LANGUAGES: tuple[Language, ...] = ("en", "en", "en", "en", "zh", "zh", "zh")
PAUSE = Word(",", part=Part.COURTESY)
_MANOEUVRES = ("level", "lateral", "speed")
_MAY_WAIT = (*_MANOEUVRES, "contact", "start", "taxi", "hold", "squawk")  # may be given with any condition
_BARE_VALUES = {
    "level": "level",
    "speed": "knots",
    "vertical_rate": "rate",
    "qnh": "hpa",
    "direct": "fix",
    "hold": "fix",
    "contact": "frequency",
}


class Label(NamedTuple):
    """One phrase of the right readback, and where the transmission gives it."""

    phrase: str
    spans: list[tuple[int, int]]
    valued: bool  # the spans hold its value; otherwise they only call for it


class Stretch(NamedTuple):
    """What the text does, from `start` to the next stretch."""

    start: int
    part: Part
    topic: str | None


@dataclass(frozen=True)
class Sample:
    text: str
    language: Language
    position: str
    callsigns: list[str]  # of those addressed, in order
    labels: list[Label]
    stretches: list[Stretch]
    words: list[str]  # those that are no value and no name, for building a vocabulary
    source: TextSource | None = None
    asked_for: str | None = None

    @property
    def callsign(self) -> str | None:
        """Where it is for one aircraft, and names it."""
        return self.callsigns[0] if len(self.callsigns) == 1 else None


def samples(
    seed: int, languages: Sequence[Language] = LANGUAGES, positions: Sequence[str] = (), noise: bool = True
) -> Iterator[Sample]:
    """An endless stream, the same for the same arguments."""
    random = Random(seed)
    positions = positions or list(POSITIONS)
    while True:
        position = random.choices(positions, [POSITIONS[name] for name in positions])[0]
        yield _Transmission(random, random.choice(languages), position, noise).sample()


class _Transmission:
    def __init__(self, random: Random, language: Language, position: str, noisy: bool) -> None:
        self.random, self.language, self.position = random, language, position
        if language == "en":
            style, typed = random.choice(["us", "icao"]), random.choice([0] * 6 + [0.15, 1, 1, 1, 1])
            typed *= style == "icao" or self._chance(0.5)
            rate = random.choice([0, 0.1, 0.1, 0.2, 0.2, 0.35] if style == "us" else [0, 0, 0.05, 0.1, 0.15])
            rate *= (typed < 1) * (0.5 if position in ("tower", "ground") else 1)
            pauses = [","] if self._chance(0.75 if typed == 1 else 0.15 if rate else 0.45) else [""]
        else:
            style, typed = random.choice(["radio"] * 6 + ["everyday"]), random.choice([0] * 5 + [0.3, 1, 1, 1])
            rate, pauses = random.choice([0, 0, 0, 0, 0.04, 0.12]), [",", ",", ",", ",", ",", " ", ""]
        self.values = Values(random, language, style, typed)
        self.expand = Expander(wordings(language), random, style, self.values)
        self.noise = Noise(random, self.values, rate * noisy, noisy and language == "zh" and self._chance(0.15))
        self.typos = noisy and typed == 1 and self._chance(0.12)
        self.pause = random.choice(pauses)
        self.callsigns: list[str] = []

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def sample(self) -> Sample:
        asked_for = self.random.choice(list(BARE_ANSWERS)) if self._chance(0.04) else None
        body = self._bare_answer(asked_for) if asked_for and self._chance(0.4) else self._said_to_one()
        draw = self.random.random()
        if draw < (0.4 if asked_for or self.position == "alone" else 0.025):
            words = body
        elif self._chance(0.015):
            words = [*self.expand.rule("$everyone"), PAUSE, *body]
        else:
            words = self._addressed(body)
            if self._chance(0.025):
                words += [
                    PAUSE,
                    *self.expand.rule("$break"),
                    PAUSE,
                    *self._callsign(),
                    PAUSE,
                    *self.noise(self._body(1)),
                ]
        return self._written(self.noise.mistyped(words) if self.typos else words, asked_for)

    def _bare_answer(self, action: str) -> list[Word]:
        value = self.expand.valued(Value(BARE_ANSWERS[action], _BARE_VALUES.get(action, action)))
        return [*self.expand.rule("$again"), *as_clause(value)]

    def _said_to_one(self) -> list[Word]:
        body = self._body(
            1 if self.position == "alone" else self.random.choices([1, 2, 3, 4, 5], [36, 33, 20, 8, 3])[0]
        )
        if self._chance(0.06) and self.position != "alone":
            body = [*as_clause(self.expand.rule("$opening")), PAUSE, *body]
        elif self._chance(0.22):
            body = [*self.expand.rule("$intro"), PAUSE, *body]
        if self._chance(0.05):
            body += [PAUSE, *self.expand.rule("$bye")]
        return self.noise(body)

    def _callsign(self) -> list[Word]:
        callsign, said = self.values.any_flight()
        self.callsigns.append(callsign)
        words = [Word(word, mention=True, part=Part.CALLSIGN) for word in said.split()]
        if self._chance(0.07 if self.language == "en" else 0.015):
            wake = self.random.choice(["heavy"] * 5 + ["super"]) if self.language == "en" else "重型"
            words.append(Word(wake, part=Part.CALLSIGN))
        return self.noise.callsign(words)

    def _addressed(self, body: list[Word]) -> list[Word]:
        call, draw = self._callsign(), self.random.random()
        pauses = [at for at, word in enumerate(body) if word == PAUSE]
        at = self.random.choice([*pauses, *[len(body)] * 3])
        if draw > 0.992:  # two aircraft that are told the same
            return [*call, *self.expand.rule("$and"), *self._callsign(), PAUSE, *body]
        if draw < 0.05:
            return [*body[:at], PAUSE, *call, *body[at:]]
        if draw < 0.065:
            body = [*body[:at], PAUSE, *call, *body[at:]]
        return [*self._before_callsign(), *call, PAUSE, *body]

    def _before_callsign(self) -> list[Word]:
        if self._chance(0.025):
            wrong = self.values.callsign().split()
            words = [Word(word, mention=True) for word in wrong[: self.random.randint(1, len(wrong))]]
            return [*labelled(words + self.expand.rule("$misspoke") * self._chance(0.8), "withdrawn"), PAUSE]
        if self._chance(self.noise.rate * 0.4):
            return [Word(self.values.junk(), mention=True, part=Part.DEBRIS)]
        return [*self.expand.rule("$lead"), PAUSE] if self._chance(0.07) else []

    def _weight(self, rule: Rule) -> float:
        """Much-garbled speech is mostly of the common clearances, which keeps garble from being taken for a remark."""
        return rule.weights[self.position] * (
            0.25 if self.noise.rate >= 0.1 and self.language == "en" and (rule.label or rule.kind == "rare") else 1
        )

    def _body(self, size: int) -> list[Word]:
        rules = [rule for rule in self.expand.wordings.clauses if self.position in rule.weights]
        words: list[Word] = []
        given: set[str] = set()
        for place in range(size):
            rule = self.random.choices(rules, list(map(self._weight, rules)))[0]
            rules = [other for other in rules if other.kind != rule.kind or rule.label or rule.kind == "rare"] or rules
            clause = self.expand.rule(rule)
            actions = {PHRASES[word.mark.phrase].action for word in clause if word.mark and not word.part} - set(
                MODIFIERS
            )
            if actions & given and self._chance(0.9):  # the rest contradict themselves, or say it twice
                continue
            if actions:
                clause = self._with_condition(
                    with_a_slip(clause, rule, self.expand, self.noise.rate, place == size - 1), rule, given
                )
            clause = as_clause(clause)
            if actions and self._chance(0.035):
                clause += [PAUSE] * self._chance(0.5) + self.expand.rule("$qualifier")
            if self._chance(self.noise.rate * 0.3):
                clause += labelled([Word(word, mention=True) for word in self.values.chatter().split()[:3]], "debris")
            given |= actions
            words += [PAUSE, *(self.expand.rule("$link") if words else ()), *clause]
        return words[1:]

    def _with_condition(self, clause: list[Word], rule: Rule, given: set[str]) -> list[Word]:
        if any(word.mark and PHRASES[word.mark.phrase].action == "when" for word in clause) or clause[0].part:
            return clause
        if rule.kind in _MAY_WAIT and self._chance(0.1 if rule.kind in _MANOEUVRES else 0.04):
            return [
                *self.expand.rule("$when" if rule.kind in _MANOEUVRES else "$when_anywhere"),
                *[Word(",")] * self._chance(0.4),
                *clause,
            ]
        if rule.kind in _MANOEUVRES and given & {"level", "speed", "heading", "direct"} and self._chance(0.08):
            return [*self.expand.rule("$then"), *clause]
        return clause

    def _written(self, words: list[Word], asked_for: str | None) -> Sample:
        text, stretches = "", list[Stretch]()
        spans: dict[Mark, list[tuple[int, int]]] = {}
        for word in words:
            assert word.part is not None, word
            if word.text == ",":
                pause = self.pause if self._chance(0.9) else ""
                said = (pause.replace(",", "，") if self.language == "zh" else pause) * bool(
                    text and text[-1] not in ",， "
                )
            else:
                said = word.text.replace(",", "，") if self.language == "zh" else word.text
                text += " " * bool(text[-1:].strip() and text[-1].isascii() and word.text.isascii())
            if said and word.mark:
                spans.setdefault(word.mark, []).append((len(text), len(text) + len(said)))
            if said and (not stretches or stretches[-1][1:] != (word.part, word.topic)):
                stretches.append(Stretch(len(text), word.part, word.topic))
            text += said
        made: TextSource = "recognised" if self.noise.rate or not self.values.typed else "typed"
        return Sample(
            text.rstrip(",， "),
            self.language,
            self.position,
            self.callsigns,
            [Label(mark.phrase, places, mark.kind is not None) for mark, places in spans.items()],
            stretches,
            [word.text for word in words if not word.mention],
            made if self._chance(0.3) else None,
            asked_for,
        )
