"""Which aircraft a feature counts. Each aircraft of a scene has a bit for each of these."""

import numpy as np
from numpy.typing import NDArray

Roles = NDArray[np.uint32]

# The order is stored in libraries.
ROLES = (
    "outside",  # the sector
    "counted",  # by a feature that has no bit of its own
    "climbing",
    "descending",
    "entered",
    "heading_changes",
    "close_pairs",
    "converging_pairs",
    "crossing_pairs",
    "opposite_pairs",
    "close_in_6_min",
    "close_in_10_min",
    "inflow_in_5_min",
)
BITS = {name: np.uint32(1 << place) for place, name in enumerate(ROLES)}
OUTSIDE = BITS["outside"]


def bit_of(feature: str) -> np.uint32:
    return BITS.get(feature, BITS["counted"])
