"""The pilots of an exercise: their memory, judgement and behaviour."""

from agent.pilot.outcome import Answer, Outcome
from agent.pilot.pilot import Pilot
from bridge.messages.controls import PilotSettings as Settings

__all__ = ["Answer", "Outcome", "Pilot", "Settings"]
