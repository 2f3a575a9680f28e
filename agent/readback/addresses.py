"""Whom a transmission is for, and which stretch of it is for each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Form, Token
from agent.phraseology.words import Language
from agent.readback.heads import Tags, taken_by
from agent.readback.heard import Transmission
from agent.readback.layout import Part
from agent.readback.matching import Match, Matcher
from agent.readback.spoken_callsigns import CORRECTION, run_together
from bridge.messages import SPOKEN

_AND = frozenset({"and", "和", "与"})
_NOT = frozenset({"not", "不是"})
_DISREGARD = frozenset({"disregard", "作废"})  # between two callsigns, it is said to the first


@dataclass(frozen=True)
class Address:
    """A callsign, and the stretch of the transmission that is for it. By default, all of it is for no callsign."""

    matches: Sequence[Match] = ()
    said: Sequence[Token] = ()
    places: range = range(0)
    start: float = 0
    end: float = math.inf
    unsure_from: float = math.inf  # where a callsign follows that may be another aircraft's, or may not

    @property
    def named(self) -> set[str]:
        return {match.aircraft.callsign for match in self.matches}

    @property
    def is_a_fragment(self) -> bool:
        """A name with no number, or one digit with no name, that fits nobody."""
        words = [token for token in self.said if token.key != ","]
        return not self.matches and (len(words) < 2 or not any(token.exact for token in words))


@dataclass(frozen=True)
class Addressing:
    transmission: Transmission
    language: Language
    tokens: Sequence[Token]
    tags: Tags
    airlines: Airlines

    def addresses(self) -> list[Address]:
        """What comes before the first callsign is its own too. A callsign that is said again starts nothing new."""
        spans = [Address(self._matches(places), self._words(places), places) for places in self._callsigns()]
        if len(spans) < 2:
            return spans or [Address()]
        first, *rest = [span for span in spans if not span.is_a_fragment] or spans[:1]
        found = [first]
        for span in rest:
            last = found[-1]
            between = run_together(self.tokens[last.places.stop : span.places.start])
            denied = between in _NOT and self.tokens[span.places.start - 1].key != ","  # "A, not B, reduce speed"
            if denied or not span.named.isdisjoint(last.named):
                if denied or not all(match.sure for match in span.matches):
                    found[-1] = replace(last, unsure_from=min(last.unsure_from, span.places.start))
            elif between in _AND:  # "A and B, reduce speed"
                found.append(replace(span, start=last.start))
            elif CORRECTION.fullmatch(between) and between not in _DISREGARD:  # "A, correction, B, reduce speed"
                found[-1] = replace(span, start=span.places.start)
            else:
                found = [replace(each, end=min(each.end, span.places.start)) for each in found]
                found.append(replace(span, start=span.places.start))
        return found

    def _words(self, places: range) -> Sequence[Token]:
        return self.tokens[places.start : places.stop]

    def _callsigns(self) -> Iterator[range]:
        """A clause holds two where "and" stands between one's number and the other's name."""
        tokens, clauses = self.tokens, self.tags.clauses
        if clauses and clauses[0].part == Part.WITHDRAWN and self._is_told_to_disregard(clauses[0].places):
            yield clauses[0].places
        for places in (clause.places for clause in clauses if clause.part == Part.CALLSIGN):
            joins = [
                at
                for at in places[1:-2]
                if tokens[at].key in _AND and tokens[at - 1].exact and not tokens[at + 1].symbol
            ]
            for start, stop in zip([places.start - 1, *joins], [*joins, places.stop], strict=True):
                if any(token.key != "," for token in tokens[start + 1 : stop]):
                    yield range(start + 1, stop)

    def _is_told_to_disregard(self, places: range) -> bool:
        """The network takes the first callsign of "A, disregard, B" for a slip, which would leave B to disregard."""
        second = next((each.places.start for each in self.tags.clauses if each.part == Part.CALLSIGN), 0)
        return run_together(self.tokens[places.stop : second]) in _DISREGARD and bool(self._matches(places))

    def _matches(self, places: range) -> list[Match]:
        """The span's edges may be a word out, so it takes in the neighbours that no value has."""
        words, source, traffic = self._words(places), self.transmission.source, self.transmission.traffic
        numerals = [token.form for token in words].count(Form.JOINED) > 1 and source not in SPOKEN
        literal = self.language == "zh" or source == "typed" or numerals
        matcher = partial(Matcher, airlines=self.airlines, literal=literal, steered=source == "steered")
        matches = matcher(words).best(traffic)
        taken, start, stop = taken_by(self.tags.proposals), places.start, places.stop
        runs_on = traffic is None and stop < len(self.tokens) and stop not in taken and self.tokens[stop].is_digit
        if matches and all(match.sure for match in matches) and not runs_on:
            return matches
        while stop < min(places.stop + 2, len(self.tokens)) and stop not in taken and self.tokens[stop].symbol:
            stop += 1
        start -= start > 0 and start - 1 not in taken
        return matcher(self.tokens[start:stop]).best(traffic) or matches
