"""Maximally collapsing metric learning (Globerson and Roweis), one of the paper's peers, which no package has."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from agent.scenes.picture import Floats
from training.scenes.svm2l import LinearMetric


class MCML(LinearMetric):
    """Each sample picks a neighbour with a chance that falls with their distance. The metric brings that as near as it
    can, by KL divergence, to picking evenly among its own class.

    The problem is convex in M. It is solved over a square L, with M = LᵀL, which needs no projection.
    """

    def __init__(self, max_iter: int = 100) -> None:
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        samples, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        scale = np.sqrt(samples.var(axis=0).sum()) or 1
        samples, features = (samples - samples.mean(axis=0)) / scale, samples.shape[1]
        friends = (labels[:, None] == labels) & ~np.eye(len(labels), dtype=bool)
        ideal = friends / np.maximum(friends.sum(axis=1, keepdims=True), 1)
        result = minimize(
            divergence, np.eye(features).ravel(), (samples, ideal), "L-BFGS-B", True, options={"maxiter": self.max_iter}
        )
        self.components_, self.n_iter_ = result.x.reshape(features, features) / scale, max(result.nit, 1)
        return self


def divergence(root: Floats, samples: Floats, ideal: Floats) -> tuple[float, Floats]:
    """The mean over the samples, less a constant, and its gradient in L."""
    points = samples @ root.reshape(samples.shape[1], -1).T
    nearness = 2 * points @ points.T - (points**2).sum(axis=1)  # -d², but for a constant in each row
    np.fill_diagonal(nearness, -1e300)
    log_chance = nearness - logsumexp(nearness, axis=1, keepdims=True)
    pull = ideal - np.exp(log_chance) * ideal.sum(axis=1, keepdims=True)
    pull = pull + pull.T
    gradient = 2 * (points * pull.sum(axis=1, keepdims=True) - pull @ points).T @ samples
    return -float((ideal * log_chance).sum()) / len(samples), gradient.ravel() / len(samples)
