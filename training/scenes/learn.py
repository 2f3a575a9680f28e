"""From scenes and some labels to a library: the metric that compares them, and the rule that classes them."""

from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA

from agent.scenes.features import COUNT, NAMES
from agent.scenes.library import About, Library
from agent.scenes.metric import EPISODE_S, FAMILIAR_AMONG, Metric, distances, leave_out_episode, nearest_episodes
from agent.scenes.past import Scenes
from agent.scenes.picture import Floats, Integers
from agent.scenes.slices import complete
from training.scenes.examples import UNLABELLED, Examples, evenly
from training.scenes.outlook import fit_outlook, standardisation, unit
from training.scenes.rules import Rule, classify, odds_by_count, odds_by_outlook
from training.scenes.svm2l import SVM2L
from training.scenes.triplets import psd_root

VARIANCE = 0.85
LEAST_WEIGHT = 0.05
MAX_ANCHORS = 10_000
# The spread of the scenes along the outlook, along the count, and in all the rest together.
OUTLOOK_WEIGHT, COUNT_WEIGHT, REST_WEIGHT = 1.0, 0.7, 1.0
# With fewer labelled spells than this, which is five hours of traffic, the count is the rule to beat.
ENOUGH_SPELLS = 30
CHOOSING_BLOCKS, CHOOSING_SCENES, SURE_ERRORS = 4, 800, 2
# A scene is unfamiliar if it is a quarter stranger than nearly any of a sample of the library's own.
CALIBRATION_SCENES, CALIBRATION_QUANTILE, CALIBRATION_MARGIN = 200, 0.99, 1.25


def principal_metric(features: Floats, variance: float = VARIANCE, codes: Integers | None = None) -> Metric:
    """Euclidean distance between the principal components that keep this share of the variance.

    With labels, each standardised feature is first weighted by how well it tells the classes apart. Otherwise the
    many features that say nothing of the class fill the components and crowd out the few that do.
    """
    mean, scale, values = standardisation(features[:, : len(NAMES)])
    weight = np.ones(len(mean))
    if codes is not None and len(np.unique(codes[known := codes != UNLABELLED])) > 1:
        weight = np.maximum(_correlation_ratio(values[known], codes[known]), LEAST_WEIGHT)
    axes = np.eye(len(mean))
    if variance < 1 and np.ptp(values, axis=0).any():
        axes = PCA(variance, svd_solver="covariance_eigh").fit(values * weight).components_.T
    return Metric(mean, scale, weight[:, None] * axes, np.array(np.inf))


def _correlation_ratio(values: Floats, codes: Integers) -> Floats:
    centred = values - values.mean(axis=0)
    between = sum(np.sum(codes == code) * centred[codes == code].mean(axis=0) ** 2 for code in np.unique(codes))
    ratio: Floats = np.sqrt(between / np.maximum((centred**2).sum(axis=0), 1e-9))
    return ratio


def candidates(examples: Examples, variance: float = VARIANCE) -> dict[Rule, Metric]:
    """One metric, under each rule. The outlook and the count have axes of their own, so nothing drowns them."""
    principal = principal_metric(examples.features, variance, examples.codes)
    values, anchors = principal.standardise(examples.features), examples.labelled(MAX_ANCHORS)
    points = principal.place(anchors.features)
    # Neighbouring minutes are alike under any metric and teach nothing, so triplets join different episodes.
    learned = SVM2L().fit(points, anchors.codes, groups=anchors.timeline_s // EPISODE_S).get_mahalanobis_matrix()
    # At least half stays Euclidean: labels are noisy, and a similar scene must also be alike in what they ignore.
    trust = (spells := anchors.weight.sum()) / (spells + ENOUGH_SPELLS)
    rest = principal.projection @ psd_root(trust * learned + np.eye(points.shape[1]))
    outlook, count = fit_outlook(examples, values), unit(np.eye(values.shape[1])[COUNT], values)
    axes = np.column_stack(
        [OUTLOOK_WEIGHT * outlook, COUNT_WEIGHT * count, REST_WEIGHT * _of_unit_spread(rest, values)]
    )
    metric = replace(principal, projection=_of_unit_spread(axes, values))
    return {
        "count": replace(metric, odds=odds_by_count(anchors)),
        "outlook": replace(metric, odds=odds_by_outlook(examples, anchors)),
        "vote": metric,
    }


def _of_unit_spread(projection: Floats, values: Floats) -> Floats:
    scaled: Floats = projection / (np.sqrt(np.var(values @ projection, axis=0).sum()) or 1)
    return scaled


def choose_rule(examples: Examples, variance: float = VARIANCE) -> Rule:
    """The usual rule for so many labels, unless another is surely better on blocks of time held out of them."""
    known = examples.labelled(CHOOSING_SCENES)
    usual: Rule = "outlook" if known.spell.max() + 1 >= ENOUGH_SPELLS else "count"
    right: dict[Rule, list[bool]] = {}
    moments_s: list[float] = []
    for train, test in known.blocks(CHOOSING_BLOCKS):
        moments_s.extend(test.timeline_s)
        for rule, metric in candidates(train, variance).items():
            right.setdefault(rule, []).extend(classify(metric, train, test.features)[0] == test.codes)
    if not right:
        return usual
    # A rule that is lucky for ten minutes is often lucky for the next, so each episode is one piece of evidence.
    episode = np.unique(np.array(moments_s) // EPISODE_S, return_inverse=True)[1]

    def surely_gained(rule: Rule) -> float:
        gains = np.bincount(episode, np.subtract(right[rule], right[usual], dtype=float))
        return float(gains.sum() - SURE_ERRORS * np.sqrt((gains**2).sum()))

    return max([usual, *right], key=surely_gained)


def learn_metric(examples: Examples, variance: float = VARIANCE) -> Metric:
    return candidates(examples, variance)[choose_rule(examples, variance)]


def make_library(about: About, scenes: Scenes, codes: Integers) -> Library:
    examples = Examples.of(scenes, codes)
    metric, labelled, label = learn_metric(examples, about.variance), codes != UNLABELLED, codes.astype(np.int16)
    if not labelled.all():
        label[~labelled] = classify(metric, examples, scenes.features[~labelled])[0]
    return Library(about, scenes, replace(metric, familiar_within=_familiar_within(metric, scenes)), label, labelled)


def _familiar_within(metric: Metric, scenes: Scenes) -> Floats:
    points, strangeness = metric.place(scenes.features), []
    for scene in evenly(np.arange(len(scenes)), CALIBRATION_SCENES).tolist():
        distance = complete(distances(points, points[scene]))
        leave_out_episode(distance, scenes.timeline_s, scene)
        if nearest := nearest_episodes(distance, scenes.timeline_s, FAMILIAR_AMONG):
            strangeness.append(metric.strangeness(scenes.features[scene], scenes.features[nearest]))
    # With one episode there is nothing to go by, but two of its standardised scenes are about √2 apart.
    return np.array(CALIBRATION_MARGIN * np.quantile(strangeness or [np.sqrt(2)], CALIBRATION_QUANTILE))
