"""From scenes and some labels to a library: standardising, PCA, then the learned metric."""

from dataclasses import replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from agent.scenes.library import About, Library, Scenes
from agent.scenes.metric import (
    EPISODE_S,
    FAMILIAR_AMONG,
    Metric,
    distances,
    leave_out_episode,
    nearest_episodes,
    steady,
    voters_among,
)
from agent.scenes.picture import Floats, Integers
from agent.scenes.slices import complete
from training.scenes.svm2l import SVM2L
from training.scenes.triplets import psd_root

VARIANCE = 0.85
UNLABELLED = -1
# A feature that hardly varies in the history is not blown up to the size of the others.
LEAST_SCALE = 0.1
LEAST_WEIGHT = 0.05
MAX_ANCHORS = 10_000
# A scene is unfamiliar if it is a quarter stranger than nearly any of a sample of the library's own.
CALIBRATION_SCENES, CALIBRATION_QUANTILE, CALIBRATION_MARGIN = 200, 0.99, 1.25


def principal_metric(features: Floats, variance: float = VARIANCE, codes: Integers | None = None) -> Metric:
    """Euclidean distance between the principal components that keep this share of the variance.

    With labels, each standardised feature is first weighted by how well it tells the classes apart. Otherwise the
    many features that say nothing of the class fill the components and crowd out the few that do.
    """
    values = steady(features).astype(float)
    mean, scale = values.mean(axis=0), np.maximum(values.std(axis=0), LEAST_SCALE)
    values = (values - mean) / scale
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


def learn_metric(features: Floats, timeline_s: Floats, codes: Integers, variance: float = VARIANCE) -> Metric:
    """Neighbouring minutes are alike under any metric and teach nothing, so triplets join different episodes."""
    principal = principal_metric(features, variance, codes)
    anchors = evenly(np.flatnonzero(codes != UNLABELLED), MAX_ANCHORS)
    points = principal.place(features[anchors])
    learned = SVM2L(max_iter=100).fit(points, codes[anchors], groups=timeline_s[anchors] // EPISODE_S)
    # Half the metric stays Euclidean: labels are noisy, and a similar scene must also be alike in what they ignore.
    projection = principal.projection @ psd_root(learned.get_mahalanobis_matrix() + np.eye(points.shape[1]))
    # One unit of distance is the spread of the scenes.
    spread = np.sqrt(np.var(principal.standardise(features) @ projection, axis=0).sum())
    return replace(principal, projection=projection / (spread or 1))


def classify(known: Floats, codes: Integers, points: Floats) -> Integers:
    """The live tagger's vote, for many scenes at once."""
    voted: Integers = KNeighborsClassifier(voters_among(len(known))).fit(known, codes).predict(points)
    return voted


def make_library(about: About, scenes: Scenes, codes: Integers) -> Library:
    metric = learn_metric(scenes.features, scenes.timeline_s, codes, about.variance)
    points, labelled = metric.place(scenes.features), codes != UNLABELLED
    label = codes.astype(np.int16)
    if not labelled.all():
        label[~labelled] = classify(points[labelled], codes[labelled], points[~labelled])
    return Library(
        about, scenes, replace(metric, familiar_within=_familiar_within(metric, scenes, points)), label, labelled
    )


def _familiar_within(metric: Metric, scenes: Scenes, points: Floats) -> Floats:
    strangeness = []
    for scene in evenly(np.arange(len(scenes)), CALIBRATION_SCENES).tolist():
        distance = complete(distances(points, points[scene]))
        leave_out_episode(distance, scenes.timeline_s, scene)
        if nearest := nearest_episodes(distance, scenes.timeline_s, FAMILIAR_AMONG):
            strangeness.append(metric.strangeness(scenes.features[scene], scenes.features[nearest]))
    # With one episode there is nothing to go by, but two of its standardised scenes are about √2 apart.
    return np.array(CALIBRATION_MARGIN * np.quantile(strangeness or [np.sqrt(2)], CALIBRATION_QUANTILE))


def evenly(rows: Integers, most: int) -> Integers:
    """At most so many of the rows, evenly spaced."""
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp))
