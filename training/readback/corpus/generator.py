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
POSITIONS = {"approach": 44, "area": 24, "tower": 16, "ground": 10, "delivery": 5, "alone": 2}
_CALLSIGN = Mark("callsign", None)
_MANOEUVRES = ("level", "lateral", "speed")
_THEN = {"en": ["then", "and then"], "zh": ["然后", "之后", "随后"]}
_REMARKS = ("remark", "tower_remark", "hearsay")
_ASKED_FOR = ("level", "heading", "knots", "squawk", "hpa", "inches", "fix", "rate", "mach")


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
        self.noise = Noise(random, self.values, rate * noisy, noisy and language == "zh" and self._chance(0.3))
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
        size = 1 if self.position == "alone" else self.random.choices([1, 2, 3, 4, 5], [30, 33, 24, 10, 3])[0]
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
            if rule.kind in _MANOEUVRES and actions and self._chance(0.11):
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
        """A clause of the rule, now and then with one of its values corrected, left out or run into a stray digit."""
        words = self.expand.rule(rule)
        marks = [word.mark for word in words if word.mark and word.mark.kind not in (None, "station")]
        if not marks:
            return words
        mark, draw = self.random.choice(list(dict.fromkeys(marks))), self.random.random()
        places = [at for at, word in enumerate(words) if word.mark is mark]
        before, value, after = words[: places[0]], words[places[0] : places[-1] + 1], words[places[-1] + 1 :]
        correction = [Word(","), *self.expand.rule("$correction"), *[Word(",")] * self._chance(0.5)]
        wrong = self.expand.valued(Value("", str(mark.kind)))
        if draw < 0.025:
            wrong = wrong[: self.random.randint(1, len(wrong))] if self._chance(0.3) else wrong
            return [*before, *wrong, *correction, *value, *after]
        if draw < 0.055:
            begun = self._same_action(rule, mark) or [*before, *wrong]
            return [*(word._replace(mark=None) for word in begun), *correction, *words]
        if draw > 0.985:  # said twice, for emphasis
            return [*words, Word(","), *(word._replace(mark=None) for word in (words if self._chance(0.5) else value))]
        if draw > 0.98 and mark.kind in _ASKED_FOR and self.noise.rate < 0.1:  # after the value that it is not
            denied = [*self.expand.rule("$not"), *(word._replace(mark=None) for word in before * self._chance(0.5))]
            return [*denied, *wrong, Word(","), *words]
        if draw > 0.96 and mark.kind in _ASKED_FOR:  # or before it
            return [*words, Word(","), *self.expand.rule("$not"), *wrong]
        breaks_off = draw < 0.067 and (last or self._chance(0.3)) and mark.kind in _ASKED_FOR
        if breaks_off and len("".join(word.text for word in before)) > 1 and not any(word.mark for word in before):
            return [*before[:-1], before[-1]._replace(mark=Mark(mark.phrase, None))]
        three_digits = mark.kind in ("knots", "heading") and len(value) == 3 and value[-1].text == "zero"
        if three_digits and self._chance(self.noise.rate * 0.8):
            # A recogniser hears "to" as two, doubles a digit, or makes a number of the next word.
            stray = Word(self.random.choice(["two", "two", "one", value[0].text]), mention=True)
            tail = Word(self.random.choice(["two", "four", "nine", "ten", "seven"]), mention=True)
            return [*before, stray, *value, *after] if self._chance(0.6) else [*before, *value, tail, *after]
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
            text.rstrip(",， "),
            self.language,
            self.position,
            callsign,
            (call[0][0], call[-1][1]) if call else None,
            labels,
            own,
        )
