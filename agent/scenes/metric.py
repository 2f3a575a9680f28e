"""The learned metric, and the search for the nearest scenes under it."""

from dataclasses import dataclass, field

import numpy as np

from agent.scenes.features import COUNT, NAMES
from agent.scenes.picture import Floats, Integers, Mask
from agent.scenes.slices import Sliced

# Scenes nearer in time than this are one episode.
EPISODE_S = 1_800
VOTERS = 15
# A scene is familiar if it is like one of this many nearest episodes.
FAMILIAR_AMONG = 5
SCENES_A_SLICE = 25_000


def steady(features: Floats) -> Floats:
    """Most features are counts, whose square roots vary alike whether they are small or large."""
    return np.sqrt(features)


@dataclass(frozen=True)
class Metric:
    mean: Floats
    scale: Floats
    projection: Floats  # from standardised features, through their principal components, into the learned metric
    familiar_within: Floats  # one number: the greatest `strangeness` of a scene that is like the library's
    # Each class's log odds by the standardised features, the plain count, 1, and the forecast by routes if that is
    # used. With none, neighbours vote.
    odds: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def forecasts(self) -> bool:
        return len(self.odds) > len(NAMES) + 2

    def chances(self, features: Floats) -> Floats:
        """Of each class, by `odds`."""
        by_features, (by_count, constant), by_routes = np.split(self.odds, [len(NAMES), len(NAMES) + 2])
        odds = self.standardise(features) @ by_features + features[..., [COUNT]] * by_count + constant
        odds += steady(features[..., len(NAMES) :][..., : len(by_routes)]) @ by_routes
        chances: Floats = np.exp(odds - odds.max(axis=-1, keepdims=True))
        chances /= chances.sum(axis=-1, keepdims=True)
        return chances

    def standardise(self, features: Floats) -> Floats:
        return (steady(features[..., : len(NAMES)]) - self.mean) / self.scale

    def place(self, features: Floats) -> Floats:
        points: Floats = (self.standardise(features) @ self.projection).astype(np.float32, order="F")
        return points

    def strangeness(self, features: Floats, neighbours: Floats, known: Mask | slice = np.s_[:]) -> float:
        """How far a scene is from the likest of its neighbours in each `known` feature, whatever its weight."""
        gaps = (self.standardise(neighbours) - self.standardise(features))[:, known]
        return float(np.sqrt(np.mean(gaps**2, axis=1)).min())


def distances(points: Floats, point: Floats) -> Sliced[Floats]:
    # Not a matrix product: a BLAS library's threads can stall for milliseconds on a busy machine.
    squared, scratch = np.zeros(len(points), dtype=np.float32), np.empty(SCENES_A_SLICE, dtype=np.float32)
    for start in range(0, len(points), SCENES_A_SLICE):
        rows = slice(start, start + SCENES_A_SLICE)
        gaps = scratch[: len(squared[rows])]
        for column, value in zip(points[rows].T, point, strict=True):
            squared[rows] += np.square(np.subtract(column, value, out=gaps), out=gaps)
        yield
    return np.sqrt(squared)


def leave_out_episode(distance: Floats, timeline_s: Floats, scene: int) -> None:
    """Put the scenes of one episode out of reach, in place."""
    start = np.searchsorted(timeline_s, timeline_s[scene] - EPISODE_S, side="right")
    distance[start : np.searchsorted(timeline_s, timeline_s[scene] + EPISODE_S)] = np.inf


def nearest_episodes(distance: Floats, timeline_s: Floats, count: int) -> list[int]:
    """The nearest scene of each of the nearest episodes."""
    left = distance.copy()
    found: list[int] = []
    while len(found) < count and np.isfinite(left[scene := int(left.argmin())]):
        found.append(scene)
        leave_out_episode(left, timeline_s, scene)
    return found


def voters_among(labels: int) -> int:
    """Few labels get few voters."""
    return min(VOTERS, int(np.sqrt(labels)) | 1)


def vote(distance: Floats, label: Integers, labelled: Mask) -> tuple[int, float]:
    """The class of most of the nearest labelled scenes, and their share."""
    count = voters_among(int(np.count_nonzero(labelled)))
    distance = np.where(labelled, distance, np.inf)
    voters = np.argpartition(distance, count - 1)[:count]
    votes = label[voters[np.argsort(distance[voters], kind="stable")]]
    support = np.bincount(votes)[votes]
    return int(votes[support.argmax()]), float(support.max() / count)
