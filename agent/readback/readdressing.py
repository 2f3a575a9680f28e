"""Takes the callsign off the head of a typed line, so that a click can give the line to another aircraft."""

import re
from collections.abc import Iterator, Sequence

from agent.phraseology.callsigns import Airlines, Callsign, name_key
from agent.phraseology.phrases import read
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import Form, Token, normalise, tokenize
from agent.readback.flight_number import fit
from agent.readback.matching import Matcher
from agent.readback.spoken_callsigns import (
    CORRECTION,
    listed_callsign,
    read_callsign,
    run_together,
    wake_length,
    where_numbers_begin,
)
from bridge.traffic import Aircraft

MAX_LINE = 400
_LONGEST = 16  # tokens in a callsign
_NAME = 6  # and in an airline's name
_MISSPELT = 0.6
# What shows that the words before it were spoken of, or were a value.
_NOT_ADDRESSED = re.compile(
    r" *(?:的|之?后|落地后|[米节度]|英尺|海里|公里|'s|(?:is|has|knots|kts?|degrees|feet|ft|miles|met(?:re|er)s)\b)",
    re.IGNORECASE,
)


class Readdressing:
    def __init__(self, airlines: Airlines, traffic: Sequence[Aircraft]) -> None:
        self._airlines, self._traffic = airlines, traffic

    def instruction(self, line: str, callsign: str) -> str | None:
        """The line as it may follow this callsign. None if that could leave it for another aircraft."""
        if len(line) > MAX_LINE:
            return None
        tokens, plain = tokenize(line), normalise(line)
        others = [one for one in self._traffic if one.callsign != callsign]
        if (opening := self._opening(tokens)) is None:
            return None if self._may_name(tokens, others) or self._names_a_flight(tokens) else line.lstrip()
        end, addressed = opening
        if end < len(tokens) and _NOT_ADDRESSED.match(plain, tokens[end].start - (tokens[end].word == "s")):
            return None
        if not (rest := _after_pauses(tokens[end:])):
            return ""
        if self._opening(rest) or self._may_name(rest, [one for one in others if one.callsign == addressed]):
            return None
        if CORRECTION.search(plain) and self._may_name(rest, others):
            return None
        # The user's own characters are kept, and normalising may have changed their number.
        return next(line[cut:] for cut in range(len(line)) if len(normalise(line[: cut + 1])) > rest[0].start)

    def _opening(self, tokens: Sequence[Token]) -> tuple[int, str] | None:
        """The end of the callsign that the tokens begin with, and whose it is."""
        ends = [
            (end, one.callsign)
            for one in self._possible(tokens, self._traffic)
            for end in self._ends(tokens, self._callsign(one))
        ]
        for at in where_numbers_begin(tokens, stop=_NAME + 1) if not ends else ():
            if (listed := listed_callsign(tokens, at, self._airlines)) and listed.places.start == 0:
                end = listed.places.stop
                whole = _is_boundary(tokens, end) and all(token.form != Form.TYPED for token in tokens[at + 1 : end])
                ends += [(end, listed.icao)] if whole and not _instructs(tokens[:end]) else []
        if not ends:
            return None
        end, callsign = max(ends)
        return end + wake_length(tokens, end), callsign

    def _callsign(self, aircraft: Aircraft) -> Callsign:
        return self._airlines.callsign(aircraft.callsign, aircraft.telephony)

    def _possible(self, tokens: Sequence[Token], aircraft: Sequence[Aircraft]) -> list[Aircraft]:
        """Those whose digits are all there, in a row. Zeros are said in too many ways to count."""
        digits = re.sub("[^1-9]", "", "".join(token.symbol or "" for token in tokens))
        return [one for one in aircraft if re.sub("[^1-9]", "", self._callsign(one).flight) in digits]

    def _ends(self, tokens: Sequence[Token], callsign: Callsign) -> Iterator[int]:
        """Its number must be exact, and have nothing before it but a name of its own."""
        flight, names = callsign.flight, [name_key(name) for name in callsign.names]
        if callsign.registration:
            whole = range(1, min(len(tokens), _LONGEST) + 1)
            short = {flight, flight[:1] + flight[-2:]}
            yield from (end for end in whole if _spelled(tokens[:end]) in short and _is_boundary(tokens, end))
            return
        for at in where_numbers_begin(tokens, stop=_NAME + 1):
            said, number = run_together(tokens[:at]), fit(tokens, at, flight)
            if number.slips or not _is_boundary(tokens, number.end):
                continue
            alike = (likeness(said, name) >= _MISSPELT for name in names if name.isascii() == said.isascii())
            exact = not said or said in names or said.upper() in callsign.codes
            if exact or (at <= 2 and said.isascii() and any(alike) and not _instructs(tokens[: number.end])):
                yield number.end

    def _names_a_flight(self, tokens: Sequence[Token]) -> bool:
        """One that is not here."""
        flight = read_callsign(tokens, self._airlines, loosely=False)
        return flight is not None and all(one.callsign != flight for one in self._traffic)

    def _may_name(self, tokens: Sequence[Token], aircraft: Sequence[Aircraft]) -> bool:
        """As the pilot might take them, or by a flight number that is not plainly an instruction's value."""
        if Matcher(tokens, self._airlines, literal=True).best(aircraft):
            return True
        said, callsigns = run_together(tokens), [*map(self._callsign, aircraft)]
        if any(each.flight[-4:].lower() in said for each in callsigns if each.registration):
            return True
        heads = {run_together(tokens[:end]) for end in range(1, _NAME)}
        if any(name_key(name) in heads for each in callsigns for name in each.names):
            return True
        flights = {self._callsign(one).flight for one in self._possible(tokens, aircraft)}
        for at in where_numbers_begin(tokens):
            clause = max((before + 1 for before in range(at) if tokens[before].key == ","), default=0)
            for number in (fit(tokens, at, flight) for flight in flights):
                if (
                    not number.slips
                    and _is_boundary(tokens, number.end)
                    and not _instructs(tokens[clause : number.end])
                ):
                    return True
        return False


def _is_boundary(tokens: Sequence[Token], end: int) -> bool:
    """No number or word runs on past it."""
    if end == len(tokens):
        return True
    after = tokens[end]
    return after.form != Form.JOINED and not (after.exact and after.form != Form.TYPED and not after.is_letter)


def _spelled(tokens: Sequence[Token]) -> str:
    return "".join(token.key if token.exact else token.word for token in tokens).upper()


def _after_pauses(tokens: Sequence[Token]) -> Sequence[Token]:
    return tokens[1:] if tokens and tokens[0].key == "," else tokens


def _instructs(tokens: Sequence[Token]) -> bool:
    """They end in a standard phrase with its value, such as "heading 270"."""
    if any(token.symbol == "FL" for token in tokens):
        return True
    commands = read("".join(token.word if token.form == Form.JOINED else f" {token.word}" for token in tokens))
    return bool(commands) and commands[-1].traits.value not in ("echo", "words", "none")
