"""What each of the network's two heads makes of an instruction, as items of a readback."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Token
from agent.readback.clauses import Clause, clauses_of, runs, steady
from agent.readback.layout import Floats, Part, Role
from agent.readback.source import symbols_of
from agent.readback.vocabulary import END, FIRST_PHRASE, REMARK, Vocabulary, phrase_token

# The same instruction in other words: which way a level is, and the type of an approach, can go unsaid.
_WORDING = {
    "level": ("direction", "maintain"),
    "approach": ("type",),
    "expect_approach": ("type",),
    "vertical_rate": ("direction",),
}


STANDS_FOR = {Part.REMARK: "remark", Part.QUESTION: "ask_other"}  # a whole clause, in the generated readback
_ROLES = len(Role)
_HARMLESS = (Part.COURTESY, Part.INFORMATION)
_WITH_A_TOPIC = (Part.REMARK, Part.QUESTION, Part.INFORMATION)


class Proposal(NamedTuple):
    phrase: Phrase
    value: tuple[str, ...]  # as the network writes it
    confidence: float
    places: Sequence[int] = ()  # of the instruction's tokens that hold the value; the tagging head's only
    start: int = 0  # the first of the tokens that give it; likewise


class Tags(NamedTuple):
    clauses: list[Clause]
    proposals: list[Proposal]
    offered: list[Proposal]  # inside a question, so never flown
    in_value: list[float]  # for each token, the probability that it is not to be skipped


def taken_by(proposals: Iterable[Proposal]) -> set[int]:
    """The places of the tokens that give them."""
    return {at for found in proposals for at in (found.start, *found.places)}


@cache
def meaning_of(phrase: Phrase) -> tuple[object, ...]:
    fixed = sorted(
        (name, str(value)) for name, value in phrase.fixed.items() if name not in _WORDING.get(phrase.action, ())
    )
    return phrase.action, phrase.slot, phrase.forward, *fixed, *([phrase.key] if phrase.action == "remark" else [])


def remark_phrase(text: str) -> Phrase:
    """A centre's own phrase, which is read back and has nothing to fly."""
    return replace(PHRASES["remark"], key=REMARK + text, fixed={"value": text}, slot=None)


def part_of(phrase: Phrase) -> Part:
    """That of a clause which has the phrase for its topic."""
    if phrase.is_echo:
        return Part.REMARK
    if phrase.action == "ask":
        return Part.QUESTION
    return Part.INFORMATION if phrase.key in ("traffic", "roger") else Part.INSTRUCTION


