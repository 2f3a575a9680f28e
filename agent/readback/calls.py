"""Callsigns in a transmission that can be read with the airline table alone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.phraseology.callsigns import Airline, Airlines
from agent.phraseology.numbers import digits_of
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import Form, Token
from agent.readback.flight_number import FILLERS
from bridge.traffic import Aircraft

CORRECTION = re.compile("correction|sorry|negative|imean|更正|不对|不是|错了|[啊哦]不")
# After these words a number is a value, never a flight number without its airline.
BEFORE_VALUES = re.compile(
    "heading|level|speed$|speedto|maintain|descend|climb|runway|squawk|qnh|altimeter|contact.|turn|left|right$|wind|reduce"
    "|[航高速跑海应联转上下保偏风]"
)


class CallsignSpan(NamedTuple):
    """A callsign in the transmission: its tokens, from `start` up to `end`, and who it names."""

    aircraft: Aircraft
    start: int
    end: int
    score: float = 0.0
    sure: bool = True  # otherwise it may as well be meant for an aircraft that is not here
    named: bool = True  # with its airline

    def overlaps(self, other: "CallsignSpan") -> bool:
        return self.start < other.end and other.start < self.end


def run_together(tokens: Sequence[Token]) -> str:
    return "".join(token.word for token in tokens if token.key != ",").lower()


def as_characters(symbols: Sequence[str]) -> str:
    """Digits and letters as they are written, where "sixty" is 60 and "sixty two" 62."""
    return re.sub("ty(?=[1-9])", "", "".join(symbols)).replace("ty", "0")


def names_before(tokens: Sequence[Token], at: int) -> Iterator[tuple[int, str]]:
    """Each stretch before a flight number that could be the airline's name, with where it starts, longest first."""
    while at and (tokens[at - 1].key in FILLERS or tokens[at - 1].key == ","):
        at -= 1
    for start in range(max(at - 6, 0), at):
        if tokens[start].word and tokens[start].key != "," and (at - start <= 4 or not tokens[start].word.isascii()):
            yield start, run_together(tokens[start:at])


def airline_before(tokens: Sequence[Token], at: int, airlines: Airlines) -> tuple[int, Airline] | None:
    for start, said in names_before(tokens, at):
        as_code = tokens[at].form == Form.JOINED or "".join(token.word for token in tokens[start:at]).isupper()
        if airline := airlines.by_name.get(said) or (airlines.by_code.get(said.upper()) if as_code else None):
            return start, airline
    return None


def _in_number(token: Token, typed: bool) -> bool:
    if token.exact:
        return not token.is_letter and token.key != "."
    # A Chinese digit that the input method got wrong.
    return not typed and not token.word.isascii() and (token.symbol or "").isdigit()


def plain_number(tokens: Sequence[Token], at: int) -> tuple[str, int]:
    """The flight number that starts here, read with no traffic list to go by, and its end."""
    typed, run = tokens[at].form in (Form.TYPED, Form.JOINED), at
    while run < len(tokens) and _in_number(tokens[run], typed):
        if typed and run - at > 2 and tokens[run].form != Form.JOINED:
            break  # numerals end at a space, but for pairs such as "37 29"
        run += 1
    if run - at > 4 and run < len(tokens) and tokens[run].key == "knots":
        run -= 3
    for end in range(min(run, at + 6), at, -1):
        number = digits_of([str(token.symbol) for token in tokens[at:end]], "en") or ""
        if 0 < len(number) <= 4 and (end == len(tokens) or tokens[end].word):
            break
    else:
        return "", at
    for token in tokens[end : end + 2] if tokens[at].word.isascii() else ():
        glued = token.start == tokens[end - 1].start + 1 and re.fullmatch("[A-Za-z]{1,2}", token.word)
        if not (glued if typed else token.is_letter and token.form == Form.WORD):
            break
        number, end = number + (token.word.upper() if typed else token.key), end + 1
    return number, end


def _unlisted_airline(tokens: Sequence[Token], at: int, airlines: Airlines) -> tuple[int, Airline] | None:
    """A misspelt name, or an ICAO code that the table lacks."""
    said = run_together(tokens[:at])
    if said.isascii() and BEFORE_VALUES.search(said):
        return None
    if at == 1 and re.fullmatch("[A-Z]{3}", tokens[0].word):
        return 0, Airline(tokens[0].word)
    score, name = max((likeness(said, name), name) for name in airlines.by_name if name.isascii() == said.isascii())
    return (0, airlines.by_name[name]) if score >= (0.85 if said.isascii() else 1) else None


def is_frequency(number: str, after: Sequence[Token]) -> bool:
    """After any other number, "decimal" is a recogniser's word for something else."""
    return bool(after and after[0].key == "." and (after[0].word == "." or re.search(r"1[123]\d$", number)))


def airline_calls(tokens: Sequence[Token], airlines: Airlines, loosely: bool) -> Iterator[CallsignSpan]:
    """Each airline that stands before a number. `loosely` also takes an opening name that the table does not have."""
    past = 1
    for at, token in enumerate(tokens):
        if at < past or not token.word or not (token.symbol or "").isdigit():
            continue
        found = airline_before(tokens, at, airlines)
        if found is None and loosely and at <= 4 and token.is_digit and not tokens[at - 1].is_digit:
            found = _unlisted_airline(tokens, at, airlines)
        if found is None or found[0] < past - 1:
            continue
        flight, end = plain_number(tokens, at)
        # 深圳 is an airline, and also a station with a frequency.
        station = is_frequency(flight, tokens[end:]) or run_together(tokens[: found[0]]).endswith(("联系", "contact"))
        if flight and not station and (len(flight) > 2 or token.word.isascii()):
            past = end + 1
            yield CallsignSpan(Aircraft(callsign=found[1].icao + flight), found[0], end)


def registration_call(tokens: Sequence[Token]) -> CallsignSpan | None:
    """A registration that opens the transmission, spelled out or typed."""
    end = next((at for at, token in enumerate(tokens) if not token.exact or token.key == "."), len(tokens))
    code = as_characters([token.key for token in tokens[:end]])
    if len(code) > 2 and re.fullmatch(r"N[1-9]\d{0,4}[A-Z]{0,2}|B\d\w{3}|[A-Z]{5}", code):
        return CallsignSpan(Aircraft(callsign=code), 0, end)
    code = "".join(token.word for token in tokens[: end + 1])  # such as D-EFGH
    return CallsignSpan(Aircraft(callsign=code), 0, end + 1) if 0 < end < 3 and re.fullmatch("[A-Z]{5}", code) else None


def is_corrected(call: CallsignSpan, tokens: Sequence[Token]) -> bool:
    return bool(CORRECTION.search(run_together(tokens[call.end : call.end + 4])))


def from_first_meant(calls: list[CallsignSpan], tokens: Sequence[Token]) -> list[CallsignSpan]:
    """Without those at the start that the controller took back, by a correction or by saying another at once."""
    while len(calls) > 1:
        between = tokens[calls[0].end : calls[1].start]
        at_once = all(token.key in FILLERS for token in between)
        if len(between) > 6 or not (at_once or CORRECTION.search(run_together(between))):
            break
        calls = calls[1:]
    return calls
