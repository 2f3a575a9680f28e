"""Turns checked items into commands, settling their fixes and runways against those that the aircraft has."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agent.phraseology.grammar import Item, Reading, assemble, fields_of
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form, Token
from agent.phraseology.words import Language
from agent.readback.fixes import Fix, find_fix
from bridge.aviation.commands import Command, Condition
from bridge.traffic import Aircraft

_APPROACHES = ("approach", "expect_approach")
_AROUND_A_TURN = (["left", "degrees"], ["right", "degrees"], ["转", "度"])


def _runway_key(runway: object) -> str:
    return re.sub(r"^(RWY?)?0*", "", str(runway).upper().replace(" ", ""))


def _names_a_fix(item: Item) -> bool:
    return bool(item.tokens and item.phrase.slot and item.phrase.slot.is_fix)


class Context:
    """One transmission to one aircraft."""

    def __init__(
        self, aircraft: Aircraft, tokens: Sequence[Token], items: Sequence[Item], language: Language, typed: bool
    ) -> None:
        self.aircraft, self.tokens, self.items, self.language = aircraft, tokens, items, language
        self.runways = {_runway_key(runway) for runway in aircraft.runways or ()}
        self.unknown_fixes: list[str] = []
        named = [token for item in items if _names_a_fix(item) for token in item.tokens]
        self.heard = language == "en" and not typed and not all(token.exact or token.word.isupper() for token in named)

    def reading(self) -> Reading:
        read, doubts = assemble([self._fitted(item) for item in self.items], self.language)
        commands = []
        for command in read:
            if settled := self._with_runway(self._with_fixes(command)):
                commands.append(settled)
            else:
                doubts.append(command.action)
        return Reading(commands, doubts)

    def _said(self, item: Item) -> str:
        assert item.phrase.slot
        return str((fields_of(item, self.language) or {}).get(item.phrase.slot.field, ""))

    def _neighbours(self, item: Item) -> Iterator[Item]:
        """The item with its value starting or ending a token or two away, on tokens that no other item has."""
        taken = {token for other in self.items if other is not item for token in other.tokens}
        first, last = self.tokens.index(item.tokens[0]), self.tokens.index(item.tokens[-1])
        for start in range(max(first - 1, 0), last + 1):
            for end in range(max(start, first), min(last + 3, len(self.tokens))):
                if taken.isdisjoint(tokens := self.tokens[start : end + 1]):
                    yield item._replace(tokens=tokens)

    def _fitted(self, item: Item) -> Item:
        """Where a value is not one that the aircraft has, its edges may be a token out."""
        if item.phrase.key == "speed" and self.language == "en" and item.tokens:
            # A recogniser hears "zero" as two or three far more often than a controller assigns 182 knots.
            odd = int((fields_of(item, "en") or {}).get("value", 0)) % 5
            return item._replace(doubtful=True) if odd and item.tokens[-1].word.isalpha() else item
        if item.phrase.key == "when_other" and item.tokens and item.tokens[-1].key in ("以", "之"):  # half of 以后
            return item._replace(tokens=[*item.tokens, *self.tokens[self.tokens.index(item.tokens[-1]) + 1 :][:1]])
        if item.phrase.action == "heading" and self._is_a_turn(item):
            return item._replace(phrase=PHRASES[f"{item.phrase.fixed['direction']}_turn"])
        if item.phrase.action in _APPROACHES and self._lost_its_runway():
            return item._replace(doubtful=True)
        if _names_a_fix(item) and (self.aircraft.fixes or self.aircraft.fix_names):
            if not find_fix(self._said(item), self.aircraft, self.heard):
                longer = (other for other in self._neighbours(item) if other.tokens[0] == item.tokens[0])
                fixes = [(find_fix(self._said(other), self.aircraft, heard=False), other) for other in longer]
                return next((other for fix, other in fixes if fix and len(other.tokens) > len(item.tokens)), item)
        elif item.tokens and (item.phrase.on_a_runway or item.phrase.key == "runway") and self.runways:
            spoken = self.language == "en" and all(token.form not in (Form.TYPED, Form.JOINED) for token in item.tokens)
            if spoken and _runway_key(self._said(item)) not in self.runways:
                # A possible runway may gain a word that sounds like its digit or side, but never loses one.
                kept = set(item.tokens) if self._said(item) else set()
                whole = (other for other in self._neighbours(item) if kept <= set(other.tokens))
                fits = {_runway_key(self._said(other)): other for other in whole}
                if len(found := self.runways & set(fits)) == 1:
                    return fits[found.pop()]
        return item

    def _is_a_turn(self, item: Item) -> bool:
        """In "turn right 180 degrees" only the missing word "heading" tells a turn from a heading."""
        if not item.tokens or "direction" not in item.phrase.fixed or item.tokens[0].key != "1":
            return False
        first, last = self.tokens.index(item.tokens[0]), self.tokens.index(item.tokens[-1])
        around = [token.key for token in (*self.tokens[max(first - 1, 0) : first], *self.tokens[last + 1 : last + 2])]
        return around in _AROUND_A_TURN and int(self._said(item) or 360) <= 180

    def _lost_its_runway(self) -> bool:
        """It says "ILS runway", and no runway was made out."""
        if any(item.tokens and (item.phrase.on_a_runway or item.phrase.key == "runway") for item in self.items):
            return False
        keys = [token.key for token in self.tokens]
        return (
            any(pair in (("ils", "runway"), ("approach", "runway")) for pair in pairwise(keys)) and "sight" not in keys
        )

    def _fix(self, said: object, needed: bool) -> Fix | None:
        fix = find_fix(str(said), self.aircraft, self.heard)
        if fix is None and needed:
            self.unknown_fixes.append(str(said))
        return fix

    def _condition(self, condition: Condition | None, needed: bool) -> Condition | None:
        if condition is None or condition.event != "fix":
            return condition
        if fix := self._fix(condition.value, needed):
            return condition.changed(value=fix.ident, name=fix.name)
        return condition if needed else Condition(event="other", value=condition.value)

    def _with_fixes(self, command: Command) -> Command:
        update: dict[str, object] = {
            "when": self._condition(command.when, needed=True),
            "until": self._condition(command.until, needed=False),
        }
        if command.traits.value == "fix" and (fix := self._fix(command.value, needed=True)):
            update |= {"value": fix.ident, "name": fix.name}
        elif isinstance(command.value, list) and command.traits.value == "fixes":
            update["value"] = [fix.ident if (fix := self._fix(said, needed=True)) else said for said in command.value]
        elif command.fix and (
            fix := self._fix(command.fix, needed=command.traits.role == "clearance" and command.action != "level")
        ):
            update |= {"fix": fix.ident, "name": fix.name}
        return command.changed(**update) if any(update.values()) else command

    def _with_runway(self, command: Command) -> Command | None:
        """None for a runway that the aircraft does not have. A side that was not said is the only one there is."""
        if not self.runways or command.traits.value != "runway" or not command.value:
            return command
        if (said := _runway_key(command.value)) in self.runways:
            return command
        sides = [side for side in "LCR" if said + side in self.runways]
        return command.changed(value=f"{command.value}{sides[0]}") if len(sides) == 1 else None
