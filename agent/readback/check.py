"""The check on a generated readback: an item stands only if the tagging head finds it in the instruction too.

That also traces each value to the tokens that it came from.
"""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Form, Token
from agent.readback.heads import Proposal, meaning_of

# The product of the two heads' probabilities that an item needs; and what one head alone needs to raise a doubt.
MIN_CONFIDENCE, MIN_DOUBT = 0.3, 0.5
SURE, LIKELY = 0.9, 0.1
_STATIONS = ("contact", "monitor", "stand_by_for")
Placed = tuple[float, Item]  # with the token that it starts at
_Unmatched = tuple[float, Proposal]


class TaggedWords(NamedTuple):
    tokens: Sequence[Token]
    in_value: Sequence[float]  # the tagging head's probability, for each token, that it is not to be skipped

    def item(self, phrase: Phrase, places: Sequence[int]) -> Item:
        return Item(phrase, [self.tokens[at] for at in places])

    def traced(self, written: Proposal, found: Proposal) -> Sequence[int] | None:
        """The tokens of the generated value, if the tagged item bears it out."""
        if meaning_of(written.phrase) != meaning_of(found.phrase):
            return None
        if written.value == found.value or (found.phrase.takes_name and not found.phrase.needs_value):
            return found.places
        if not (written.value and found.places) or found.phrase.takes_name:
            return None
        # The tags' edges may be a token out. Then the head finds both edges likely.
        for start in range(max(found.places[0] - 2, 0), found.places[-1] + 1):
            places = range(start, start + len(written.value))
            if tuple(token.symbol for token in self.tokens[start : places.stop]) != written.value:
                continue
            gained = min((self.in_value[at] for at in places if at not in found.places), default=1)
            lost = min((1 - self.in_value[at] for at in found.places if at not in places), default=1)
            if set(places) & set(found.places) and min(gained, lost) >= LIKELY:
                return places
        return None

    def agreed(self, written: Proposal, found: Proposal, places: Sequence[int]) -> Item:
        phrase = self._wording(written.phrase, found.phrase)
        item = self.item(phrase, places)
        if phrase.key in _STATIONS:  # the station's name is only repeated, so any doubt about it is harmless
            return item._replace(doubtful=max(written.confidence, found.confidence) < MIN_DOUBT)
        unlikely = not phrase.takes_name and self._cuts_a_numeral(places)
        return item._replace(doubtful=unlikely or written.confidence * found.confidence < MIN_CONFIDENCE)

    def _wording(self, written: Phrase, found: Phrase) -> Phrase:
        """Which way a level or a rate is, and the type of an approach, is said only where the heads agree."""
        if written is found or all(written.fixed.get(name) == found.fixed.get(name) for name in ("direction", "type")):
            return written
        return PHRASES["maintain" if written.action == "level" else written.action]

    def _cuts_a_numeral(self, places: Sequence[int]) -> bool:
        """Typed digits that stand together are one number, all of it or none."""
        edges = set(places) ^ {at + 1 for at in places}
        pairs = [self.tokens[at - 1 : at + 1] for at in edges if 0 < at < len(self.tokens)]
        return any(after.form == Form.JOINED and before.is_digit and after.is_digit for before, after in pairs)


def _with_runways(proposals: Sequence[Proposal]) -> list[Proposal]:
    """A clearance followed by its runway is one item, so that the heads do not differ over where the runway goes."""
    folded: list[Proposal] = []
    for proposal in proposals:
        last = folded[-1] if folded else proposal
        if proposal.phrase.key == "runway" and last.phrase.on_a_runway and not last.value:
            folded[-1] = proposal._replace(phrase=last.phrase, confidence=min(last.confidence, proposal.confidence))
        else:
            folded.append(proposal)
    return folded


def checked(
    generated: Sequence[Proposal],
    tagged: Sequence[Proposal],
    drafted: Sequence[Proposal],
    instruction: TaggedWords,
) -> list[Placed]:
    """The items in order, each with the token that it starts at. What only one head proposes is there as a doubt.

    `drafted` is `tagged` again, with the generator's probabilities. An item that greedy decoding missed still stands
    where the tagging head is sure of it and the generator finds it likely too.
    """
    generated, tagged, drafted = map(_with_runways, (generated, tagged, drafted))
    agreed, unmatched = _matched(generated, tagged, instruction)
    for at, (found, second) in enumerate(zip(tagged, drafted, strict=False)):
        if (at not in agreed or agreed[at].doubtful) and found.confidence >= SURE and second.confidence >= LIKELY:
            agreed[at] = instruction.agreed(second._replace(confidence=1.0), found, found.places)
    items: list[Placed] = [(tagged[at].start, item) for at, item in agreed.items()]
    if unmatched or len(agreed) < len(tagged):
        items += _doubts(agreed, unmatched, tagged)
    return sorted([(at, item) for at, item in items if not item.doubtful or _matters(item.phrase)], key=itemgetter(0))


def _matters(phrase: Phrase) -> bool:
    """A doubt about anything else costs nothing that a controller would miss, so it is not asked about."""
    return phrase.traits.read_back if phrase.traits else True


def _matched(
    generated: Sequence[Proposal], tagged: Sequence[Proposal], instruction: TaggedWords
) -> tuple[dict[int, Item], list[_Unmatched]]:
    """What both heads have, by its place among the tagged items; and what only the generator has, between those."""
    agreed: dict[int, Item] = {}
    unmatched: list[_Unmatched] = []
    place = -1
    for written in generated:
        for at, found in enumerate(tagged):
            if at not in agreed and (places := instruction.traced(written, found)) is not None:
                place, agreed[at] = at, instruction.agreed(written, found, places)
                break
        else:
            unmatched.append((_after(tagged, place), written))
    return agreed, unmatched


def _after(tagged: Sequence[Proposal], place: int) -> float:
    """Just before the next tagged item, so that a doubtful condition holds that back."""
    if place + 1 < len(tagged):
        return tagged[place + 1].start - 0.5
    return tagged[-1].start + 0.5 if tagged else math.inf


def _doubts(agreed: dict[int, Item], unmatched: list[_Unmatched], tagged: Sequence[Proposal]) -> list[Placed]:
    """What only one head proposes, unless it is unlikely or repeats an item that stands."""
    # Each condition or detail has a meaning of its own, so one never makes up for another.
    standing = [tagged[at] for at in agreed if tagged[at].phrase.traits]
    actions = {found.phrase.action for found in standing}
    said = {(found.phrase.action, value) for found in standing for value in (found.value, ())}
    alone = [(at, written) for at, written in unmatched if written.phrase.action not in actions]
    alone += [
        (found.start, found)
        for at, found in enumerate(tagged)
        if at not in agreed and (found.phrase.action, found.value) not in said
    ]

    def worth_a_doubt(proposal: Proposal) -> bool:
        if proposal.phrase.action == "expedite" and "vertical_rate" in actions:  # the rate says how much
            return False
        if proposal.phrase.key in _STATIONS and any(item.phrase.key == "frequency" for item in agreed.values()):
            return False
        rivals = sum(other.phrase.action == proposal.phrase.action for _, other in alone)
        return proposal.confidence >= MIN_DOUBT or rivals > 1

    return [(at, Item(proposal.phrase, doubtful=True)) for at, proposal in alone if worth_a_doubt(proposal)]
