"""A scene's outlook: how many pairs are about to come close, as a weighted sum of its standardised features.

The weights start from those of much simulated traffic, and a library's own outcomes move them as far as their number
warrants: it is a Bayesian linear regression.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from agent.scenes.features import COUNT, NAMES, WHOLE_SECTOR
from agent.scenes.metric import steady
from agent.scenes.picture import Floats
from training.scenes.examples import Examples

START = Path(__file__).with_name("start.json")
# A feature that hardly varies in the history is not blown up to the size of the others.
LEAST_SCALE = 0.1
# How far, before any outcome is seen, the weight of the count, of a feature and of one level's feature may be from 0.
# That of the simulated outlook is 1.
COUNT_SPREAD, FEATURE_SPREAD, LEVEL_SPREAD = 0.5, 0.08, 0.04
FORECAST_SPREAD = 0.5  # of each feature of the forecast by routes
UNEXPLAINED = 0.5  # the share of the outcomes' variance that no feature tells
START_RIDGE = 0.3


def standardisation(features: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the scale, and the values under them."""
    values = steady(features).astype(float)
    mean, scale = values.mean(axis=0), np.maximum(values.std(axis=0), LEAST_SCALE)
    return mean, scale, (values - mean) / scale


def unit(axis: Floats, values: Floats) -> Floats:
    """Scaled so that the values spread by 1 along it."""
    return axis / max(float((values @ axis).std()), LEAST_SCALE)


@cache
def start() -> Floats:
    weights = json.loads(START.read_text())
    return np.array([weights.get(name, 0.0) for name in NAMES])


def fit_start(days: Sequence[Examples]) -> dict[str, float]:
    """Each day is standardised by itself. Levels are left out, as what one means depends on the airspace."""
    known = [day[~np.isnan(day.outcome)] for day in days]
    values = np.vstack([standardisation(day.features)[2][:, :WHOLE_SECTOR] for day in known])
    target = np.concatenate([_target(day.outcome) for day in known])
    weights = np.linalg.solve(values.T @ values + START_RIDGE * len(values) * np.eye(WHOLE_SECTOR), values.T @ target)
    return dict(zip(NAMES, weights.round(4).tolist(), strict=False))


def fit_outlook(examples: Examples, values: Floats) -> Floats:
    """`values` are the examples' standardised features, with or without the forecast by routes."""
    forecast = (0, values.shape[1] - len(NAMES))
    simulated, known = unit(np.pad(start(), forecast), values), ~np.isnan(examples.outcome)
    if not known.any():
        return simulated
    spreads = np.where(np.arange(len(NAMES)) < WHOLE_SECTOR, FEATURE_SPREAD, LEVEL_SPREAD)
    spreads[COUNT] = COUNT_SPREAD
    basis = np.column_stack([simulated, np.diag(np.pad(spreads, forecast, constant_values=FORECAST_SPREAD))])
    inputs = (values[known] - values[known].mean(axis=0)) @ basis
    weighted = inputs.T * examples[known].weight / UNEXPLAINED
    weights = np.linalg.solve(weighted @ inputs + np.eye(basis.shape[1]), weighted @ _target(examples.outcome[known]))
    return unit(basis @ weights, values) if weights.any() else simulated


def _target(outcome: Floats) -> Floats:
    target: Floats = standardisation(outcome[:, None])[2][:, 0]
    return target
