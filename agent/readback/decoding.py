"""Greedy decoding by draft and verify.

The first pass reads the instruction and tags it, and the tags make a draft of the readback. The second pass checks
every token of the draft at once. Where the generator would have written something else, its token stands and the rest
is checked again. The result is plain greedy decoding's, whatever the draft.

On the CPU, a check is no pass at all where the runtime has already been through the same tokens as its guess.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from agent.readback.layout import MAX_TARGET, Floats
from agent.readback.runtime import Read, Runtime
from agent.readback.vocabulary import END, START

# Of adding a token to the draft, skipping one and changing one. The generator skips whole items at once.
_EDIT_COSTS = (6, 1, 6)


class Generated(NamedTuple):
    ids: list[int]  # ends with END, unless it ran into a limit
    following: Floats  # the log-probabilities that each id was chosen from
    passes: int  # how often it was checked
    drafted: Floats  # the same for each token of the draft and its end, given the draft so far


def _redrafted(draft: list[int], written: list[int]) -> list[int]:
    """What has been written, and then the draft from where that has most likely got to."""
    reached = min(range(len(draft) + 1), key=lambda at: Levenshtein.distance(draft[:at], written, weights=_EDIT_COSTS))
    return (written + draft[reached:])[: MAX_TARGET - 1]


def verify(runtime: Runtime, read: Read, drafts: Sequence[list[int]], most_passes: int = MAX_TARGET) -> list[Generated]:
    """Each instruction's greedy readback. `read` is the pass over the instructions, and drafts have no END."""
    guesses = [draft[: MAX_TARGET - 1] for draft in drafts]
    settled = [0] * len(drafts)
    done: dict[int, Generated] = {}
    passes = 0
    while len(done) < len(drafts):
        following = runtime.write(read, [[START, *guess] for guess in guesses])
        passes += 1
        if passes == 1:
            first = following
        for row, best in enumerate(following.argmax(-1).tolist()):
            if row in done:
                continue
            guess = guesses[row]
            at = settled[row] + Prefix.similarity(best[settled[row] :], guess[settled[row] :])
            ids = [*guess[:at], best[at]]
            if best[at] == END or len(ids) == MAX_TARGET or passes == most_passes:
                done[row], guesses[row] = Generated(ids, following[row, : len(ids)], passes, first[row]), []
            else:
                settled[row], guesses[row] = len(ids), _redrafted(drafts[row], ids)
    return [done[row] for row in range(len(drafts))]
