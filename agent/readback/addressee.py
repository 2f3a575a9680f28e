"""Finds who a transmission is for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from agent.phraseology.callsigns import Airline, Airlines, Callsign, name_key
from agent.phraseology.numbers import digits_of
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import ALPHABET, Form, Token
from agent.phraseology.words import Language
from agent.readback.flight_number import FILLERS, Fit, fit
from bridge.traffic import Aircraft

_BROADCAST = re.compile(r"^.{0,12}(全体|各机组|所有(飞机|航空器|机组)|各(机|位)注意|all ?(stations|aircraft))")
_CORRECTION = re.compile("correction|sorry|negative|imean|更正|不对|不是|错了")
_DIALOGUE = re.compile("negative|correction|disregard|affirm|更正|不对|作废|错")
# After these words a number is a value, never a flight number without its airline.
_BEFORE_VALUES = re.compile(
    "heading|level|speed$|speedto|maintain|descend|climb|runway|squawk|qnh|altimeter|contact.|turn|left|right$|wind|reduce"
    "|[航高速跑海应联转上下保偏风]"
)
_IN_FLIGHTS = frozenset([*"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ty"])
_UNITS = frozenset({"mile", "miles", "knots", "degrees", "oclock", "thousand"})
_ENOUGH, _TIE, _SHORTLIST = 3.0, 0.25, 8


class Call(NamedTuple):
    """A callsign in the transmission: its tokens, from `start` up to `end`, and who it names."""

    aircraft: Aircraft
    start: int
    end: int
    score: float = 0.0
    sure: bool = True  # otherwise it may as well be meant for an aircraft that is not here
    named: bool = True


class Found(NamedTuple):
    calls: Sequence[Call] = ()  # several fit equally well
    for_others: bool = False


class _Form(NamedTuple):
    """A flight number that an aircraft answers to, and the names that may come before it."""

    flight: str
    names: list[str]


def _said(tokens: Sequence[Token]) -> str:
    return "".join(token.word for token in tokens if token.key != ",").lower()


def _names_before(tokens: Sequence[Token], at: int) -> Iterator[tuple[int, str]]:
    """Each stretch before a flight number that could be the airline's name, with where it starts, longest first."""
    while at and (tokens[at - 1].key in FILLERS or tokens[at - 1].key == ","):
        at -= 1
    for start in range(max(at - 6, 0), at):
        if tokens[start].word and tokens[start].key != "," and (at - start <= 4 or not tokens[start].word.isascii()):
            yield start, _said(tokens[start:at])


def _plain_number(tokens: Sequence[Token], at: int) -> tuple[str, int]:
    """The flight number that starts here, read with no traffic list to go by, and its end."""
    run = at
    while run < len(tokens) and tokens[run].exact and not tokens[run].is_letter and tokens[run].key != ".":
        if run > at and tokens[run].form == Form.TYPED and tokens[run - 1].form == Form.JOINED and run - at > 2:
            break  # numerals end at a space, but for pairs such as "37 29"
        run += 1
    if run - at > 4 and run < len(tokens) and tokens[run].key == "knots":
        run -= 3
    for end in range(run, at, -1):
        digits = digits_of([token.key for token in tokens[at:end]], "en") or ""
        if 0 < len(digits) <= 4 and (end == len(tokens) or tokens[end].word):
            break
    else:
        return "", at
    typed = tokens[at].form in (Form.TYPED, Form.JOINED)
    for token in tokens[end : end + 2]:
        if not token.is_letter or token.form != (Form.JOINED if typed else Form.WORD) or not tokens[at].word.isascii():
            break
        digits, end = digits + token.key, end + 1
    if (
        typed
        and end < len(tokens)
        and re.fullmatch("[a-z]{2}", tokens[end].word)
        and tokens[end].start == tokens[end - 1].start + 1
    ):
        digits, end = digits + tokens[end].word.upper(), end + 1
    return digits, end


