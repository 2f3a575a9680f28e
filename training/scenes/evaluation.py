"""How well scenes are classified at times that the metric has not seen, beside the baselines it must beat."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from agent.scenes.features import NAMES
from agent.scenes.metric import EPISODE_S
from agent.scenes.past import Scenes
from agent.scenes.picture import Floats, Integers, Mask
from agent.scenes.routes import Routes
from agent.scenes.sector import Sector
from training.scenes.examples import GAP_S, Examples
from training.scenes.forecasts import held_out
from training.scenes.learn import VARIANCE, candidates, choose_rule, principal_metric
from training.scenes.rules import Rule, classify

BLOCKS = 6
MAX_TESTED = 12_000
DRAWS = 2_000
RULES: dict[Rule, str] = {
    "count": "aircraft count alone",
    "vote": "the learned metric's vote",
    "outlook": "the learned outlook",
}
IN_USE = "chosen among these inside each fold (in use)"


class Trial(NamedTuple):
    right: dict[str, Mask]  # by method, for each scene tested
    timeline_s: Floats
    chosen: Counter[Rule]

    def interval(self, scores: Floats | Mask) -> tuple[float, float]:
        """95% for their mean, in per cent. Whole episodes are drawn anew, as the minutes of one go together."""
        episode: Integers = np.unique(self.timeline_s // EPISODE_S, return_inverse=True)[1]
        sums, sizes = np.bincount(episode, scores), np.bincount(episode)
        drawn = np.random.default_rng(0).multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), DRAWS)
        low, high = 100 * np.quantile((drawn * sums).sum(axis=1) / (drawn * sizes).sum(axis=1), [0.025, 0.975])
        return float(low), float(high)

    def gain(self, over: str, method: str = IN_USE) -> str:
        gains = np.subtract(self.right[method], self.right[over], dtype=float)
        return "{:+.1f} points ({:+.1f} to {:+.1f})".format(100 * gains.mean(), *self.interval(gains))

    def lines(self) -> list[str]:
        width = max(map(len, self.right))
        return [
            "{:11.1f}%  {}  {:5.1f} to {:.1f}".format(100 * hits.mean(), method.ljust(width), *self.interval(hits))
            for method, hits in self.right.items()
        ]


def trial(folds: Iterable[tuple[Examples, Examples]], variance: float = VARIANCE) -> Trial:
    """Each fold is scenes to train on, and others to test on, of which nothing is learned or chosen."""
    right: dict[str, list[bool]] = {}
    moments_s: list[float] = []
    chosen: Counter[Rule] = Counter()
    for train, test in folds:
        plain = principal_metric((known := train.labelled()).features, variance)
        three = KNeighborsClassifier(3).fit(plain.place(known.features), known.codes)
        predicted = {
            "Euclidean, 3 neighbours": three.predict(plain.place(test.features)),
            "Euclidean, the tagger's vote": classify(plain, train, test.features)[0],
        }
        metrics = candidates(train, variance)
        predicted |= {name: classify(metrics[rule], train, test.features)[0] for rule, name in RULES.items()}
        chosen[rule := choose_rule(train, variance)] += 1
        for name, answers in (predicted | {IN_USE: predicted[RULES[rule]]}).items():
            right.setdefault(name, []).extend(answers == test.codes)
        moments_s.extend(test.timeline_s)
    return Trial({name: np.array(hits) for name, hits in right.items()}, np.array(moments_s), chosen)


def time_blocks(examples: Examples) -> Iterable[tuple[Examples, Examples]]:
    few = len(examples) <= MAX_TESTED
    return (examples if few else examples.labelled(MAX_TESTED)).blocks(BLOCKS)


def report(scenes: Scenes, codes: Integers, sector: Sector, variance: float = VARIANCE) -> str:
    folds = time_blocks(Examples.of(scenes, codes))
    if scenes.features.shape[1] > len(NAMES):
        routes = Routes.of(scenes)
        folds = ((train, held_out(test, scenes, sector, routes)) for train, test in folds)
    if not (result := trial(folds, variance)).right:
        return "There are too few labelled scenes, far enough apart in time, to measure the accuracy."
    rules = ", ".join(f"{rule} {count}" for rule, count in result.chosen.most_common())
    return "\n".join(
        [
            f"Accuracy on unseen blocks of time, {GAP_S // 60} min from any training scene, with 95% intervals:",
            *result.lines(),
            f"Against the count, that is {result.gain(RULES['count'])}. The folds chose: {rules}.",
        ]
    )