def _in_value(roles: Floats) -> list[float]:
    return [1 - math.exp(skipped) for skipped in roles[:, int(Role.SKIP)].tolist()]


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
        self._topics = {
            part: np.array([at for at, phrase in self.phrases.items() if part_of(phrase) == part])
            for part in _WITH_A_TOPIC
        }

    def tagged(self, tokens: Sequence[Token], roles: Floats, phrases: Floats) -> Tags:
        """The arrays have a row for each token."""
        parts, in_value = roles[:, _ROLES:], _in_value(roles)
        clauses: list[Clause] = []
        for clause in clauses_of(tokens, parts):
            if clause.part in _HARMLESS and self._is_debris(clause, tokens):
                clause = clause._replace(part=Part.DEBRIS)
            clauses += self._by_topic(clause, tokens, phrases) if clause.part in _WITH_A_TOPIC else [clause]
        asked = {at for clause in clauses if clause.part == Part.QUESTION for at in clause.places}
        proposals, offered = [], []
        for found in self._proposed(tokens, roles, phrases, in_value):
            if found.start in asked:
                offered.append(found)
            else:
                ordered = math.exp(parts.item(found.start, Part.INSTRUCTION))
                proposals.append(found if found.confidence <= ordered else found._replace(confidence=ordered))
        return Tags(clauses, proposals, offered, in_value)

    def proposed(self, tokens: Sequence[Token], roles: Floats, phrases: Floats) -> list[Proposal]:
        """The items that the tokens' roles and phrases make."""
        return self._proposed(tokens, roles, phrases, _in_value(roles))

    def _proposed(
        self, tokens: Sequence[Token], roles: Floats, phrases: Floats, in_value: list[float]
    ) -> list[Proposal]:
        chosen = roles[:, :_ROLES].argmax(-1).tolist()
        best = (phrases[:, FIRST_PHRASE:].argmax(-1) + FIRST_PHRASE).tolist()
        proposals = []
        for run in self._runs(chosen, best):
            phrase_id = best[run[0]]
            if len({best[at] for at in run}) > 1:
                phrase_id = FIRST_PHRASE + int(phrases[run, FIRST_PHRASE:].sum(0).argmax())
            phrase = self.phrases[phrase_id]
            if phrase.slot is None or chosen[run[0]] == Role.CUE:
                places = []
            elif phrase.takes_name:
                places = list(range(run[0], run[-1] + 1))
            else:
                places = [at for at in run if tokens[at].symbol]
            kept = (max if phrase.takes_name else min)([in_value[at] for at in run])
            votes = [sum([phrases.item(at, alike) for at in run]) for alike in self._alike[phrase_id]]
            likely = sum([math.exp(vote / len(run)) for vote in votes])
            value = symbols_of(Item(phrase, [tokens[at] for at in places]))
            proposals.append(Proposal(phrase, tuple(value), min(kept, likely), places, run[0]))
        return proposals

    def _is_debris(self, clause: Clause, tokens: Sequence[Token]) -> bool:
        """Nothing but unknown words cannot be known for a greeting or for information."""
        keys = {tokens[at].key for at in clause.places} - {","}
        return bool(keys) and self.vocabulary.ids.keys().isdisjoint(keys)

    def _by_topic(self, clause: Clause, tokens: Sequence[Token], phrases: Floats) -> list[Clause]:
        """A question may have several parts, as in "report heading and level". Anything else has one topic."""
        ids, span = self._topics[clause.part], slice(clause.places.start, clause.places.stop)
        scores = phrases[span].take(ids, 1)
        # The words of a value speak for their own phrase, and say nothing of the topic.
        scores = scores * (np.exp(scores).sum(-1, keepdims=True) > 0.5)
        if clause.part == Part.REMARK:
            return [clause._replace(topic=self.phrases[ids[int(scores.sum(0).argmax())]])]
        topics = runs(steady(scores * 0.3, tokens[span]), span.start)
        return [Clause(clause.part, places, self.phrases[ids[topic]]) for topic, places in topics]

    def _runs(self, roles: list[int], phrases: list[int]) -> list[list[int]]:
        """The places of the tokens that give each item."""
        runs: list[list[int]] = []
        skip, cue, more = Role.SKIP, Role.CUE, Role.MORE
        for at, role in enumerate(roles):
            if role == skip:
                continue
            if runs and cue not in (role, roles[runs[-1][0]]):
                run = runs[-1]
                same_phrase, next_to_it = phrases[at] in self._alike[phrases[run[0]]], run[-1] == at - 1
                if (same_phrase or next_to_it) if role == more else (same_phrase and next_to_it):
                    run.append(at)
                    continue
            runs.append([at])
        return runs

    def draft(self, tags: Tags) -> list[int]:
        """The readback that the tags foretell. It has one token for each remark and for each run of questions."""
        written = [(found.start, (phrase_token(found.phrase.key), *found.value)) for found in tags.proposals]
        before = None
        for clause in tags.clauses:
            if clause.part in STANDS_FOR and clause.part != before:
                written.append((clause.places.start, (phrase_token(STANDS_FOR[clause.part]),)))
            before = clause.part
        return [self.vocabulary.ids[token] for _, tokens in sorted(written) for token in tokens]

    def generated(self, ids: Sequence[int], following: Floats) -> list[Proposal]:
        """The items of a whole readback, each with the probability of its least likely token, or of its end."""
        chances = np.exp(following)
        starts = [at for at, token in enumerate(ids) if token in self.phrases]
        ending = (chances[:, FIRST_PHRASE:].sum(-1) + chances[:, END]).tolist()
        proposals = []
        for start, end in zip(starts, [*starts[1:], len(ids) - 1], strict=False):
            if (phrase := self.phrases[ids[start]]).key not in STANDS_FOR.values():
                named = sum([chances.item(start, alike) for alike in self._alike[ids[start]]])
                confidence = min(named, ending[end], *[chances.item(at, ids[at]) for at in range(start + 1, end)])
                value = tuple([self.vocabulary.tokens[token] for token in ids[start + 1 : end]])
                proposals.append(Proposal(phrase, value, confidence))
        return proposals
