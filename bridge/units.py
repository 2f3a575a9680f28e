"""Conversions between units of length."""

METRES_PER_FOOT = 0.3048
FEET_PER_METRE = 1 / METRES_PER_FOOT
