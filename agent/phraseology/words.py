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
        return Words(*(" ".join(template.replace("{}", form).split()) for form in self))


def join(parts: Iterable[Words], language: Language) -> Words:
    """The parts as one transmission, with commas between them."""
    comma = "，" if language == "zh" else ", "
    said = [part for part in parts if part.text]
    return Words(comma.join(part.text for part in said), comma.join(part.spoken for part in said))
