"""Turns checked items into commands, settling their fixes and runways against those that the aircraft has."""

import re
from collections.abc import Iterator, Sequence

from agent.phraseology.grammar import Item, Reading, assemble, fields_of
from agent.phraseology.tokens import Form, Token
from agent.phraseology.words import Language
from agent.readback.fixes import Fix, find_fix
from agent.readback.heard import Transmission
from agent.readback.rereading import Rereading, names_a_runway
from bridge.aviation.commands import Command, Condition
from bridge.messages import TextSource
from bridge.traffic import Aircraft


def _runway_key(runway: object) -> str:
    return re.sub(r"^(RWY?)?0*", "", str(runway).upper().replace(" ", ""))


def _names_a_fix(item: Item) -> bool:
    return bool(item.tokens and item.phrase.slot and item.phrase.slot.is_fix)


class Context:
    """One transmission to one aircraft."""

    def __init__(
        self,
        transmission: Transmission,
        aircraft: Aircraft,
        tokens: Sequence[Token],
        items: Sequence[Item],
        language: Language,
    ) -> None:
        self._rereading = Rereading(transmission, aircraft, tokens, items, language)
        self.aircraft, self.tokens, self.items, self.language = aircraft, tokens, items, language
        self.runways = {_runway_key(runway) for runway in aircraft.runways or ()}
        self.unknown_fixes: list[str] = []
        named = [token for item in items if _names_a_fix(item) for token in item.tokens]
        spelled = all(token.exact or token.word.isupper() for token in named)
        self._source: TextSource = "typed" if spelled or language != "en" else transmission.source or "recognised"

    def reading(self) -> Reading:
        read, doubts = assemble([self._fitted(self._rereading.of(item)) for item in self.items], self.language)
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
        taken = {token for other in self.items for token in other.tokens} - set(item.tokens)
        value = item.places(self.tokens)
        for start in range(max(value.start - 1, 0), value.stop):
            for end in range(max(start, value.start), min(value.stop + 2, len(self.tokens))):
                if taken.isdisjoint(tokens := self.tokens[start : end + 1]):
                    yield item._replace(tokens=tokens)

    def _longer(self, item: Item) -> Iterator[Item]:
        return (other for other in self._neighbours(item) if set(item.tokens) < set(other.tokens))

    def _fitted(self, item: Item) -> Item:
        """Where a value is not one that the aircraft has, its edges may be a token out."""
        if _names_a_fix(item) and (self.aircraft.fixes or self.aircraft.fix_names):
            return self._fitted_fix(item)
        if names_a_runway(item) and all(token.form not in (Form.TYPED, Form.JOINED) for token in item.tokens):
            if not self.runways:
                return item._replace(doubtful=True) if self._lost_a_digit(item) else item
            return self._fitted_runway(item) if self.language == "en" else item
        return item

    def _fitted_fix(self, item: Item) -> Item:
        if find_fix(self._said(item), self.aircraft, self._source):
            return item
        longer = (other for other in self._longer(item) if other.tokens[0] == item.tokens[0])
        return next((other for other in longer if find_fix(self._said(other), self.aircraft, "typed")), item)

    def _fitted_runway(self, item: Item) -> Item:
        """A possible runway may gain a word that sounds like its digit or side, but never loses one."""
        if _runway_key(said := self._said(item)) in self.runways:
            return item
        fits = {_runway_key(self._said(other)): other for other in (self._longer if said else self._neighbours)(item)}
        return fits[found.pop()] if len(found := self.runways & set(fits)) == 1 else item

    def _lost_a_digit(self, item: Item) -> bool:
        """One digit is proper in American English, but not in Chinese, nor where a word only sounds like it."""
        digits = [token for token in item.tokens if token.symbol not in ("L", "C", "R")]
        return len(digits) == 1 and (self.language == "zh" or not digits[0].exact)

    def _fix(self, said: object, needed: bool) -> Fix | None:
        fix = find_fix(str(said), self.aircraft, self._source)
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
        elif command.fix:
            needed = command.traits.role == "clearance" and command.action != "level"
            if fix := self._fix(command.fix, needed):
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
