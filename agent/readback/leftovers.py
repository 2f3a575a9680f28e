"""Words that reverse, delay or reroute a clause, which the network must not pass over."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form, Token

_NEGATIONS = frozenset({"not", "never", "don't", "cannot", "can't", "不", "未"})
_DELAYS = frozenset({"after", "when", "once", "in", "passing", "if", "后", "再"})
_MANOEUVRES = frozenset({"heading", "turn", "level", "speed", "direct", "hold"})
_NEGATIVE = frozenset(
    {"when", "do_not", "deny", "negative", "disregard", "remain", "resume_speed", "expedite", "deviation"}
)
# "If able" and its like leave the choice to the crew, who take it at once.
_IF = re.compile(r"(?:if|如 果|万 一|要 是) (?!able|possible|you (?:can|like|wish|read|hear)\b|(?:你 )?[可能方听收])")
_LIMIT = re.compile(r"(?:不[要得能许]|别|禁止)(?:(?P<down>下)降?|上升?)[到至]?(?P<level>#+)以(?(down)下|上)")
_BOUNDS = frozenset({("以", "上"), ("以", "下")})
_FORBIDDEN = re.compile(r"\b(?:not|don'?t) (climb|descend) maintain\b")


def level_limit(words: Sequence[Token]) -> Item | None:
    """The last word of 不要下降到3000以下 makes a limit of what would forbid the whole descent."""
    found = _LIMIT.fullmatch("".join("#" if token.symbol and token.key != "要" else token.key[0] for token in words))
    return found and Item(PHRASES["not_below" if found["down"] else "not_above"], words[slice(*found.span("level"))])


def forbidden_before_maintain(words: Sequence[Token]) -> str | None:
    """With no pause, the verb of "do not descend, maintain" runs on into a clearance to do just that."""
    found = _FORBIDDEN.search(" ".join(token.key for token in words))
    return found and found[1]


def opens_with_a_lost_condition(words: Sequence[Token], items: Sequence[Item]) -> bool:
    """Whether a clause begins with an "if" that none of its items stands for."""
    if not items or any(item.phrase.action in ("when", "report") for item in items):
        return False
    return bool(_IF.match(" ".join(token.key for token in words[:5])))


def changes_meaning(words: Sequence[Token], items: Sequence[Item]) -> bool:
    """Whether the items leave out a "not", an "expect", a routing's fix, a hold's end, a bound or a delay."""
    used = {token for item in items for token in item.tokens}
    skipped = [
        token
        for token, after in zip(words, [*words[1:], None], strict=True)
        if token not in used and not (after and after.key == "变")  # 不变 is "unchanged"
    ]
    left = [token.key for token in skipped]
    actions = {item.phrase.action for item in items}
    if actions & {"route", "airway"} and any(token.mark == Form.FIX for token in skipped):
        return True
    expected = "expect" in left or ("预", "计") in pairwise(left)
    if expected and actions & _MANOEUVRES and not any(action.startswith("expect") for action in actions):
        return True
    if "hold" in actions and "until" in left and "until" not in actions:
        return True
    if "do_not" in actions and not _BOUNDS.isdisjoint(pairwise(left)) and any(token.exact for token in skipped):
        return True
    negative = actions & _NEGATIVE or any("bound" in item.phrase.fixed for item in items)
    if actions and not negative and not _NEGATIONS.isdisjoint(left):
        return True
    return "approve" in actions and actions.isdisjoint({"when", "report"}) and not _DELAYS.isdisjoint(left)
