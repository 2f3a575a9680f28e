"""A centre's phrases from a model of format 1, whose network knows no clauses.

The shipped model hears the transmission. The centre's network is asked only about a clause that has one of the centre's
own words, or that the shipped model would merely repeat.
"""

from collections.abc import Sequence
from itertools import groupby

from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Form, Token
from agent.readback.check import Placed
from agent.readback.clauses import Clause, with_clause
from agent.readback.folder import ModelFolder
from agent.readback.heads import Heads, Proposal, Tags
from agent.readback.layout import MAX_SOURCE, Part, Source
from agent.readback.runtime import OnnxRuntime
from agent.readback.vocabulary import REMARK, START, UNKNOWN

SHIPPED_WORDS = 1848  # in the model of format 1 that shipped; a centre's own come after them
_OPENING = ("<callsign>", ",")
_LIKELY = 0.5


class CentrePhrases:
    def __init__(self, folder: ModelFolder) -> None:
        self._ids, self._heads, self._runtime = folder.vocabulary.ids, Heads(folder.vocabulary), OnnxRuntime(folder)
        taught = folder.description.recipe.get("pairs")
        self._words = frozenset(folder.vocabulary.inputs[SHIPPED_WORDS:] if taught else ())

    def heard_in(self, tokens: Sequence[Token], tags: Tags, items: list[Placed]) -> tuple[Tags, list[Placed]]:
        """The tags and items again, with the centre's reading of each stretch that holds one of its phrases."""
        for stretch in _stretches(tags.clauses):
            places = range(stretch[0].places.start, stretch[-1].places.stop)
            whole, words = Clause(Part.INSTRUCTION, places), tokens[places.start : places.stop]
            local = any(token.key in self._words for token in words)
            found = self._proposed(words) if local or any(each.part != Part.INSTRUCTION for each in stretch) else []
            if found and (local or any(each.phrase.key.startswith(REMARK) for each in found)):
                items = [entry for entry in items if not whole.holds(entry[0])]
                for each in found:
                    item = Item(each.phrase, [words[at] for at in each.places], each.confidence < _LIKELY)
                    items.append((places.start + each.start, item))
                tags = tags._replace(clauses=with_clause(tags.clauses, whole))
        return tags, items

    def _proposed(self, words: Sequence[Token]) -> list[Proposal]:
        ids = [START, *(self._ids.get(key, self._ids[UNKNOWN]) for key in (*_OPENING, *(word.key for word in words)))]
        if len(ids) > MAX_SOURCE:
            return []
        forms = [Form.WORD if word.form == Form.CAPITALS else word.form for word in words]
        first = len(ids) - len(words)
        read = self._runtime.read([Source(ids, [Form.WORD] * first + forms)])
        return self._heads.proposed(words, read.roles[0, first:], read.phrases[0, first:])


def _stretches(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """Neighbouring clauses that may hold an instruction, up to a pause or a callsign."""
    wanted = (Part.INSTRUCTION, Part.REMARK, Part.INFORMATION, Part.DEBRIS)
    return [list(run) for keep, run in groupby(clauses, lambda clause: clause.part in wanted) if keep]
