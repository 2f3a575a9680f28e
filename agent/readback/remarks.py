"""Instructions that are repeated in the controller's words, or in a centre's own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.phraseology.grammar import Item
from agent.phraseology.names import read_words
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language

NUMBER = re.compile(r"\d+(?:\.\d+)?")
# As the pilot says them. "You" after one of these words is "us".
_PERSONS = {
    "you": "we",
    "your": "our",
    "you're": "we're",
    "you'll": "we'll",
    "yours": "ours",
    "my": "your",
    "me": "you",
    "i": "you",
    "i'll": "you'll",
    "你": "我",
    "我": "你",
    "您": "我",
}
_BEFORE_US = frozenset({"to", "for", "of", "with", "behind", "from", "at", "below", "above", "give", "call", "tell"})


def as_the_pilot_says(tokens: Sequence[Token]) -> list[Token]:
    said = []
    for at, token in enumerate(tokens):
        word = token.word.lower()
        other = "us" if word == "you" and at and tokens[at - 1].key in _BEFORE_US else _PERSONS.get(word)
        said.append(token._replace(word=other, key=other, symbol=None) if other else token)
    return said


def remark_item(topic: Phrase, tokens: Sequence[Token], language: Language) -> Item:
    """A centre's own wording has `{}` for each number, and is used only if the clause has as many."""
    if topic.slot is None:
        wording, said = str(topic.fixed["value"]), (read_words(tokens, language) or {}).get("value", "")
        first, *rest = wording.split("{}")
        if len(numbers := NUMBER.findall(said)) == len(rest):
            filled = first + "".join(number + words for number, words in zip(numbers, rest, strict=True))
            return Item(replace(topic, fixed={"value": filled}))
        topic = PHRASES["remark"]
    return Item(topic, tokens)
