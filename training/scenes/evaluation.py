"""How well scenes are classified at times that the metric has not seen, beside the baselines it must beat."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from agent.scenes.features import NAMES
from agent.scenes.library import Scenes
from agent.scenes.picture import Floats, Integers
from training.scenes.learn import UNLABELLED, VARIANCE, classify, evenly, learn_metric, principal_metric

BLOCKS, GAP_S = 6, 900
MAX_TESTED = 12_000


def time_blocks(timeline_s: Floats, codes: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Labelled scenes to train and to test on, with a gap between. Shuffling would test on the neighbouring minute."""
    labelled = evenly(np.flatnonzero(codes != UNLABELLED), MAX_TESTED)
    for test in filter(len, np.array_split(labelled, BLOCKS)):
        moments_s = timeline_s[labelled]
        train = labelled[(moments_s < timeline_s[test[0]] - GAP_S) | (moments_s > timeline_s[test[-1]] + GAP_S)]
        if len(train) >= 10 and len(np.unique(codes[train])) > 1:
            yield train, test


def accuracies(scenes: Scenes, codes: Integers, variance: float = VARIANCE) -> dict[str, float]:
    """Each method's, in per cent. Empty if the history is too short to split."""
    right: dict[str, list[bool]] = {}
    count = [NAMES.index("aircraft")]
    for train, test in time_blocks(scenes.timeline_s, codes):
        known, labels, unseen = scenes.features[train], codes[train], scenes.features[test]
        plain = principal_metric(known, variance)
        predicted = {
            "aircraft count alone": LogisticRegression(max_iter=1_000)
            .fit(known[:, count], labels)
            .predict(unseen[:, count]),
            "Euclidean, 3 neighbours": KNeighborsClassifier(3)
            .fit(plain.place(known), labels)
            .predict(plain.place(unseen)),
        }
        for name, metric in {
            "Euclidean, the tagger's vote": plain,
            "the same with features weighted": principal_metric(known, variance, labels),
            "the learned metric (in use)": learn_metric(known, scenes.timeline_s[train], labels, variance),
        }.items():
            predicted[name] = classify(metric.place(known), labels, metric.place(unseen))
        for name, answers in predicted.items():
            right.setdefault(name, []).extend(answers == codes[test])
    return {name: 100 * float(np.mean(hits)) for name, hits in right.items()}


def report(scenes: Scenes, codes: Integers, variance: float = VARIANCE) -> str:
    lines = [f"{accuracy:11.1f}%  {method}" for method, accuracy in accuracies(scenes, codes, variance).items()]
    if not lines:
        return "There are too few labelled scenes, far enough apart in time, to measure the accuracy."
    return "\n".join([f"Accuracy on unseen blocks of time, {GAP_S // 60} min from any training scene:", *lines])
