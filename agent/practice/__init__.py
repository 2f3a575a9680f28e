"""Turns a past scene, or a moment of a recording, into an exercise in which its aircraft fly as they did."""

from agent.practice.exercise import MINUTES, Moment, exercise_of_moment
from agent.practice.recordings import of_recording
from agent.practice.sources import find_scene, hardest, libraries_of, of_scene

__all__ = [
    "MINUTES",
    "Moment",
    "exercise_of_moment",
    "find_scene",
    "hardest",
    "libraries_of",
    "of_recording",
    "of_scene",
]