class AddresseeFinder:
    def __init__(self, airlines: Airlines) -> None:
        self.airlines = airlines

    def find(self, tokens: Sequence[Token], traffic: Sequence[Aircraft] | None, language: Language) -> Found:
        if _BROADCAST.search(_said(tokens[:16])):
            return Found(for_others=True)
        named = _first_meant(list(self._named(tokens, loosely=traffic is None)), tokens)
        if traffic is None:
            return Found(named[:1] or self._registration(tokens))
        calls = self._among(tokens, traffic, language, named)
        # A callsign that opens the transmission is its addressee, also when one of ours is mentioned later.
        if named and named[0].start <= 3 and (not calls or calls[0].start >= named[0].end):
            corrected = calls and (calls[0].start == named[0].end or _corrected(named[0], tokens))
            if not corrected:
                return Found(for_others=True)
        return Found(calls, for_others=bool(named) and not calls)

    def _airline(self, said: str, as_code: bool) -> Airline | None:
        return self.airlines.by_name.get(said) or (self.airlines.by_code.get(said.upper()) if as_code else None)

    def _airline_before(self, tokens: Sequence[Token], at: int) -> tuple[int, Airline] | None:
        for start, said in _names_before(tokens, at):
            written = "".join(token.word for token in tokens[start:at])
            if airline := self._airline(said, as_code=written.isupper() or tokens[at].form == Form.JOINED):
                return start, airline
        return None

    def _named(self, tokens: Sequence[Token], loosely: bool) -> Iterator[Call]:
        """Each airline of the table that stands before a number."""
        past = 0
        for at, token in enumerate(tokens):
            if at < max(past, 1) or not token.word or not (token.symbol or "").isdigit():
                continue
            found = self._airline_before(tokens, at)
            if found is None and loosely and at <= 4 and token.is_digit and not tokens[at - 1].is_digit:
                found = self._unlisted_airline(tokens, at)
            if found and found[0] >= past:
                # Chinese digits that an input method got wrong still count inside a flight number.
                rest = [
                    t._replace(key=t.symbol, form=Form.WORD)
                    if t.symbol and t.symbol.isdigit() and not t.word.isascii()
                    else t
                    for t in tokens
                ]
                flight, end = _plain_number(rest, at)
                station = (end < len(tokens) and tokens[end].key == ".") or _said(tokens[: found[0]]).endswith(
                    ("联系", "contact")
                )
                if flight and not station and (len(flight) > 2 or token.word.isascii()):
                    past = end
                    yield Call(Aircraft(callsign=found[1].icao + flight), found[0], end)

    def _unlisted_airline(self, tokens: Sequence[Token], at: int) -> tuple[int, Airline] | None:
        """A misspelt name, or an ICAO code that the table lacks."""
        said = _said(tokens[:at])
        if _BEFORE_VALUES.search(said) and said.isascii():
            return None
        if at == 1 and re.fullmatch("[A-Z]{3}", tokens[0].word):
            return 0, Airline(tokens[0].word)
        score, name = max(
            (likeness(said, name), name) for name in self.airlines.by_name if name.isascii() == said.isascii()
        )
        return (0, self.airlines.by_name[name]) if score >= (0.85 if said.isascii() else 1) else None

    def _registration(self, tokens: Sequence[Token]) -> list[Call]:
        end = next((at for at, token in enumerate(tokens) if not (token.exact and token.key != ".")), len(tokens))
        code = re.sub("ty(?=[1-9])", "", "".join(token.key for token in tokens[:end])).replace("ty", "0")
        if not re.fullmatch(r"N[1-9]\d{0,4}[A-Z]{0,2}|B\d\w{3}|[A-Z]{5}", code):
            typed = (
                re.fullmatch(r"[A-Z]{5}", "".join(token.word for token in tokens[: end + 1])) if 0 < end < 3 else None
            )
            code, end = (typed[0], end + 1) if typed else ("", 0)
        return [Call(Aircraft(callsign=code), 0, end)] if len(code) > 2 else []

    def _among(
        self, tokens: Sequence[Token], traffic: Sequence[Aircraft], language: Language, named: list[Call]
    ) -> list[Call]:
        if named and named[0].start == 0 and not any(token.exact for token in tokens[named[0].end : named[0].end + 1]):
            plain = [aircraft for aircraft in traffic if aircraft.callsign == named[0].aircraft.callsign]
            if plain and not _corrected(named[0], tokens):
                return [named[0]._replace(aircraft=plain[0])]
        calls = [
            call
            for aircraft, callsign in self._shortlist(tokens, traffic)
            for call in self._calls_to(aircraft, callsign, tokens, language)
        ]
        # Of the readings of one stretch the best stands; of several stretches, the first that is not corrected.
        calls.sort(key=lambda call: -call.score)
        standing: list[Call] = []
        for call in calls:
            if not any(call.start < other.end and other.start < call.end for other in standing):
                standing.append(call)
        good = [call for call in standing if call.score >= standing[0].score - 2.5]
        for first in _first_meant(sorted(good, key=lambda call: call.start), tokens)[:1]:
            rivals = (call for call in calls if call.start < first.end and first.start < call.end)
            return list(
                {
                    call.aircraft.callsign: call for call in reversed(list(rivals)) if call.score >= first.score - _TIE
                }.values()
            )
        return []

    def _shortlist(self, tokens: Sequence[Token], traffic: Sequence[Aircraft]) -> list[tuple[Aircraft, Callsign]]:
        known = [(aircraft, self.airlines.callsign(aircraft.callsign, aircraft.telephony)) for aircraft in traffic]
        if len(known) <= 2 * _SHORTLIST:
            return known
        flights = [callsign.flight for _, callsign in known]
        line = "".join(str(token.symbol) if token.symbol in _IN_FLIGHTS else " " for token in tokens)
        line = re.sub("ty(?=[1-9])", "", line).replace("ty", "0")
        runs = [run[:6] for run in line.split()[:6]] + [
            token.word.upper() for token in tokens[:3] if len(token.word) == 5
        ]
        near = {
            at
            for run in runs
            for _, _, at in process.extract(run, flights, scorer=fuzz.ratio, limit=_SHORTLIST, score_cutoff=60)
        }
        near |= {at for at, flight in enumerate(flights) if any(run.startswith(flight) for run in runs)}
        return [known[at] for at in sorted(near)]

    def _calls_to(
        self, aircraft: Aircraft, callsign: Callsign, tokens: Sequence[Token], language: Language
    ) -> Iterator[Call]:
        if callsign.registration:
            for at in range(len(tokens)):  # typed whole, as OKALZ or D-EABC
                for end in range(at + 1, min(at + 4, len(tokens) + 1)):
                    if _said(tokens[at:end]).upper() == callsign.flight:
                        yield Call(aircraft, at, end, 9.0)
        for form in _forms(callsign):
            flight = form.flight
            for at, token in enumerate(tokens):
                near = {other.symbol for other in tokens[at : at + len(flight) + 3]}
                if (
                    token.symbol in _IN_FLIGHTS
                    and token.word
                    and 2 * len(near & set(flight)) >= len(set(flight) - {"0"})
                ):
                    call = self._call_at(aircraft, form, tokens, at, language == "zh")
                    if call and call.score >= _ENOUGH:
                        yield call

    def _call_at(self, aircraft: Aircraft, form: _Form, tokens: Sequence[Token], at: int, chinese: bool) -> Call | None:
        """The call whose flight number starts at this token, if the tokens can be read so."""
        start, alike = _name_before(tokens, at, form.names)
        lead = _said(tokens[:at])
        early = sum(bool(token.word) for token in tokens[:at]) <= 4
        opens = early and (alike > 0.7 or not _BEFORE_VALUES.search(lead))
        named = alike >= (0.45 if opens and not chinese else 0.8)
        other = self._airline_before(tokens, at) if alike < 0.9 else None
        if other and other[1].icao.lower() not in form.names:
            return None
        stands_alone = (chinese and tokens[at - 1].key == ",") or _CORRECTION.search(_said(tokens[:at][-2:]))
        if not (named or opens or stands_alone):
            return None

        number = fit(tokens, at, form.flight)
        after = tokens[number.end] if number.end < len(tokens) else None
        if number.end == at or (after and (after.key == "." or after.form == Form.JOINED)):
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
        if opens and not chinese and not _DIALOGUE.search(lead):
            start = 0  # what a recogniser made of the name could be taken for an instruction
        elif not named:
            start = at
        sure = (
            not (alike == 1 and _is_another_flight(tokens, at, number, form.flight))
            and number.changed <= len(form.flight) // 3
        )
        return Call(aircraft, start, number.end, score, sure, named)


