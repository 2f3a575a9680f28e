"""Which scenes of a library a controller is asked about next."""

from typing import NamedTuple

import numpy as np

from agent.scenes.library import Library
from agent.scenes.picture import Floats, Integers
from training.scenes.answers import Question
from training.scenes.committee import consult, spread_out
from training.scenes.examples import UNLABELLED, Examples
from training.scenes.identity import Seen
from training.scenes.learn import VARIANCE, learn_metric, principal_metric
from training.scenes.rules import classify

BATCH = 10
# While there are others, no question is this near in time to one already asked.
APART_S = 600


class Doubted(NamedTuple):
    scenes: Integers
    votes: Integers  # of the committee's members, for each
    foretold: Integers


def next_batch(library: Library, classes: list[str], codes: Integers, asked: list[int]) -> list[Question]:
    """Scenes that cover the library until the answers have two classes, and then those the committee doubts."""
    scenes, variance = library.scenes, library.about.variance

    def question(scene: int) -> Question:
        return Question(id=scenes.id(scene), seen=Seen.of(scenes, scene))

    pool, known = np.setdiff1d(np.arange(len(scenes)), asked), np.flatnonzero(codes != UNLABELLED)
    if not len(pool):
        return []
    if len(np.unique(codes[known])) < 2:
        points = principal_metric(scenes.features, variance).place(scenes.features[pool])
        return list(map(question, pool[spread_out(points, BATCH, np.random.RandomState(len(asked)))].tolist()))

    return [
        question(int(scene)).model_copy(update={"votes": [classes[vote] for vote in votes], "foretold": classes[code]})
        for scene, votes, code in zip(*most_doubted(Examples.of(scenes, codes), asked, BATCH, variance), strict=True)
    ]


def most_doubted(examples: Examples, asked: list[int], count: int, variance: float = VARIANCE) -> Doubted:
    """Those on which the committee disagrees, and among them those whose tag would be least sure."""
    pool, known = np.setdiff1d(np.arange(len(examples)), asked), examples.labelled()
    metric = learn_metric(examples, variance)
    opinion = consult(metric.place(known.features), known.codes, metric.place(examples.features[pool]))
    foretold, confidence = classify(metric, examples, examples.features[pool])
    chosen = _apart(examples.timeline_s, pool, opinion.ranking(-confidence), asked, count)
    return Doubted(pool[chosen], opinion.votes[chosen], foretold[chosen])


def _apart(timeline_s: Floats, pool: Integers, ranking: Integers, asked: list[int], count: int) -> list[int]:
    """The first of the ranking that are not the neighbouring minutes of another question."""
    free = np.ones(len(timeline_s), dtype=bool)

    def take(scene: int) -> None:
        free[slice(*np.searchsorted(timeline_s, timeline_s[scene] + [1 - APART_S, APART_S]))] = False

    for scene in asked:
        take(scene)
    chosen: list[int] = []
    while len(chosen) < count and (open_to_ask := free[pool[ranking]]).any():
        chosen.append(int(ranking[open_to_ask.argmax()]))
        take(pool[chosen[-1]])
    return chosen or ranking[:count].tolist()
