"""An airport of the simulator openScope (github.com/openscope/openscope), read as an exercise."""

from bridge.openscope.airport import Airport, read_airport

__all__ = ["Airport", "read_airport"]
