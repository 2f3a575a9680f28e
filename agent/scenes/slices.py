"""Work that pauses often, so that a caller with something more urgent is never kept waiting."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

# Yields after about a millisecond of work, and returns its result.
Sliced = Generator[None, None, T]


def complete(work: Sliced[T]) -> T:
    """Do all that is left of the work."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: T = finished.value
            return result
