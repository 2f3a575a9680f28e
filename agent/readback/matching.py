"""Matches the words of a callsign against the traffic, by spelling and by sound."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import ascii_uppercase, digits
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from agent.phraseology.callsigns import Airlines, Callsign, name_key
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import ALPHABET, Form, Token
from agent.readback.flight_number import PADDING, Fit, fit
from agent.readback.spoken_callsigns import (
    airline_before,
    as_characters,
    names_before,
    plain_number,
    read_callsign,
    run_together,
)
from bridge.traffic import Aircraft

_IN_FLIGHTS = frozenset([*digits, *ascii_uppercase, "ty"])
# A score has about 1 for each character that fits, 1 for no slip and 3 for the name.
_ENOUGH, _TIE = 2.0, 0.25
_GARBLED, _MISSPELT = 0.2, 0.6  # how like ours a name must be, from a recogniser and from anyone else
_SHORTLIST = 8


class Match(NamedTuple):
    aircraft: Aircraft
    score: float = 0.0
    sure: bool = True  # otherwise it may as well be meant for an aircraft that is not here


class _Form(NamedTuple):
    """A flight number that an aircraft answers to, and the names that may come before it."""

    flight: str
    names: list[str]


def _forms(callsign: Callsign) -> list[_Form]:
    names, flight = [name_key(name) for name in (*callsign.names, *callsign.codes) if name], callsign.flight
    if not callsign.registration:
        return [_Form(flight, names)]
    if re.match(r"[NB]\d", flight):
        names += [flight[0].lower(), ALPHABET[flight[0]]]
        return [_Form(short, names) for short in dict.fromkeys([flight[1:], flight[1:][-3:]])]
    return [_Form(short, names) for short in (flight, flight[:1] + flight[-2:]) if short]


class Matcher:
    """For the tokens of one callsign."""

    def __init__(self, tokens: Sequence[Token], airlines: Airlines, literal: bool, steered: bool = False) -> None:
        """`literal` is for text that did not come from an English recogniser, whose usual slips are allowed for. One
        that was `steered` has already tried each flight number, so a number that differs may well be another's.
        """
        self.tokens, self.airlines, self.literal, self.steered = tokens, airlines, literal, steered

    def best(self, traffic: Sequence[Aircraft] | None) -> list[Match]:
        """The aircraft that fit best; several if they fit equally."""
        plain = read_callsign(self.tokens, self.airlines, loosely=traffic is None)
        if traffic is None:
            return [Match(Aircraft(callsign=plain))] if plain else []
        if listed := next((aircraft for aircraft in traffic if aircraft.callsign == plain), None):
            return [Match(listed)]
        matches = sorted(
            (m for entry in self._shortlist(traffic) for m in self._matches(*entry)), key=lambda m: m.score
        )
        return list({m.aircraft.callsign: m for m in matches if m.score >= matches[-1].score - _TIE}.values())

    def _shortlist(self, traffic: Sequence[Aircraft]) -> list[tuple[Aircraft, Callsign]]:
        known = [(aircraft, self.airlines.callsign(aircraft.callsign, aircraft.telephony)) for aircraft in traffic]
        if len(known) <= 2 * _SHORTLIST:
            return known
        flights = [callsign.flight for _, callsign in known]
        line = as_characters([str(token.symbol) if token.symbol in _IN_FLIGHTS else " " for token in self.tokens])
        runs = [run[:6] for run in line.split()[:6]] + [token.word.upper() for token in self.tokens[:2]]
        alike = (process.extract(run, flights, scorer=fuzz.ratio, limit=_SHORTLIST, score_cutoff=60) for run in runs)
        near = {at for found in alike for _, _, at in found}
        opening = {run[:size] for run in runs for size in range(1, len(run) + 1)}
        return [entry for at, entry in enumerate(known) if at in near or flights[at] in opening]

    def _matches(self, aircraft: Aircraft, callsign: Callsign) -> Iterator[Match]:
        tokens = self.tokens
        if callsign.registration and run_together(tokens).upper().endswith(callsign.flight):  # as OKALZ or D-EABC
            yield Match(aircraft, 4 * _ENOUGH)
        starts = [at for at, token in enumerate(tokens) if token.word and token.symbol in _IN_FLIGHTS]
        for form in _forms(callsign):
            for at in starts:
                near = {token.symbol for token in tokens[at : at + len(form.flight) + 3]}
                if 2 * len(near.intersection(form.flight)) >= len(set(form.flight) - {"0"}):
                    match = self._match_at(aircraft, form, at, callsign.registration)
                    if match and match.score >= _ENOUGH:
                        yield match

    def _name_before(self, at: int, names: Sequence[str]) -> float:
        """How like one of the names the words before a flight number are. Only the name itself is 1."""
        stretches = [said for _, said in names_before(self.tokens, at)]
        alike = (
            1.0 if said == name else 0.95 * likeness(said, name)
            for said in stretches
            for name in names
            if name.isascii() == said.isascii()
        )
        return max(alike, default=0.0)

    def _match_at(self, aircraft: Aircraft, form: _Form, at: int, registration: bool) -> Match | None:
        """The match whose flight number starts at this token, if the tokens can be read so."""
        tokens, alike = self.tokens, self._name_before(at, form.names)
        other = airline_before(tokens, at, self.airlines) if alike < 0.9 else None
        if other and other[1].icao.lower() not in form.names:
            return None
        number = fit(tokens, at, form.flight)
        after = tokens[number.end] if number.end < len(tokens) else None
        if number.end == at or (after and after.form == Form.JOINED):
            return None
        named = alike >= (_MISSPELT if self.literal else 0.45)
        runs_on, runs_in = bool(after and after.is_digit), not named and at > 0 and tokens[at - 1].is_digit
        numerals = tokens[at].form == Form.JOINED or (tokens[at].form == Form.TYPED and alike == 1)
        if (self.literal or numerals) and (number.slips or runs_in):
            return None
        if number.score < (0.3 * len(form.flight) - 0.5 if named else 1.3):
            return None
        # A registration may follow the name of any make.
        has_name = not registration and any(token.key not in PADDING and token.key != "," for token in tokens[:at])
        if has_name and self.literal and not named:
            return None
        score = number.score + (not number.slips) - 0.7 * (runs_on + runs_in)
        score += 3 if alike == 1 else max(alike - 0.3, 0) * 4
        another = (alike == 1 or self.literal) and self._is_another(at, number, form.flight)
        another |= self._begins_earlier(at, form.names)
        another |= bool(number.changed) and not registration and self._is_american(at)
        another |= self.steered and bool(number.changed or runs_in)
        sure = number.changed <= len(form.flight) // 3 and not another and (alike >= _GARBLED or not has_name)
        return Match(aircraft, score, sure)

    def _is_american(self, at: int) -> bool:
        """ "November" and a digit begin a registration far more often than they garble an airline's name."""
        return any(one.word.lower() == "november" and other.is_digit for one, other in pairwise(self.tokens[: at + 1]))

    def _begins_earlier(self, at: int, names: Sequence[str]) -> bool:
        """Clear digits stand between the airline's very name and the match, as in 21A for 12A."""
        first = at
        while first and self.tokens[first - 1].exact:
            first -= 1
        skipped = self.tokens[first:at]
        return any(token.is_digit for token in skipped) and self._name_before(first, names) == 1

    def _is_another(self, at: int, number: Fit, flight: str) -> bool:
        """Clear digits that make a good flight number, and differ from ours by more than their grouping."""
        tokens = self.tokens
        said, end = plain_number(tokens, at)
        after = tokens[end] if end < len(tokens) else None
        if not said or end < number.end or (after and after.is_digit):
            return False
        # A recogniser that writes "sixty four" often adds a digit too, but then all of ours are there.
        if any(not token.word for token in tokens[at:end]) and LCSseq.similarity(said, flight) == len(flight) > 2:
            return False
        runs_on = (
            any(token.is_digit or token.is_letter for token in tokens[number.end : end])
            and tokens[end - 1].key != "thousand"
        )
        return bool(number.changed) or runs_on
