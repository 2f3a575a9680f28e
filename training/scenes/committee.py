"""Query by committee: which samples to ask about next."""

from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.neighbors import NearestNeighbors

from agent.scenes.picture import Floats, Integers

MEMBERS = (1, 3, 5)
# How many neighbours are searched for the nearest of another class.
MARGIN_AMONG = 20


class Opinion(NamedTuple):
    votes: Integers  # samples x members
    doubt: Floats  # the distance to the nearest neighbour over that to the nearest of another class: 0 to 1

    def ranking(self, ties: Floats) -> Integers:
        """The samples with the most distinct votes first, and among those the highest `ties`."""
        distinct = np.count_nonzero(np.diff(np.sort(self.votes, axis=1), axis=1), axis=1)
        order: Integers = np.lexsort((-ties, -distinct))
        return order


def consult(known: Floats, labels: Integers, pool: Floats) -> Opinion:
    """What 1-, 3- and 5-NN make of each of the pool. A tied vote goes to the lowest label, as in scikit-learn."""
    distance, neighbours = NearestNeighbors(n_neighbors=min(MARGIN_AMONG, len(known))).fit(known).kneighbors(pool)
    theirs = labels[neighbours]
    votes = np.column_stack([_majority(theirs[:, :member]) for member in MEMBERS])
    other = np.where(theirs != theirs[:, :1], distance, 2 * distance[:, -1:]).min(axis=1)
    return Opinion(votes, distance[:, 0] / np.maximum(other, 1e-12))


def _majority(labels: Integers) -> Integers:
    labels = np.sort(labels, axis=1)
    support = (labels[:, :, None] == labels[:, None, :]).sum(axis=2)
    winners: Integers = labels[np.arange(len(labels)), support.argmax(axis=1)]
    return winners


def spread_out(points: Floats, count: int, random: np.random.RandomState) -> Integers:
    """Samples that cover the data, to ask about before there is a committee. Fewer if some are equal."""
    chosen = kmeans_plusplus(points, min(count, len(points)), random_state=random)[1]
    return np.array(list(dict.fromkeys(chosen.tolist())))
