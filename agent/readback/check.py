"""The check on a generated readback: an item stands only if the tagging head finds it in the instruction too.

That also traces each value to the tokens that it came from.
"""

from collections.abc import Sequence
from typing import NamedTuple

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Form, Token
from agent.phraseology.words import Language
from agent.readback.heads import Proposal, meaning_of

# The product of the two heads' probabilities that an item needs; and what one head alone needs to raise a doubt.
MIN_CONFIDENCE, MIN_DOUBT = 0.3, 0.5
# A doubt about one of these costs nothing that a controller would miss, so it is left out without a question.
MINOR = frozenset(
    {"radar_contact", "traffic", "roger", "report", "information", "expect_level", "expedite", "ident", "remark"}
    | {"negative", "affirm", "stand_by", "planned_route", "resume_navigation", "resume_speed", "present_speed"}
    | {"present_heading", "minimum_speed", "follow", "continue_approach", "ask", "disregard", "until", "detail"}
)
_NEUTRAL = {"level": "maintain", "approach": "approach", "expect_approach": "expect_approach"}
_WORDS_FOR = {
    "climb": frozenset({"climb", "climbing", "up", "上", "升", "爬"}),
    "descend": frozenset({"descend", "descent", "descending", "down", "下", "降"}),
}


class _Instruction(NamedTuple):
    tokens: Sequence[Token]
    language: Language

    def item(self, phrase: Phrase, places: Sequence[int]) -> Item:
        return Item(phrase, [self.tokens[at] for at in places])

    def traced(self, written: Proposal, found: Proposal) -> Sequence[int] | None:
        """The tokens of the generated value, if the tagged item bears it out."""
        if meaning_of(written.phrase) != meaning_of(found.phrase):
            return None
        if written.value == found.value or (_is_name(found.phrase) and not found.phrase.needs_value):
            return found.places
        # The tags may take in a stray digit beside the value, and then make no possible value themselves.
        size = len(written.value)
        if size and fields_of(self.item(found.phrase, found.places), self.language) is None:
            for start in (0, len(found.value) - size):
                if start >= 0 and found.value[start : start + size] == written.value:
                    return found.places[start : start + size]
        return None

    def agreed(self, written: Proposal, found: Proposal, places: Sequence[int]) -> Item:
        phrase = written.phrase
        differs = any(phrase.fixed.get(name) != found.phrase.fixed.get(name) for name in ("direction", "type"))
        way = phrase.fixed.get("direction") if phrase.action == "level" else None
        if differs or (way and not any(token.key in _WORDS_FOR[way] for token in self.tokens)):
            phrase = PHRASES[_NEUTRAL[phrase.action]]
        item = self.item(phrase, places)
        if phrase.key == "contact":  # the station's name is only repeated, so any doubt about it is harmless
            return item._replace(doubtful=max(written.confidence, found.confidence) < MIN_DOUBT)
        unlikely = not _is_name(phrase) and (self._cuts_a_numeral(places) or _odd_speed(item))
        return item._replace(doubtful=unlikely or written.confidence * found.confidence < MIN_CONFIDENCE)

    def _cuts_a_numeral(self, places: Sequence[int]) -> bool:
        """Typed digits that stand together are one number, all of it or none."""
        edges = (at for place in places for at in (place, place + 1) if (at in places) != (at - 1 in places))
        pairs = (self.tokens[at - 1 : at + 1] for at in edges if 0 < at < len(self.tokens))
        return any(before.is_digit and after.is_digit and after.form == Form.JOINED for before, after in pairs)


def _is_name(phrase: Phrase) -> bool:
    return phrase.slot is not None and phrase.slot.is_name


def _odd_speed(item: Item) -> bool:
    """Speeds are given in fives. In recognised English, "one eight two knots" was "one eight zero knots"."""
    last = item.tokens[-1] if item.phrase.key == "speed" and item.tokens else None
    return last is not None and last.word.isascii() and last.word.isalpha() and last.symbol in set("12346789")


def checked(
    generated: Sequence[Proposal], tagged: Sequence[Proposal], tokens: Sequence[Token], language: Language
) -> list[Item]:
    """The items in the instruction's order. What only one head proposes is there as a doubt."""
    instruction = _Instruction(tokens, language)
    agreed: dict[int, Item] = {}
    alone: list[tuple[float, Proposal]] = []
    place = -1
    for written in generated:
        traces = ((at, instruction.traced(written, found)) for at, found in enumerate(tagged) if at not in agreed)
        if match := next(((at, places) for at, places in traces if places is not None), None):
            place = match[0]
            agreed[place] = instruction.agreed(written, tagged[place], match[1])
        elif not any(meaning_of(item.phrase) == meaning_of(written.phrase) for item in agreed.values()):
            alone.append((place + 0.5, written))
    alone += [(at, found) for at, found in enumerate(tagged) if at not in agreed]

    def worth_a_doubt(proposal: Proposal) -> bool:
        if proposal.phrase.key == "contact" and any(item.phrase.key == "frequency" for item in agreed.values()):
            return False
        rivals = sum(other.phrase.action == proposal.phrase.action for _, other in alone)
        return proposal.confidence >= MIN_DOUBT or rivals > 1

    doubts = [(at, Item(proposal.phrase, doubtful=True)) for at, proposal in alone if worth_a_doubt(proposal)]
    items = [item for _, item in sorted([*agreed.items(), *doubts], key=lambda entry: entry[0])]
    return [item for item in items if not (item.doubtful and item.phrase.action in MINOR)]
