"""Settles the fixes and runways in commands against those that the aircraft has."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.phraseology.beacons import BEACONS
from agent.phraseology.callsigns import name_key
from agent.phraseology.grammar import ON_A_RUNWAY, Item, Reading
from agent.phraseology.sounds import likeness
from agent.phraseology.tokens import Form, Token, normalise
from agent.phraseology.words import Language
from bridge.commands import Command, Condition
from bridge.traffic import Aircraft

# A recogniser spells a name any way it likes. One that was typed, or spelled out, must be nearly exact.
_HEARD_ALIKE, _TYPED_ALIKE, _MARGIN = 0.45, 0.9, 0.06


class Fix(NamedTuple):
    ident: str
    name: str | None = None


def _fixes(aircraft: Aircraft) -> Iterator[tuple[str, Fix]]:
    """Each way to say one of the aircraft's fixes."""
    names = aircraft.fix_names or {}
    yield from ((ident, Fix(ident)) for ident in [*(aircraft.fixes or []), *names.values()])
    yield from ((normalise(name), Fix(ident, name)) for name, ident in names.items())
    listed = aircraft.fixes
    yield from (
        (name, Fix(ident, name)) for name, ident in BEACONS.items() if not (listed or names) or ident in (listed or [])
    )


def mark_fixes(tokens: list[Token], aircraft: Aircraft | None) -> list[Token]:
    """Tells the network which words are, to the letter, one of the aircraft's fixes."""
    if aircraft is None or not (aircraft.fixes or aircraft.fix_names):
        return tokens
    names = {name.lower() for name in [*(aircraft.fixes or []), *(aircraft.fix_names or {})]}
    return [
        token._replace(form=Form.FIX)
        if token.word.lower() in names
        and not token.exact
        and (token.form != Form.WORD or token.word.isupper() or token.key.startswith("<"))
        else token
        for token in tokens
    ]


def find_fix(said: str, aircraft: Aircraft, heard: bool) -> Fix | None:
    """None when the aircraft has fixes and this is none of them."""
    fixes = list(_fixes(aircraft))
    if exact := next(
        (fix for name, fix in fixes if name.upper() == said or (not name.isalnum() and name_key(name) == said.lower())),
        None,
    ):
        return exact
    if not (aircraft.fixes or aircraft.fix_names):
        return next(
            (fix for name, fix in fixes if not said.isascii() and likeness(said, name) >= _TYPED_ALIKE), Fix(said)
        )
    scores: dict[str, tuple[float, Fix]] = {}
    for name, fix in fixes:
        if name.isascii() == said.isascii() and re.sub(r"\D", "", name) == re.sub(r"\D", "", said):
            scores[fix.ident] = max(
                scores.get(fix.ident, (0, fix)), (likeness(said, name), fix), key=lambda entry: entry[0]
            )
    (best, fix), (second, _), *_ = [
        *sorted(scores.values(), key=lambda entry: -entry[0]),
        (0.0, Fix("")),
        (0.0, Fix("")),
    ]
    return fix if best >= (_HEARD_ALIKE if heard else _TYPED_ALIKE) and best - second >= _MARGIN else None


def _runway_key(runway: str) -> str:
    return re.sub(r"^(RWY?)?0*", "", runway.upper().replace(" ", ""))


def _find_runway(said: str, runways: Sequence[str]) -> str | None:
    """The runway as said, or the only one with that number where its side was not heard."""
    keys = {_runway_key(runway) for runway in runways}
    if _runway_key(said) in keys:
        return said
    sides = [key[-1] for key in keys if key[:-1] == _runway_key(said) and key[-1] in "LCR"]
    return said + sides[0] if len(sides) == 1 else None


class Context:
    """For one transmission to one aircraft."""

    def __init__(self, aircraft: Aircraft, items: Sequence[Item], language: Language) -> None:
        self.aircraft = aircraft
        self.unknown_fixes: list[str] = []
        named = [token for item in items if item.phrase.slot and item.phrase.slot.is_fix for token in item.tokens]
        self.heard = language == "en" and not all(token.exact or token.word.isupper() for token in named)

    def settle(self, reading: Reading) -> Reading:
        commands, doubts = [], list(reading.doubts)
        for command in reading.commands:
            if settled := self._runway(self._fixes(command)):
                commands.append(settled)
            else:
                doubts.append(command.action)
        return Reading(commands, doubts)

    def _fix(self, said: object, needed: bool) -> Fix | None:
        fix = find_fix(str(said), self.aircraft, self.heard)
        if fix is None and needed:
            self.unknown_fixes.append(str(said))
        return fix

    def _condition(self, condition: Condition | None, needed: bool) -> Condition | None:
        if condition is None or condition.event != "fix":
            return condition
        fix = self._fix(condition.value, needed)
        return (
            condition.model_copy(update={"value": fix.ident, "name": fix.name})
            if fix
            else condition
            if needed
            else None
        )

    def _fixes(self, command: Command) -> Command:
        update: dict[str, object] = {
            "when": self._condition(command.when, True),
            "until": self._condition(command.until, False),
        }
        if command.action in ("direct", "hold") and (fix := self._fix(command.value, True)):
            update |= {"value": fix.ident, "name": fix.name}
        elif command.fix and (fix := self._fix(command.fix, command.action == "cross")):
            update |= {"fix": fix.ident, "name": fix.name}
        return command.model_copy(update=update)

    def _runway(self, command: Command) -> Command | None:
        if command.action not in ON_A_RUNWAY or not command.value or not self.aircraft.runways:
            return command
        runway = _find_runway(str(command.value), self.aircraft.runways)
        return command.model_copy(update={"value": runway}) if runway else None
