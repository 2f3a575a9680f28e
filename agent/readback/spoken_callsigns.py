"""Reads the words of a callsign with the airline table alone."""

import re
from collections.abc import Iterator, Sequence

from agent.phraseology.callsigns import Airline, Airlines
from agent.phraseology.numbers import digits_of
from agent.phraseology.sounds import most_like
from agent.phraseology.tokens import Form, Token
from agent.readback.flight_number import PADDING

WAKE = ("heavy", "super", "重型")
_MISSPELT = 0.85


def run_together(tokens: Sequence[Token]) -> str:
    return "".join([token.word for token in tokens if token.key != ","]).lower()


def as_characters(symbols: Sequence[str]) -> str:
    """Digits and letters as they are written, where "sixty" is 60 and "sixty two" 62."""
    run = "".join(symbols)
    return re.sub("ty(?=[1-9])", "", run).replace("ty", "0") if "ty" in run else run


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


def _unlisted_airline(tokens: Sequence[Token], at: int, airlines: Airlines) -> tuple[int, Airline] | None:
    """A misspelt name, or an ICAO code that the table lacks."""
    said = run_together(tokens[:at])
    if at == 1 and re.fullmatch("[A-Z]{3}", tokens[0].word):
        return 0, Airline(tokens[0].word)
    name = most_like(said, airlines.names[said.isascii()], _MISSPELT if said.isascii() else 1)
    return (0, airlines.by_name[name]) if name is not None else None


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
        if (found := airline_before(tokens, at, airlines)) and (flight := plain_number(tokens, at)[0]):
            return found[1].icao + flight
    if not loosely:
        return None
    for at in numbers[:1]:
        if not _registration(tokens) and (found := _unlisted_airline(tokens, at, airlines)):
            return found[1].icao + plain_number(tokens, at)[0]
    return _registration(tokens)


def words_after_callsign(said: Sequence[Token]) -> Sequence[Token]:
    """What the network took in with a callsign, after its last digit or letter and its wake category."""
    rest = said[max((at + 1 for at, token in enumerate(said) if token.symbol), default=len(said)) :]
    return () if "".join(token.key for token in rest).strip(",") in ("", *WAKE) else rest
