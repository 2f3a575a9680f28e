"""The pilots of an exercise: their memory, judgement and behaviour."""

from agent.pilot.outcome import Answer, Call, Outcome
from agent.pilot.pilot import Pilot
from agent.pilot.settings import Settings

__all__ = ["Answer", "Call", "Outcome", "Pilot", "Settings"]
