"""What each of the network's two heads makes of an instruction, as items of a readback."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Token
from agent.readback.layout import Floats, Role
from agent.readback.source import symbols_of
from agent.readback.vocabulary import END, FIRST_PHRASE, REMARK, Vocabulary, phrase_token

# The same instruction in other words: which way a level is, and the type of an approach, can go unsaid.
_WORDING = {
    "level": ("direction", "maintain"),
    "approach": ("type",),
    "expect_approach": ("type",),
    "vertical_rate": ("direction",),
}


class Proposal(NamedTuple):
    phrase: Phrase
    value: tuple[str, ...]  # as the network writes it
    confidence: float
    places: Sequence[int] = ()  # of the instruction's tokens that hold the value; the tagging head's only


class Tags(NamedTuple):
    proposals: list[Proposal]
    in_value: list[float]  # for each token, the probability that it is not to be skipped


@cache
def meaning_of(phrase: Phrase) -> tuple[object, ...]:
    fixed = sorted(
        (name, str(value)) for name, value in phrase.fixed.items() if name not in _WORDING.get(phrase.action, ())
    )
    return phrase.action, phrase.slot, phrase.forward, *fixed, *([phrase.key] if phrase.action == "remark" else [])


def remark_phrase(text: str) -> Phrase:
    """A centre's own phrase, which is read back and has nothing to fly."""
    return replace(PHRASES["remark"], key=REMARK + text, fixed={"value": text}, slot=None)


class Heads:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.phrases = {
            at: PHRASES.get(key) or remark_phrase(key.removeprefix(REMARK))
            for at, key in enumerate(vocabulary.phrase_keys, start=FIRST_PHRASE)
        }
        alike: dict[tuple[object, ...], list[int]] = {}
        for at, phrase in self.phrases.items():
            alike.setdefault(meaning_of(phrase), []).append(at)
        self._alike = {at: ids for ids in alike.values() for at in ids}

    def tagged(self, tokens: Sequence[Token], roles: Floats, phrases: Floats) -> Tags:
        """The arrays have a row for each token."""
        phrases = phrases[:, FIRST_PHRASE:]
        chosen, in_value = roles.argmax(-1).tolist(), (1 - np.exp(roles[:, Role.SKIP])).tolist()
        best = (FIRST_PHRASE + phrases.argmax(-1)).tolist()
        proposals = []
        for run in self._runs(chosen, best):
            votes = phrases[run].sum(0)
            phrase_id = FIRST_PHRASE + int(votes.argmax())
            phrase = self.phrases[phrase_id]
            valued, named = phrase.slot is not None and chosen[run[0]] != Role.CUE, phrase.takes_name
            places = [at for at in run if valued and (tokens[at].symbol or (named and tokens[at].key != ","))]
            kept = (max if named else min)(in_value[at] for at in run)
            likely = sum(math.exp(votes.item(at - FIRST_PHRASE) / len(run)) for at in self._alike[phrase_id])
            value = symbols_of(Item(phrase, [tokens[at] for at in places]))
            proposals.append(Proposal(phrase, tuple(value), min(kept, likely), places))
        return Tags(proposals, in_value)

    def _runs(self, roles: list[int], phrases: list[int]) -> list[list[int]]:
        """The places of the tokens that give each item."""
        runs: list[list[int]] = []
        for at in (at for at, role in enumerate(roles) if role != Role.SKIP):
            first, last = (runs[-1][0], runs[-1][-1]) if runs else (at, at)
            same_phrase = phrases[at] in self._alike[phrases[first]]
            goes_on = (same_phrase or last == at - 1) if roles[at] == Role.MORE else (same_phrase and last >= at - 1)
            if runs and goes_on and Role.CUE not in (roles[at], roles[first]):
                runs[-1].append(at)
            else:
                runs.append([at])
        return runs

    def draft(self, proposals: Sequence[Proposal]) -> list[int]:
        ids = self.vocabulary.ids
        return [ids[token] for found in proposals for token in (phrase_token(found.phrase.key), *found.value)]

    def generated(self, ids: Sequence[int], following: Floats) -> list[Proposal]:
        """The items of a readback, each with the generator's probability of its least likely token, or of its end."""
        proposals: list[Proposal] = []
        for token, chances in zip(ids, np.exp(following), strict=False):
            ends_item = token in self.phrases or token == END
            if proposals:
                last = proposals[-1]
                chance = chances[FIRST_PHRASE:].sum() + chances[END] if ends_item else chances[token]
                value = last.value if ends_item else (*last.value, self.vocabulary.tokens[token])
                proposals[-1] = Proposal(last.phrase, value, min(last.confidence, float(chance)))
            if token in self.phrases:
                proposals.append(Proposal(self.phrases[token], (), float(chances[self._alike[token]].sum())))
        return proposals
