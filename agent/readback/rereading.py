"""Items that the words around them put in doubt, or show to be another phrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Token, is_clock_time
from agent.phraseology.words import Language
from agent.readback.approach_types import as_named
from agent.readback.heard import Transmission
from agent.readback.procedure_names import with_its_name
from agent.readback.spoken_callsigns import run_together
from bridge.aviation.separation import is_on_ground
from bridge.traffic import Aircraft

_AROUND_A_TURN = (["left", "degrees"], ["right", "degrees"], ["转", "度"])
_PRESENT_POSITION = ("presentposition", "currentposition", "现在位置", "当前位置")


def names_a_runway(item: Item) -> bool:
    return bool(item.tokens) and (item.phrase.on_a_runway or item.phrase.key == "runway")


@dataclass(frozen=True)
class Rereading:
    """One transmission to one aircraft."""

    transmission: Transmission
    aircraft: Aircraft
    tokens: Sequence[Token]
    items: Sequence[Item]
    language: Language

    def of(self, item: Item) -> Item:
        phrase = item.phrase
        if phrase.key == "speed" and self._is_an_odd_speed(item):
            return item._replace(doubtful=True)
        if phrase.action == "heading" and self._lost_a_doubled_digit(item):
            return item._replace(doubtful=True)
        if phrase.key == "contact" and self._may_name_the_caller(item):
            return item._replace(doubtful=True)
        if phrase.action in ("approach", "expect_approach"):
            return item._replace(doubtful=True) if self._lost_its_runway() else as_named(item, self.tokens)
        if phrase.action == "procedure":
            return with_its_name(item, self.transmission, self.language)
        if phrase.action == "heading" and self._is_a_turn(item):
            return item._replace(phrase=PHRASES[f"{phrase.fixed['direction']}_turn"])
        if phrase.key == "cross_level" and self._is_a_time(item):
            return item._replace(phrase=PHRASES["cross_time"])
        if phrase.key == "hold_position" and self._is_a_hold_in_the_air():
            return item._replace(phrase=PHRASES["hold_here"])
        if phrase.key == "when_other" and item.tokens and item.tokens[-1].key in ("以", "之"):  # half of 以后
            return item._replace(tokens=[*item.tokens, *self._after(item)])
        return item

    def _before(self, item: Item) -> Sequence[Token]:
        return self.tokens[: item.places(self.tokens).start][-1:]

    def _after(self, item: Item) -> Sequence[Token]:
        return self.tokens[item.places(self.tokens).stop :][:1]

    def _number(self, item: Item) -> int:
        return int((fields_of(item, self.language) or {}).get("value", 0))

    def _is_an_odd_speed(self, item: Item) -> bool:
        """A recogniser hears "zero" as two or three far more often than a controller assigns 182 knots."""
        spelled_out = self.language == "en" and bool(item.tokens) and item.tokens[-1].word.isalpha()
        return spelled_out and self._number(item) % 5 != 0

    def _lost_a_doubled_digit(self, item: Item) -> bool:
        """Most recognisers stutter, but a steered one counts the digits: "two two seven zero" may be 220 or 270."""
        if self.transmission.source != "steered" or not item.tokens:
            return False
        spanned = [self.tokens[at] for at in item.places(self.tokens)]
        doubled = any(each.exact and each.key == item.tokens[0].key for each in self._before(item))
        return doubled or any(each.is_digit and each not in item.tokens for each in spanned)

    def _may_name_the_caller(self, item: Item) -> bool:
        """It opens a clearance, with no frequency and no clear verb: "Vienna radar" is heard as "the niner radar"."""
        if self.language != "en" or self.transmission.source == "typed" or not item.tokens:
            return False
        opens = item is self.items[0] and any(each.phrase.key != "frequency" for each in self.items[1:2])
        before = [token.key for token in self.tokens[: item.places(self.tokens).start] if token.key != "the"]
        return opens and "contact" not in before and before[-1:] != ["call"]

    def _is_a_turn(self, item: Item) -> bool:
        """In "turn right 180 degrees" only the missing word "heading" tells a turn from a heading."""
        if not item.tokens or "direction" not in item.phrase.fixed or item.tokens[0].key != "1":
            return False
        around = [token.key for token in (*self._before(item), *self._after(item))]
        return around in _AROUND_A_TURN and 0 < self._number(item) <= 180

    def _is_a_time(self, item: Item) -> bool:
        """In "cross ODINA at 12:00" and "at 0900", only the colon or the first zero tells it from a level."""
        four_digits = len(item.tokens) == 4 and all(token.is_digit for token in item.tokens)
        return is_clock_time(item.tokens) or (four_digits and item.tokens[0].key == "0" and self.language == "en")

    def _lost_its_runway(self) -> bool:
        """It says "ILS runway", and no runway was made out."""
        if any(map(names_a_runway, self.items)):
            return False
        keys = [token.key for token in self.tokens]
        return "sight" not in keys and not {("ils", "runway"), ("approach", "runway")}.isdisjoint(pairwise(keys))

    def _is_a_hold_in_the_air(self) -> bool:
        """The words "hold present position" stop an aircraft on the ground, and make one that flies hold."""
        aircraft, said = self.aircraft, run_together(self.tokens)
        reported = aircraft.on_ground is not None or aircraft.groundspeed_kt is not None
        return reported and not is_on_ground(aircraft) and any(words in said for words in _PRESENT_POSITION)
