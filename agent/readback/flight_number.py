"""How well a run of tokens fits a flight number, allowing for how a recogniser regroups spoken numbers."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent.phraseology.tokens import FILLERS, Form, Token

PADDING = FILLERS | {"的"}
_LONGEST = 10


class Fit(NamedTuple):
    score: float  # about one for each character that fits
    slips: int  # characters lost, added or regrouped
    changed: int  # characters lost, added or heard as others, as another flight's number would have them
    end: int


class _Step(NamedTuple):
    tokens: int
    characters: int
    score: float
    slips: int = 0
    changed: int = 0


def _steps(tokens: Sequence[Token], rest: str, first: bool) -> Iterator[_Step]:
    """Each way that the next tokens can stand for the next characters of the flight number."""
    if rest[0] != "0":
        yield _Step(0, 1, -0.8, 1, 1)
    else:  # a leading zero goes unsaid, and a recogniser hears "ninety" as "nine"
        yield _Step(0, 1, 0) if first else _Step(0, 1, -0.5, 1)
    if not tokens:
        return
    token, after = tokens[0], tokens[1] if len(tokens) > 1 else None
    if token.symbol == rest[0]:
        yield _Step(1, 1, 1.0) if token.exact else _Step(1, 1, 0.7)
    elif token.symbol in ("hundred", "thousand"):
        zeros = len(rest) - len(rest.lstrip("0"))
        yield _Step(1, zeros, 0.9 * zeros) if zeros else _Step(1, 0, -0.3, 1)
    elif token.key == "ty":
        joins = after is not None and after.is_digit and after.key != "0"
        yield _Step(1, 0, 0.0) if joins else _Step(1, 0, -0.2, 1)
        if rest[0] == "0":
            yield _Step(1, 1, 0.7 if joins else 1.0, joins)
    elif first:
        if token.key == "0":
            yield _Step(1, 0, 0.0)
        elif token.is_digit:
            yield _Step(1, 1, -0.9, 1, 1)
    elif token.key in PADDING or token.key == ",":
        yield _Step(1, 0, -0.05)
    elif token.is_digit or (token.is_letter and token.form == Form.WORD):  # clearly said, and not ours
        yield from (_Step(1, 0, -0.9, 1, 1), _Step(1, 1, -0.9, 1, 1))
    else:
        yield _Step(1, 0, -0.6, 1)
        yield _Step(1, 1, -0.45 if token.key != "D" else 0.5, 1)
    if token.symbol == rest[0] and not first and token.is_digit:  # a stutter
        yield _Step(1, 0, -0.9, 1)
    if after and token.is_digit:
        teen = token.key == "1" and after.form == Form.COUNTED and not after.word
        if teen and rest.startswith(after.key + "0"):  # fifteen for fifty
            yield _Step(2, 2, 1.2, 1)
        if teen and rest[0] == after.key:  # fifteen nine for fifty nine
            yield _Step(2, 1, 0.6, 1)
        if rest.startswith("1" + token.key):
            if after.key == "ty":  # fifty for fifteen
                yield _Step(2, 2, 1.2, 1)
            elif after.word.lower() == "ten":  # seven ten for seventeen
                yield _Step(3, 2, 1.5, 1)


def fit(tokens: Sequence[Token], start: int, flight: str) -> Fit:
    """The best fit of the whole flight number to the tokens from `start`."""

    @cache
    def best(at: int, done: int) -> Fit:
        if done == len(flight):
            return Fit(0.0, 0, 0, at)
        fits = []
        for step in _steps(tokens[at : min(at + 2, start + _LONGEST)], flight[done:], at == start):
            rest = best(at + step.tokens, done + step.characters)
            fits.append(Fit(rest.score + step.score, rest.slips + step.slips, rest.changed + step.changed, rest.end))
        return max(fits, key=lambda found: found.score)

    found = best(start, 0)
    end = found.end
    while end < len(tokens) and not tokens[end].word:  # never end inside "sixty" or "twelve"
        end += 1
    return found._replace(end=end, slips=found.slips + (end > found.end))
