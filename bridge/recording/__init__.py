"""Recordings: every message in and out, in the order of processing, in one SQLite file."""

from bridge.recording.format import DEFAULT_RECORDING, is_recording
from bridge.recording.reader import Event, Recording, Span

__all__ = ["DEFAULT_RECORDING", "Event", "Recording", "Span", "is_recording"]
