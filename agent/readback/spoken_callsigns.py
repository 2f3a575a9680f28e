"""Reads the words of a callsign with the airline table alone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.phraseology.callsigns import Airline, Airlines
from agent.phraseology.numbers import digits_of
from agent.phraseology.sounds import most_like
from agent.phraseology.tokens import Form, Token
from agent.readback.flight_number import PADDING

WAKE = ("heavy", "super", "重型")
# Between two callsigns, it puts the second in the place of the first.
CORRECTION = re.compile(r"(?:correction|disregard|sorry|i ?mean|更正|纠正|不对|不是|说错了?|作废)+", re.IGNORECASE)
_MISSPELT = 0.85


class Listed(NamedTuple):
    """A callsign whose airline is in the table."""

    icao: str
    places: range


def run_together(tokens: Sequence[Token]) -> str:
    return "".join([token.word for token in tokens if token.key != ","]).lower()


def wake_length(tokens: Sequence[Token], at: int) -> int:
    """How many tokens a wake category takes that starts here; 0 with none."""
    return next((size for size in (1, 2) if run_together(tokens[at : at + size]) in WAKE), 0)


def as_characters(symbols: Sequence[str]) -> str:
    """Digits and letters as they are written, where "sixty" is 60 and "sixty two" 62."""
    run = "".join(symbols)
    return re.sub("ty(?=[1-9])", "", run).replace("ty", "0") if "ty" in run else run


def where_numbers_begin(tokens: Sequence[Token], start: int = 0, stop: int | None = None) -> list[int]:
    return [at for at in range(len(tokens))[start:stop] if tokens[at].is_digit and not (at and tokens[at - 1].is_digit)]


def names_before(tokens: Sequence[Token], at: int) -> Iterator[tuple[int, str]]:
    """Each stretch before a flight number that could be the airline's name, with where it starts, longest first."""
    while at and (tokens[at - 1].key in PADDING or tokens[at - 1].key == ","):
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


def listed_callsign(tokens: Sequence[Token], at: int, airlines: Airlines) -> Listed | None:
    """The one whose flight number starts here."""
    if not (named := airline_before(tokens, at, airlines)):
        return None
    flight, end = plain_number(tokens, at)
    return Listed(named[1].icao + flight, range(named[0], end)) if flight else None


def _unlisted_airline(tokens: Sequence[Token], at: int, airlines: Airlines) -> str | None:
    """The ICAO code for a misspelt name, or one that the table lacks."""
    said = run_together(tokens[:at])
    if at == 1 and re.fullmatch("[A-Z]{3}", tokens[0].word):
        return tokens[0].word
    name = most_like(said, airlines.names[said.isascii()], _MISSPELT if said.isascii() else 1)
    return airlines.by_name[name].icao if name is not None else None


def _registration(tokens: Sequence[Token]) -> str | None:
    """Spelled out or typed, perhaps after the aircraft's make."""
    spelled = as_characters([token.key for token in tokens if token.exact])
    typed = "".join(token.word for token in tokens if token.key != ",")
    whole = (code for code in (typed, spelled) if re.fullmatch(r"N[1-9]\d{0,4}[A-Z]{0,2}|B\d\w{3}|[A-Z]{5}", code))
    return next((code for code in whole if len(code) > 2), None)


def read_callsign(tokens: Sequence[Token], airlines: Airlines, loosely: bool) -> str | None:
    """In its ICAO form. `loosely` also takes a registration, or a name that the table does not have."""
    numbers = [at for at, token in enumerate(tokens) if at and token.word and (token.symbol or "").isdigit()]
    for at in numbers:
        if listed := listed_callsign(tokens, at, airlines):
            return listed.icao
    if not loosely:
        return None
    if (registration := _registration(tokens)) or not numbers:
        return registration
    airline = _unlisted_airline(tokens, numbers[0], airlines)
    return airline and airline + plain_number(tokens, numbers[0])[0]


def words_after_callsign(said: Sequence[Token]) -> Sequence[Token]:
    """What the network took in with a callsign, after its last digit or letter and its wake category."""
    rest = said[max((at + 1 for at, token in enumerate(said) if token.symbol), default=len(said)) :]
    return () if "".join(token.key for token in rest).strip(",") in ("", *WAKE) else rest
