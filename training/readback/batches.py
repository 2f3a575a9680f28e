"""Batches of examples, the same for the same key, built ahead in other processes."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from random import Random

from torch.utils.data import DataLoader, Dataset

from training.readback.examples import Example

Stream = Callable[[int], Iterable[Example]]  # endless, and the same for the same seed
Batch = list[Example]
_POOL = 40  # batches drawn at once and sorted by length, so that little is padding
_MOST_BUILDERS = 8


@dataclass(frozen=True)
class _Pools(Dataset[list[Batch]]):
    stream: Stream
    size: int
    key: str

    def __getitem__(self, number: int) -> list[Batch]:
        random, size = Random(f"{self.key}/{number}"), self.size
        drawn = sorted(islice(self.stream(random.getrandbits(63)), size * _POOL), key=lambda example: example.length)
        pool = [drawn[at : at + size] for at in range(0, len(drawn), size)]
        random.shuffle(pool)
        return pool


def builders(on_a_gpu: bool, trainers: int) -> int:
    """How many processes each trainer has for this. One keeps up with a CPU.

    They are forked, which only Linux does safely. A thread would hold the interpreter's lock against the trainer.
    """
    if sys.platform != "linux":
        return 0
    return max(1, min(len(os.sched_getaffinity(0)) // trainers - 1, _MOST_BUILDERS)) if on_a_gpu else 1


def batches(stream: Stream, size: int, key: str, steps: range, workers: int) -> Iterator[Batch]:
    """One for each step. With no `workers`, this thread builds them."""
    numbers = range(steps.start // _POOL, math.ceil(steps.stop / _POOL)) if steps else range(0)
    workers = min(workers, max(len(numbers) - 1, 0))  # the first pool has to be waited for anyway
    pools = DataLoader(
        _Pools(stream, size, key),
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        collate_fn=list,
        multiprocessing_context="fork" if workers else None,
    )
    skip = steps.start % _POOL
    return islice(chain.from_iterable(pools), skip, skip + len(steps))
