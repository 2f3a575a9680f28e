"""Puts clauses together into whole transmissions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from agent.phraseology.table import MODIFIERS, PHRASES
from agent.phraseology.words import Language
from training.readback.corpus.noise import Noise
from training.readback.corpus.values import Values
from training.readback.corpus.wordings import Expander, Mark, Rule, Value, Word, wordings

LANGUAGES: tuple[Language, ...] = ("en", "en", "en", "zh", "zh")
POSITIONS = {"approach": 44, "area": 24, "tower": 16, "ground": 10, "delivery": 4, "alone": 2}
_CALLSIGN = Mark("callsign", None)
_MANOEUVRES = ("level", "lateral", "speed")
_THEN = {"en": ["then", "and then"], "zh": ["然后", "之后", "随后"]}
_REMARKS = ("remark", "tower_remark")


class Label(NamedTuple):
    """One phrase of the right readback, and where the transmission gives it."""

    phrase: str
    spans: list[tuple[int, int]]
    valued: bool  # the spans hold its value; otherwise they only call for it


@dataclass(frozen=True)
class Sample:
    text: str
    language: Language
    position: str
    callsign: str | None
    callsign_span: tuple[int, int] | None
    labels: list[Label]
    words: list[str]  # those that belong to the phraseology, for building a vocabulary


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
            style, typed = random.choice(["us", "us", "us", "icao", "icao"]), random.choice([0] * 8 + [0.15, 1, 1])
            rate = random.choice([0, 0.1, 0.1, 0.2, 0.2, 0.35] if style == "us" else [0, 0, 0, 0.05, 0.15]) * (
                typed < 1
            )
            rate *= 0.5 if position in ("tower", "ground") else 1
        else:
            style, typed = random.choice(["radio"] * 6 + ["everyday"]), random.choice([0] * 5 + [0.3, 1, 1, 1])
            rate = random.choice([0, 0, 0, 0.04, 0.12])
        self.values = Values(random, language, style, typed)
        self.expand = Expander(wordings(language), random, style, self.values)
        self.noise = Noise(random, self.values, rate * noisy)
        self.pause = random.choice(
            [",", ",", ",", " ", ""]
            if language == "zh"
            else [","]
            if typed == 1 and self._chance(0.6)
            else [""] * 8 + [","]
        )

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def sample(self) -> Sample:
        callsign, said = self.values.flight()
        call = [Word(word, _CALLSIGN, mention=True) for word in said.split()]
        body = self._body()
        if self._chance(0.05):
            body = [*self.expand.rule("$opening"), Word(","), *body] if self.position != "alone" else body
        elif self._chance(0.25):
            body = [*self.expand.rule("$intro"), Word(","), *body]
        if self._chance(0.06):
            body += [Word(","), *self.expand.rule("$bye")]
        body, draw = self.noise(body), self.random.random()
        if draw < 0.06:
            words = body
        elif draw < 0.12:
            pauses = [at for at, word in enumerate(body) if word.text == ","]
            at = self.random.choice([*pauses, len(body), len(body), len(body)])
            words = [*body[:at], Word(","), *call, *body[at:]]
        else:
            words = [*self._before_callsign(), *call, *self._after_callsign(), Word(","), *body]
        return self._written(words, callsign if draw >= 0.06 else None)

    def _before_callsign(self) -> list[Word]:
        if self._chance(0.03):
            wrong = self.values.callsign().split()
            words = [Word(word, mention=True) for word in wrong[: self.random.randint(1, len(wrong))]]
            return words + self.expand.rule("$misspoke") * self._chance(0.7)
        if self._chance(self.noise.rate):
            return [Word(self.values.junk(), mention=True) for _ in range(self.random.choice([1, 1, 2]))]
        return [*self.expand.rule("$lead"), Word(",")] if self._chance(0.08) else []

    def _after_callsign(self) -> list[Word]:
        """The wake category, or a stray digit or word that a recogniser made of the callsign's end."""
        if self._chance(0.06 if self.language == "en" else 0.01):
            return self.noise(
                [Word(self.random.choice(["heavy"] * 5 + ["super"]) if self.language == "en" else "重型")]
            )
        if self.language == "en" and self._chance(self.noise.rate * 0.7):
            stray = self.values.junk() if self._chance(0.5) else self.values.miles()
            return [Word(word, mention=True) for word in stray.split()]
        return []

    def _body(self) -> list[Word]:
        size = 1 if self.position == "alone" else self.random.choices([1, 2, 3, 4, 5], [40, 33, 18, 7, 2])[0]
        rules = [rule for rule in self.expand.wordings.clauses if self.position in rule.weights]
        words: list[Word] = []
        given: set[str] = set()
        for place in range(size):
            if not rules:
                break
            rule = self.random.choices(rules, [rule.weights[self.position] for rule in rules])[0]
            rules = [other for other in rules if other.kind != rule.kind or rule.kind in _REMARKS]
            clause = self._clause(rule, last=place == size - 1)
            actions = {PHRASES[word.mark.phrase].action for word in clause if word.mark} - set(MODIFIERS)
            if actions & given:
                continue
            if rule.kind in _MANOEUVRES and actions and self._chance(0.07):
                clause = [*self.expand.rule("$when"), *[Word(",")] * self._chance(0.3), *clause]
            elif (
                rule.kind in _MANOEUVRES
                and actions
                and given & {"level", "speed", "heading", "direct"}
                and self._chance(0.08)
            ):
                *others, then = self.random.choice(_THEN[self.language]).split()
                clause = [*map(Word, others), Word(then, Mark("then", None)), *clause]
            elif words:
                clause = self.expand.rule("$link") + clause
            given |= actions
            words += [Word(","), *clause]
        return words[1:]

    def _clause(self, rule: Rule, last: bool) -> list[Word]:
        words = self.expand.rule(rule)
        starts = [
            at
            for at, word in enumerate(words)
            if word.mark and word.mark.kind and (not at or words[at - 1].mark is not word.mark)
        ]
        starts = [at for at in starts if words[at].mention and words[at].mark.kind != "station"]  # type: ignore[union-attr]
        if not starts:
            return words
        at, draw = self.random.choice(starts), self.random.random()
        mark = words[at].mark
        assert mark and mark.kind
        correction = [Word(","), *self.expand.rule("$correction"), *[Word(",")] * self._chance(0.5)]
        if draw < 0.022:  # the value is corrected
            wrong = self.expand.valued(Value("", mark.kind))
            wrong = wrong[: self.random.randint(1, len(wrong))] if self._chance(0.3) else wrong
            return [*words[:at], *wrong, *correction, *words[at:]]
        if draw < 0.05:  # the clause is begun again
            wrong = self._same_action(rule, mark) or [*words[:at], *self.expand.valued(Value("", mark.kind))]
            return [*(word._replace(mark=None) for word in wrong), *correction, *words]
        if (
            draw < 0.062
            and at
            and len(starts) == 1
            and PHRASES[mark.phrase].needs_value
            and (last or self._chance(0.3))
        ):
            # It breaks off before its value, which the pilot must ask for.
            if (
                not any(word.mark for word in words[:at])
                and sum(len(word.text) for word in words[:at]) > 1
                and mark.kind in _ASKED_FOR
            ):
                return [*words[: at - 1], words[at - 1]._replace(mark=Mark(mark.phrase, None))]
        if self.language == "en" and mark.kind in ("knots", "heading") and self._chance(self.noise.rate * 0.25):
            # A recogniser hears "to" as two, or the next word as a digit.
            end = max(place for place, word in enumerate(words) if word.mark is mark) + 1
            if end - at == 3 and words[end - 1].text == "zero":
                stray = [Word(self.random.choice(["two", "two", "one", "four", "nine"]), mention=True)]
                return words[:at] + stray + words[at:] if self._chance(0.5) else words[:end] + stray + words[end:]
        return words

    def _same_action(self, rule: Rule, mark: Mark) -> list[Word]:
        other = self.expand.rule(rule)
        return (
            other
            if {PHRASES[word.mark.phrase].action for word in other if word.mark} == {PHRASES[mark.phrase].action}
            else []
        )

    def _written(self, words: list[Word], callsign: str | None) -> Sample:
        text = ""
        spans: dict[Mark, list[tuple[int, int]]] = {}
        for word in words:
            if word.text == ",":
                pause = self.pause if self._chance(0.9) else ""
                text += (pause.replace(",", "，") if self.language == "zh" else pause) * bool(
                    text and text[-1] not in ",， "
                )
                continue
            if text[-1:].strip() and text[-1].isascii() and word.text.isascii():
                text += " "
            if word.mark:
                spans.setdefault(word.mark, []).append((len(text), len(text) + len(word.text)))
            text += word.text.replace(",", "，") if self.language == "zh" else word.text
        call = spans.pop(_CALLSIGN, None)
        labels = [Label(mark.phrase, places, mark.kind is not None) for mark, places in spans.items()]
        own = [word.text for word in words if not word.mention]
        return Sample(
            text.rstrip(",， "), self.language, self.position, callsign, call and (call[0][0], call[-1][1]), labels, own
        )


_ASKED_FOR = ("level", "heading", "knots", "squawk", "hpa", "inches", "fix", "rate", "mach")
