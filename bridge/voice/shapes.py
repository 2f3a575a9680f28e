"""How many digits a value has. It says nothing of which they are."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

LONGEST_RUN = 7  # a flight number, and a value straight after it
CHANNEL_DIGITS = 3  # on either side of a frequency's point
POINTS = ("point", "decimal")
_LIKE_DIGITS = ("to", "too", "for")


@dataclass(frozen=True)
class Shapes:
    digits: Collection[str]
    numbers: Collection[str]  # the digits, and words such as "hundred"
    lengths: Mapping[tuple[str, ...], range]  # how many digits follow these one or two words

    def miscounts(self, before: Sequence[str], word: str) -> bool:
        """Whether this word makes a code or the like too long, ends it too soon, or hides its first digit."""
        count = next((count for count, unit in enumerate(reversed(before)) if unit not in self.digits), len(before))
        opening = tuple(before[: len(before) - count])
        if not count:
            return word in _LIKE_DIGITS and opening[-1:] in self.lengths
        if word == "feet" and before[-1] != "zero":  # "thousand" is easily misheard
            return True
        if word in POINTS and count > CHANNEL_DIGITS:
            return True
        allowed = self._allowed_after(opening)
        return count == allowed[-1] if word in self.digits else count < allowed[0] and word not in self.numbers

    def _allowed_after(self, opening: tuple[str, ...]) -> range:
        if length := self.lengths.get(opening[-1:]) or self.lengths.get(opening[-2:]):
            return length
        if opening and opening[-1] in POINTS:
            return range(1, CHANNEL_DIGITS + 1)
        # A word in between is likely to be the first digit, misheard, unless all the digits follow it.
        length = self.lengths.get(opening[-2:-1])
        return range(length[-1] if length and opening[-1] not in self.numbers else 1, LONGEST_RUN + 1)
