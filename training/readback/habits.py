"""What people write in a readback beside its standard phrases: "turning" for "turn", and "good day"."""

import re
from collections.abc import Collection, Sequence

from agent.phraseology.reader import items_in
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language

_COURTESY = re.compile(
    r"(?<!\S)(?:(?:have a )?(?:good|nice) (?:day|morning|afternoon|evening|night)|(?:good ?)?bye|hello|thanks|thank you"
    r"|[你您] 好|(?:早 上|上 午|下 午|晚 上) 好|再 见|谢 谢|晚 安)(?!\S)"
)
_VERBS = re.findall(
    r"\w+",
    """climb contact continue cross descend expect expedite extend fly follow hold increase intercept join maintain
    monitor orbit proceed reduce resume squawk taxi turn vacate""",
)
_IMPERATIVES = {verb.removesuffix("e") + "ing": verb for verb in _VERBS} | {"lining": "line", "stopping": "stop"}
_SPARE = frozenset({"altitude", "now"})


def without_courtesies(said: Sequence[Token]) -> list[Token]:
    line, left_out = " ".join(token.key for token in said), set[int]()
    for found in _COURTESY.finditer(line):
        left_out.update(range(line.count(" ", 0, found.start()), line.count(" ", 0, found.end()) + 1))
    return [token for at, token in enumerate(said) if at not in left_out]


def in_standard_words(clause: list[Token], language: Language, heard: Collection[str]) -> list[Token]:
    """The clause as an order, where that leaves nothing but standard phrases. Otherwise it stays as it was written.

    Any words pass for a name, so a phrase with one counts only if the model has `heard` its action in the instruction.
    """
    ordered = [
        token._replace(key=_IMPERATIVES.get(token.key, token.key)) if after != "point" else token  # "holding point"
        for token, after in zip(clause, [*(each.word.lower() for each in clause[1:]), ""], strict=True)
        if token.key not in _SPARE
    ]
    if ordered == clause or not any(item.phrase.is_echo for item in items_in(clause, language)):
        return clause
    phrases = [item.phrase for item in items_in(ordered, language)]
    local = any(each.is_echo or (each.takes_name and each.action not in heard) for each in phrases)
    return clause if local else ordered
