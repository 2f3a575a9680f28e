"""Metric learning as a support vector machine over triplets (Chen, Hou, Yuan and Zhang)."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtrtri
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from agent.scenes.picture import Floats, Integers
from training.scenes.triplets import nearest_friends_and_rivals, psd_root, solve_dual

COUNT = Interval(Integral, 1, None, closed="left")


class LinearMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A Mahalanobis metric M = LᵀL, where L is `components_`."""

    components_: Floats

    def transform(self, X: ArrayLike) -> Floats:
        """Map into the space where Euclidean distance is the learned metric."""
        check_is_fitted(self)
        points: Floats = validate_data(self, X, reset=False) @ self.components_.T
        return points

    def get_mahalanobis_matrix(self) -> Floats:
        check_is_fitted(self)
        return self.components_.T @ self.components_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class SVM2L(LinearMetric):
    """Learns a metric in which each sample's nearest of its own class are nearer, by a margin, than any other's.

    `SVM2L(n_rounds=1, whiten=0, max_iter=1000)` is the paper's algorithm. The metric is scaled to the trace of the
    Euclidean one, and is the Euclidean one where the labels give no triplet.

    Parameters
    ----------
    C : the cost of a violated triplet. Differences are scaled to unit length, so the data's scale does not matter.
    n_friends, n_rivals : how many neighbours of its own class, and of others, each sample is paired with.
    n_rounds : each round finds the triplets afresh under the mean metric of the rounds before it.
    whiten : from 0 to below 1, how far to even out the scatter between friends before solving.
    max_iter, tol : a round ends after this many steps, or at this relative duality gap. None is 10 to 30 steps, more
        for more samples: solving further did not classify better.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "C": [Interval(Real, 0, None, closed="neither")],
        "n_friends": [COUNT],
        "n_rivals": [COUNT],
        "n_rounds": [COUNT],
        "whiten": [Interval(Real, 0, 1, closed="left")],
        "max_iter": [COUNT, None],
        "tol": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        C: float = 1.0,
        *,
        n_friends: int = 3,
        n_rivals: int = 2,
        n_rounds: int = 2,
        whiten: float = 0.8,
        max_iter: int | None = None,
        tol: float = 1e-3,
    ) -> None:
        self.C = C
        self.n_friends = n_friends
        self.n_rivals = n_rivals
        self.n_rounds = n_rounds
        self.whiten = whiten
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Samples that share one of `groups`, such as the minutes of one episode, are never each other's neighbours."""
        self._validate_params()
        samples, labels = validate_data(self, X, y, dtype=np.float64)
        if labels.dtype.kind not in "iubU":
            check_classification_targets(labels)
        order = np.argsort(labels, kind="stable")
        codes = np.concatenate([[0], np.cumsum(labels[order[1:]] != labels[order[:-1]])])
        group_codes = None
        if groups is not None:
            check_consistent_length(samples, groups)
            group_codes = np.unique(groups, return_inverse=True)[1][order]
        samples = samples[order] - samples.mean(axis=0)
        samples = (samples / (np.abs(samples).max() or 1)).astype(np.float32)

        # The sum of the rounds' matrices has their roots, side by side, for a root.
        root = np.empty((samples.shape[1], 0), dtype=np.float32)
        self.n_iter_ = 0
        for _ in range(self.n_rounds):
            root = np.hstack([root, self._round(samples, samples @ root if root.size else samples, codes, group_codes)])
        features, rank = root.shape
        if rank > features:
            root = psd_root(root @ root.T)
        self.components_ = np.zeros((features, features)) if rank else np.eye(features)
        self.components_[: root.shape[1]] = root.T * np.sqrt(features / (np.vdot(root, root) or 1))
        return self

    def _round(self, samples: Floats, placed: Floats, labels: Integers, groups: Integers | None) -> Floats:
        """The root of a matrix of trace 1. It has no columns if the triplets teach nothing."""
        count, features = samples.shape
        neighbours = nearest_friends_and_rivals(placed, labels, groups, self.n_friends, self.n_rivals)
        found = neighbours != np.arange(count)
        upper = self.C * (found[self.n_friends :, None] & found[: self.n_friends])
        gaps = (samples - samples[neighbours]).reshape(-1, features)

        to_friends = gaps[: self.n_friends * count]
        scatter = (to_friends.T @ to_friends).astype(float)
        scatter *= self.whiten * features / (scatter.trace() or 1)
        scatter.flat[:: features + 1] += max(1 - self.whiten, 1e-4)
        whitening = dtrtri(np.linalg.cholesky(scatter), lower=True)[0].T.astype(np.float32)
        gaps = gaps @ whitening
        gaps *= np.sqrt(len(gaps) / (np.vdot(gaps, gaps) or 1))
        gaps = gaps.reshape(-1, count, features)

        max_iter = self.max_iter or min(max(count // 15, 10), 30)
        solution = solve_dual(gaps[self.n_friends :], gaps[: self.n_friends], upper, max_iter, self.tol)
        self.n_iter_ += solution.iterations
        root: Floats = whitening @ psd_root(solution.matrix)
        return root / (np.sqrt(np.vdot(root, root)) or 1)
