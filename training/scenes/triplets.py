"""Triplet constraints, and the SVM dual that turns them into a metric.

A triplet is an anchor x, a friend p of its class and a rival q of another. With a = x - q, b = x - p and
T = aaᵀ - bbᵀ, the margin ⟨M, T⟩ is d²(x, q) - d²(x, p). The primal minimises ½‖M‖² + CΣξ subject to ⟨M, T⟩ ≥ 1 - ξ.
The dual minimises ½‖ΣαT‖² - Σα over 0 ≤ α ≤ C, and M = ΣαT.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from agent.scenes.picture import Floats, Integers

DISTANCES_A_BLOCK = 1_000_000
STEP_GROWTH = 1.1


def nearest_friends_and_rivals(
    points: Floats, labels: Integers, groups: Integers | None, friends: int, rivals: int
) -> Integers:
    """Each point's nearest of its own class and of the others, outside its group; itself where there are too few.

    The result has a row for each friend, then for each rival. `labels` must be sorted.
    """
    count = len(points)
    found = np.empty((friends + rivals, count), dtype=np.intp)
    least = np.empty(found.shape, dtype=points.dtype)
    lengths = np.einsum("ij,ij->i", points, points)
    size = max(64, DISTANCES_A_BLOCK // count)
    for start in range(0, count, size):
        anchors = slice(start, start + size)
        block = (-2 * points[anchors]) @ points.T
        block += lengths
        row = np.arange(len(block))
        block[row, row + start] = np.inf
        if groups is not None:
            block[groups[anchors, None] == groups] = np.inf
        # Friends can only be among the columns of these anchors' classes.
        first, end = labels.searchsorted([labels[start], labels[anchors][-1] + 1])
        same = labels[anchors, None] == labels[first:end]
        own = np.where(same, block[:, first:end], np.inf)
        np.copyto(block[:, first:end], np.inf, where=same)
        for rank in range(friends + rivals):
            among = own if rank < friends else block
            found[rank, anchors] = nearest = among.argmin(axis=1)
            least[rank, anchors] = among[row, nearest]
            among[row, nearest] = np.inf
        found[:friends, anchors] += first
    return np.where(least < np.inf, found, np.arange(count))


class Solution(NamedTuple):
    matrix: Floats  # not yet positive semidefinite
    alpha: Floats
    iterations: int


def solve_dual(to_rivals: Floats, to_friends: Floats, upper: Floats, max_iter: int, tol: float) -> Solution:
    """Accelerated projected gradient descent, scaled by the kernel's diagonal. The kernel itself is never formed.

    `to_rivals` is rivals x anchors x features and `to_friends` is friends x anchors x features. Every pairing of
    the two is a triplet, so `upper`, the bound on α, is rivals x friends x anchors. It stops once the duality gap is
    under `tol` times the primal's value.
    """
    rivals, anchors, features = to_rivals.shape
    vectors = np.concatenate([to_rivals, to_friends])
    lengths = np.einsum("kij,kij->ki", vectors, vectors)
    products = np.einsum("rij,fij->rfi", to_rivals, to_friends)
    diagonal = np.maximum(lengths[:rivals, None] ** 2 + lengths[rivals:] ** 2 - 2 * products**2, 1e-6).ravel()
    vectors = vectors.reshape(-1, features)
    signs = _signs(rivals, len(to_friends))
    bound = upper.ravel().astype(vectors.dtype)

    # α, the gradient and M are affine in one another, so they are kept in one array and extrapolated together.
    size = len(bound)
    alpha, gradient, matrix = slice(size), slice(size, 2 * size), slice(2 * size, None)
    best = np.zeros(2 * size + features**2, dtype=vectors.dtype)
    best[gradient] = -1
    ahead, step, momentum, iteration = best, 1.0, 1.0, 0
    while iteration < max_iter:
        new_alpha = np.minimum(np.maximum(ahead[alpha] - step * ahead[gradient] / diagonal, 0), bound)
        weights = (signs @ new_alpha.reshape(-1, anchors)).reshape(-1, 1)
        new_matrix = (vectors * weights).T @ vectors
        moved, changed = new_alpha - ahead[alpha], new_matrix.ravel() - ahead[matrix]
        curvature, allowed = float(changed @ changed), float((moved * diagonal) @ moved)
        if step * curvature > allowed > 0:
            step = min(step / 1.5, allowed / curvature)
            continue
        iteration += 1
        squared = np.einsum("ij,ij->i", vectors @ new_matrix, vectors).reshape(-1, anchors)
        new = np.concatenate([new_alpha, (signs.T @ squared).ravel() - 1, new_matrix.ravel()])
        next_momentum = (1 + (1 + 4 * momentum**2) ** 0.5) / 2
        ahead = new + (momentum - 1) / next_momentum * (new - best)
        best, momentum, step = new, next_momentum, min(step * STEP_GROWTH, 1.0)
        if iteration % 10 == 0 and iteration < max_iter:
            norm, loss = float(best[matrix] @ best[matrix]), -float(bound @ np.minimum(best[gradient], 0))
            if norm + loss - best[alpha].sum() <= tol * (norm / 2 + loss):
                break
    return Solution(best[matrix].reshape(features, features), best[alpha].reshape(upper.shape), iteration)


@cache
def _signs(rivals: int, friends: int) -> Floats:
    """An anchor's vectors by its triplets. A vector's weight in M is the sum of their α, negated for a friend's."""
    return np.vstack([np.eye(rivals).repeat(friends, axis=1), -np.tile(np.eye(friends), rivals)]).astype(np.float32)


def psd_root(matrix: Floats) -> Floats:
    """L such that LLᵀ is the nearest positive semidefinite matrix, with the weightiest direction first."""
    values, vectors = np.linalg.eigh(matrix)
    positive = values > 0
    root: Floats = (vectors[:, positive] * np.sqrt(values[positive]))[:, ::-1]
    return root
