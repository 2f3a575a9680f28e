"""The check on a generated readback: an item stands only if the tagging head finds it in the instruction too.

That also traces each value to the tokens that it came from.
"""

from collections.abc import Sequence

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Form, Token
from agent.readback.heads import Proposal, meaning_of

MIN_CONFIDENCE = 0.5
# A doubt about one of these costs nothing that a controller would miss, so it is left out without a question.
_MINOR = frozenset(
    {"radar_contact", "traffic", "roger", "report", "information", "expect_level", "expedite", "ident", "remark"}
    | {"negative", "affirm", "stand_by", "planned_route", "resume_navigation", "resume_speed", "present_speed"}
    | {"present_heading", "minimum_speed", "follow", "continue_approach", "until", "detail"}
)
_NEUTRAL = {"level": "maintain", "approach": "approach", "expect_approach": "expect_approach"}


def _agreed_phrase(written: Phrase, tagged: Phrase) -> Phrase:
    differ = any(written.fixed.get(name) != tagged.fixed.get(name) for name in ("direction", "type"))
    return PHRASES[_NEUTRAL[written.action]] if differ else written


def _cuts_a_numeral(tokens: Sequence[Token], places: Sequence[int]) -> bool:
    """Typed digits that stand together are one number, all of it or none."""
    return any(
        0 < at < len(tokens)
        and tokens[at].form == Form.JOINED
        and tokens[at].is_digit
        and tokens[at - 1].is_digit
        and (at in places) != (at - 1 in places)
        for place in places
        for at in (place, place + 1)
    )


def checked(generated: Sequence[Proposal], tagged: Sequence[Proposal], tokens: Sequence[Token]) -> list[Item]:
    unmatched = list(tagged)
    items: list[Item] = []
    for written in generated:
        same = (
            found
            for found in unmatched
            if (meaning_of(found.phrase), found.value) == (meaning_of(written.phrase), written.value)
        )
        if (found := next(same, None)) is None:
            if not any(item.phrase is written.phrase and not item.doubtful for item in items):
                items.append(Item(written.phrase, doubtful=True))
            continue
        unmatched.remove(found)
        named = found.phrase.slot is not None and found.phrase.slot.is_name
        doubtful = written.confidence * found.confidence < MIN_CONFIDENCE or (
            not named and _cuts_a_numeral(tokens, found.places)
        )
        items.append(Item(_agreed_phrase(written.phrase, found.phrase), [tokens[at] for at in found.places], doubtful))
    items += [Item(found.phrase, doubtful=True) for found in unmatched]
    return [item for item in items if not (item.doubtful and item.phrase.action in _MINOR)]


def worth_asking(doubts: Sequence[str]) -> list[str]:
    return [action for action in doubts if action not in _MINOR]
