"""A stretch of radio speech in its written and its spoken form."""

from collections.abc import Iterable
from typing import NamedTuple

from bridge.aviation.chart import Language as Language


class Words(NamedTuple):
    text: str
    spoken: str

    @classmethod
    def plain(cls, text: str) -> "Words":
        """Words with no number in them, which are spoken as written."""
        return cls(text, text)

    def within(self, template: str) -> "Words":
        """These words in place of the template's `{}`."""
        text, spoken = template.replace("{}", self.text), template.replace("{}", self.spoken)
        return Words(" ".join(text.split()), " ".join(spoken.split()))


def join(parts: Iterable[Words], language: Language) -> Words:
    """The parts as one transmission, with commas between them."""
    return together(parts, "，" if language == "zh" else ", ")


def together(parts: Iterable[Words], gap: str) -> Words:
    """The parts that are not empty, with this between them."""
    said = [part for part in parts if part.text]
    if len(said) == 1:
        return said[0]
    return Words(gap.join([part.text for part in said]), gap.join([part.spoken for part in said]))
