"""Recordings: every message in and out, in the order of processing, in one SQLite file."""

from bridge.recording.format import DEFAULT_RECORDING, is_recording
from bridge.recording.reader import Event, Recording, Span
from bridge.recording.runs import Run, choose_run, runs_of

__all__ = ["DEFAULT_RECORDING", "Event", "Recording", "Run", "Span", "choose_run", "is_recording", "runs_of"]
