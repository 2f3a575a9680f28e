"""A value with a digit beside it that is in no item. The network would choose which digit to leave out."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Token
from agent.readback.check import Placed
from agent.readback.clauses import Clause
from agent.readback.layout import Part
from bridge.messages import TextSource

_MAY_HIDE_A_DIGIT = (Part.INSTRUCTION, Part.DEBRIS, Part.COURTESY)
_LIKE_WORDS = ("two", "four")
_MEASURES = frozenset({"minute", "minutes", "mile", "miles", "dme", "oclock", "thousand", "hundred"})


def without_overlong_values(
    clauses: Sequence[Clause], placed: list[Placed], tokens: Sequence[Token], source: TextSource | None
) -> list[Placed]:
    """Each is a doubt instead, as "heading three four five seven" may be 345, 347 or 357."""
    used = {token for _, item in placed for token in item.tokens}
    places = (at for clause in clauses if clause.part in _MAY_HIDE_A_DIGIT for at in clause.places)
    if not (stray := {at for at in places if tokens[at].is_digit and tokens[at] not in used}):
        return placed
    digits = _StrayDigits(tokens, stray, source or "recognised")
    return [(at, item._replace(doubtful=True) if digits.spoil(item) else item) for at, item in placed]


@dataclass(frozen=True)
class _StrayDigits:
    tokens: Sequence[Token]
    places: set[int]
    source: TextSource

    def spoil(self, item: Item) -> bool:
        """Several stray words are a value said again, or another value. Only a lone one counts."""
        if not (item.tokens and item.phrase.traits and item.phrase.traits.read_back) or item.phrase.takes_name:
            return False
        value = item.places(self.tokens)
        start, end = value.start, value.stop
        if item.phrase.key == "frequency" and len(item.tokens) == 3 and end + 1 in self.places:
            return True  # its "point" was misheard
        while start - 1 in self.places and self.tokens[start].is_digit:
            start -= 1
        while end in self.places and self.tokens[end - 1].is_digit:
            end += 1
        extra = [at for at in range(start, end) if at in self.places]
        if any(not self.tokens[at].word and at - 1 not in extra for at in extra):  # half of "eleven"
            return True
        words = [at for at in extra if self.tokens[at].word]
        return len(words) == 1 and not self._explained(words[0], range(start, end))

    def _explained(self, at: int, value: range) -> bool:
        """As a stutter, a word that was taken for a number, or the beginning of what comes next."""
        word = self.tokens[at].word.lower()
        if any(beside in value and self.tokens[beside].word.lower() == word for beside in (at - 1, at + 1)):
            return True
        if value[0] < at and any(each.word for each in self.tokens[at + 1 : value.stop]):
            return False
        if self.source == "recognised":  # with nothing to steer it, "maintain" is "eighteen" and "knots" is "nine"
            return True
        steered = self.source == "steered"
        if at == value[0]:
            return steered and word == "two"
        if value.stop == len(self.tokens) or (after := self.tokens[value.stop]).key == ",":
            return False
        return after.key in _MEASURES or not after.word.isascii() or (steered and word in _LIKE_WORDS)
