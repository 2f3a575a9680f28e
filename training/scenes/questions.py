"""Which scenes of a library a controller is asked about next."""

import numpy as np

from agent.scenes.library import Library
from agent.scenes.picture import Floats, Integers
from training.scenes.answers import Question
from training.scenes.committee import consult, spread_out
from training.scenes.identity import Seen
from training.scenes.learn import UNLABELLED, classify, learn_metric, principal_metric

BATCH = 10
# While there are others, no question is this near in time to one already asked.
APART_S = 600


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

    points = learn_metric(scenes.features, scenes.timeline_s, codes, variance).place(scenes.features)
    opinion = consult(points[known], codes[known], points[pool])
    chosen = _apart(scenes.timeline_s, pool, opinion.ranking(opinion.doubt), asked)
    foretold = classify(points[known], codes[known], points[pool[chosen]])
    return [
        question(scene).model_copy(update={"votes": [classes[vote] for vote in votes], "foretold": classes[code]})
        for scene, votes, code in zip(pool[chosen].tolist(), opinion.votes[chosen], foretold, strict=True)
    ]


def _apart(timeline_s: Floats, pool: Integers, ranking: Integers, asked: list[int]) -> list[int]:
    """The first of the ranking that are not the neighbouring minutes of another question."""
    free = np.ones(len(timeline_s), dtype=bool)

    def take(scene: int) -> None:
        free[slice(*np.searchsorted(timeline_s, timeline_s[scene] + [1 - APART_S, APART_S]))] = False

    for scene in asked:
        take(scene)
    chosen: list[int] = []
    while len(chosen) < BATCH and (open_to_ask := free[pool[ranking]]).any():
        chosen.append(int(ranking[open_to_ask.argmax()]))
        take(pool[chosen[-1]])
    return chosen or ranking[:BATCH].tolist()
