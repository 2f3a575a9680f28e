"""Generated clearances of every kind on any chart, each with a verdict that reads only the aircraft's track."""

from tools.clearances import lateral, runways, vertical
from tools.clearances.cases import KINDS, Case, Draw

__all__ = ["KINDS", "Case", "Draw", "lateral", "runways", "vertical"]