def _name_before(tokens: Sequence[Token], at: int, names: Sequence[str]) -> tuple[int, float]:
    """Where the words most like one of the names start, and how alike they are. Only the name itself is 1."""
    stretches = (
        (start, 1.0 if said == name else 0.95 * likeness(said, name))
        for start, said in _names_before(tokens, at)
        for name in names
        if name.isascii() == said.isascii()
    )
    return max(stretches, key=lambda stretch: stretch[1], default=(at, 0.0))


def _is_another_flight(tokens: Sequence[Token], at: int, number: Fit, flight: str) -> bool:
    """Clear digits that make a good flight number, and differ from ours by more than their grouping."""
    digits, end = _plain_number(tokens, at)
    after = tokens[end] if end < len(tokens) else None
    if not digits or end < number.end or (after and (after.is_digit or after.key in _UNITS)):
        return False
    runs_on = any(token.is_digit for token in tokens[number.end : end]) and tokens[end - 1].key != "thousand"
    # A recogniser that writes "sixty four" often adds a digit too. It is another flight if one of ours is missing.
    in_groups = any(not token.word for token in tokens[at:end])
    return (bool(number.changed) or runs_on) and not (
        in_groups and len(flight) > 2 and LCSseq.similarity(digits, flight) == len(flight)
    )


def _forms(callsign: Callsign) -> list[_Form]:
    names, flight = [name_key(name) for name in (*callsign.names, *callsign.codes) if name], callsign.flight
    if not callsign.registration:
        return [_Form(flight, names)]
    if re.match(r"[NB]\d", flight):
        names += [flight[0].lower(), ALPHABET[flight[0]]]
        return [_Form(short, names) for short in dict.fromkeys([flight[1:], flight[1:][-3:]])]
    return [_Form(short, names) for short in (flight, flight[:1] + flight[-2:]) if short]


def _corrected(call: Call, tokens: Sequence[Token]) -> bool:
    return bool(_CORRECTION.search(_said(tokens[call.end : call.end + 4])))


def _first_meant(calls: list[Call], tokens: Sequence[Token]) -> list[Call]:
    """Without those at the start that the controller took back, by a correction or by saying another at once."""
    while len(calls) > 1:
        between = tokens[calls[0].end : calls[1].start]
        if len(between) > 6 or not (
            _CORRECTION.search(_said(between)) or all(token.key in FILLERS or token.key == "," for token in between)
        ):
            break
        calls = calls[1:]
    return calls
