"""Matches a transmission against the traffic's callsigns, by spelling and by sound."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase, digits
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from agent.phraseology.callsigns import Airlines, Callsign, name_key
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import ALPHABET, Form, Token
from agent.readback.calls import (
    BEFORE_VALUES,
    CORRECTION,
    CallsignSpan,
    airline_before,
    as_characters,
    from_first_meant,
    is_frequency,
    names_before,
    plain_number,
    run_together,
)
from agent.readback.flight_number import Fit, fit
from bridge.traffic import Aircraft

_MEANT = re.compile("negative|correction|disregard|affirm|around|hold|stop|cancel|lineup|cleared|taxi|push|ident")
_IN_FLIGHTS = frozenset([*digits, *ascii_uppercase, "ty"])
_UNITS = frozenset({"mile", "miles", "knots", "degrees", "oclock", "thousand"})
# A score has about 1 for each character that fits, 1 for no slip, 1 for opening the transmission and 3 for the name.
_ENOUGH, _TIE, _RIVAL = 3.0, 0.25, 2.5
_SHORTLIST = 8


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
    """For one transmission."""

    def __init__(self, tokens: Sequence[Token], airlines: Airlines, chinese: bool) -> None:
        self.tokens, self.airlines, self.chinese = tokens, airlines, chinese
        self.starts = [at for at, token in enumerate(tokens) if token.word and token.symbol in _IN_FLIGHTS]

    def best(self, traffic: Sequence[Aircraft]) -> list[CallsignSpan]:
        """The calls that fit best, one for each aircraft, of the first callsign that is not taken back."""
        calls = [call for entry in self._shortlist(traffic) for call in self._calls_to(*entry)]
        calls.sort(key=lambda call: -call.score)
        standing: list[CallsignSpan] = []
        for call in calls:
            if call.score >= calls[0].score - _RIVAL and not any(map(call.overlaps, standing)):
                standing.append(call)
        if not standing:
            return []
        first = from_first_meant(sorted(standing, key=lambda call: call.start), self.tokens)[0]
        ties = [call for call in reversed(calls) if call.overlaps(first) and abs(call.score - first.score) <= _TIE]
        return list({call.aircraft.callsign: call for call in ties}.values())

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

    def _calls_to(self, aircraft: Aircraft, callsign: Callsign) -> Iterator[CallsignSpan]:
        tokens = self.tokens
        if callsign.registration:
            for at in range(len(tokens)):  # typed whole, as OKALZ or D-EABC
                for end in range(at + 1, min(at + 4, len(tokens) + 1)):
                    if run_together(tokens[at:end]).upper() == callsign.flight:
                        yield CallsignSpan(aircraft, at, end, 3 * _ENOUGH)
        for form in _forms(callsign):
            for at in self.starts:
                near = {token.symbol for token in tokens[at : at + len(form.flight) + 3]}
                if 2 * len(near.intersection(form.flight)) >= len(set(form.flight) - {"0"}):
                    call = self._call_at(aircraft, form, at)
                    if call and call.score >= _ENOUGH:
                        yield call

    def _name_before(self, at: int, names: Sequence[str]) -> tuple[int, float]:
        """Where the words most like one of the names start, and how alike they are. Only the name itself is 1."""
        stretches = (
            (start, 1.0 if said == name else 0.95 * likeness(said, name))
            for start, said in names_before(self.tokens, at)
            for name in names
            if name.isascii() == said.isascii()
        )
        return max(stretches, key=lambda stretch: stretch[1], default=(at, 0.0))

    def _call_at(self, aircraft: Aircraft, form: _Form, at: int) -> CallsignSpan | None:
        """The call whose flight number starts at this token, if the tokens can be read so."""
        tokens, chinese = self.tokens, self.chinese
        start, alike = self._name_before(at, form.names)
        lead = run_together(tokens[:at])
        opens = sum(bool(token.word) for token in tokens[:at]) <= 4 and (alike > 0.7 or not BEFORE_VALUES.search(lead))
        named = alike >= (0.45 if opens and not chinese else 0.8)
        stands_alone = (chinese and tokens[at - 1].key == ",") or CORRECTION.search(run_together(tokens[:at][-2:]))
        if not (named or opens or stands_alone):
            return None
        other = airline_before(tokens, at, self.airlines) if alike < 0.9 else None
        if other and other[1].icao.lower() not in form.names:
            return None

        number = fit(tokens, at, form.flight)
        after = tokens[number.end] if number.end < len(tokens) else None
        if number.end == at or is_frequency(form.flight, tokens[number.end :]) or (after and after.form == Form.JOINED):
            return None
        if after and after.key != "," and not (named or opens):
            return None
        runs_on, runs_in = bool(after and after.is_digit), not named and at > 0 and tokens[at - 1].is_digit
        # Chinese digits, and numerals after a well-spelled name, are taken as they stand.
        literal = chinese or tokens[at].form == Form.JOINED or (tokens[at].form == Form.TYPED and alike == 1)
        if (literal and (number.slips or runs_in)) or number.score < (0.3 * len(form.flight) - 0.5 if named else 1.3):
            return None

        score = number.score + (not number.slips) + opens - 0.7 * (runs_on + runs_in)
        score += 3 if alike == 1 else max(alike - 0.3, 0) * 4
        if alike < 0.7:
            # What a recogniser made of the name goes with the callsign, or it could be taken for an instruction.
            garble = opens and not chinese and not _MEANT.search(lead) and all(t.key != "," for t in tokens[: at - 1])
            start = 0 if garble else start if named else at
        clear = alike == 1 or (chinese and not named)
        sure = number.changed <= len(form.flight) // 3 and not (clear and self._is_another(at, number, form.flight))
        return CallsignSpan(aircraft, start, number.end, score, sure, named)

    def _is_another(self, at: int, number: Fit, flight: str) -> bool:
        """Clear digits that make a good flight number, and differ from ours by more than their grouping."""
        tokens = self.tokens
        said, end = plain_number(tokens, at)
        after = tokens[end] if end < len(tokens) else None
        if not said or end < number.end or (after and (after.is_digit or after.key in _UNITS)):
            return False
        # A recogniser that writes "sixty four" often adds a digit too, but then all of ours are there.
        if any(not token.word for token in tokens[at:end]) and LCSseq.similarity(said, flight) == len(flight) > 2:
            return False
        runs_on = any(token.is_digit for token in tokens[number.end : end]) and tokens[end - 1].key != "thousand"
        return bool(number.changed) or runs_on
