"""Scenes as a learner sees them, and how they are split in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from agent.scenes.library import Library
from agent.scenes.past import OUTCOME_S, Scenes
from agent.scenes.picture import Floats, Integers, Mask

UNLABELLED = -1
GAP_S = 900
FEWEST_TO_TRAIN = 10


@dataclass(frozen=True)
class Examples:
    features: Floats
    timeline_s: Floats  # ascending
    outcome: Floats  # NaN where it is not known
    codes: Integers  # of the classes, or UNLABELLED

    @classmethod
    def of(cls, scenes: Scenes, codes: Integers) -> Self:
        return cls(scenes.features, scenes.timeline_s, scenes.outcome, codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Integers | Mask) -> "Examples":
        return Examples(self.features[rows], self.timeline_s[rows], self.outcome[rows], self.codes[rows])

    def labelled(self, most: int | None = None) -> "Examples":
        return self[evenly(np.flatnonzero(self.codes != UNLABELLED), most or len(self))]

    @property
    def spell(self) -> Integers:
        """Numbers the stretches of `OUTCOME_S`. The scenes of one share most of their future, and count as one."""
        numbers: Integers = np.unique(self.timeline_s // OUTCOME_S, return_inverse=True)[1]
        return numbers

    @property
    def weight(self) -> Floats:
        """It sums to the number of spells."""
        shares: Floats = 1 / np.bincount(spell := self.spell)[spell]
        return shares

    def blocks(self, count: int) -> Iterator[tuple["Examples", "Examples"]]:
        """Scenes to train on and labelled ones to test on, with a gap between: the next minute is no test."""
        moments_s = self.timeline_s
        for test in filter(len, np.array_split(np.flatnonzero(self.codes != UNLABELLED), count)):
            train = self[(moments_s < moments_s[test[0]] - GAP_S) | (moments_s > moments_s[test[-1]] + GAP_S)]
            codes = train.codes[train.codes != UNLABELLED]
            if len(codes) >= FEWEST_TO_TRAIN and len(np.unique(codes)) > 1:
                yield train, self[test]


def codes_of(library: Library) -> Integers:
    """The labels that it was given, without the classes that it worked out for its other scenes."""
    return np.where(library.labelled, library.label, UNLABELLED)


def evenly(rows: Integers, most: int) -> Integers:
    """At most so many of the rows, evenly spaced."""
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp))
