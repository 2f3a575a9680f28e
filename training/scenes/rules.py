"""The rules that can give a scene its class: odds from the count, odds from the outlook, or its neighbours' vote."""

from typing import Literal

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from agent.scenes.features import COUNT, NAMES
from agent.scenes.metric import Metric, steady, voters_among
from agent.scenes.picture import Floats, Integers
from training.scenes.examples import Examples
from training.scenes.outlook import fit_outlook, standardisation

Rule = Literal["count", "outlook", "vote"]

# How far the log odds may move with each, before any label is seen.
OUTLOOK_SPREAD, COUNT_SPREAD, FEATURE_SPREAD = 3.0, 0.5, 0.1
NEVER = -1e6  # the log odds of a class that has no label


def odds_by_count(known: Examples) -> Floats:
    """As `Metric.odds` has them."""
    weights = _logistic(known.features[:, [COUNT]], known.codes, None)
    return np.vstack([np.zeros((len(NAMES), weights.shape[1])), weights])


def odds_by_outlook(examples: Examples, known: Examples) -> Floats:
    """Every feature may add to the outlook, for classes that mean something else, as far as the labels warrant."""
    mean, scale, values = standardisation(examples.features)
    spreads = np.where(np.arange(len(mean)) == COUNT, COUNT_SPREAD, FEATURE_SPREAD)
    basis = np.column_stack([OUTLOOK_SPREAD * fit_outlook(examples, values), np.diag(spreads)])
    weights = _logistic((steady(known.features) - mean) / scale @ basis, known.codes, known.weight)
    by_features, by_routes = np.split(basis @ weights[:-1], [len(NAMES)])
    by_routes = by_routes / scale[len(NAMES) :, None]
    constant = weights[-1] - mean[len(NAMES) :] @ by_routes
    return np.vstack([by_features, np.zeros(weights.shape[1]), constant, by_routes])


def _logistic(inputs: Floats, codes: Integers, weight: Floats | None) -> Floats:
    """A row for each input and then the constant, and a column for each class."""
    present, weights = np.unique(codes), np.zeros((inputs.shape[1] + 1, codes.max() + 1))
    weights[-1] = np.where(np.bincount(codes), 0, NEVER)
    if len(present) > 1:
        model = LogisticRegression(max_iter=1_000).fit(inputs, codes, sample_weight=weight)
        weights[:, present[-len(model.coef_) :]] = np.vstack([model.coef_.T, model.intercept_])
    return weights


def rule_of(metric: Metric) -> Rule:
    return "vote" if not metric.odds.size else "outlook" if metric.odds[: len(NAMES)].any() else "count"


def classify(metric: Metric, examples: Examples, features: Floats) -> tuple[Integers, Floats]:
    """The live tagger's class and confidence, for many scenes at once."""
    if metric.odds.size:
        chances = metric.chances(features)
        return chances.argmax(axis=1), chances.max(axis=1)
    known = examples.labelled()
    voters = KNeighborsClassifier(voters_among(len(known))).fit(metric.place(known.features), known.codes)
    shares = voters.predict_proba(metric.place(features))
    return voters.classes_[shares.argmax(axis=1)], shares.max(axis=1)
