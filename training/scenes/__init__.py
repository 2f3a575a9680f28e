"""Metric learning for traffic scenes, and the building and labelling of scene libraries."""

from training.scenes.asvm2l import ASVM2L
from training.scenes.svm2l import SVM2L

__all__ = ["ASVM2L", "SVM2L"]
