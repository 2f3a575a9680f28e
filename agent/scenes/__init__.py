"""Tags live traffic with its class and the most similar scenes of a library."""

from agent.scenes.library import DEFAULT_LIBRARY, Library
from agent.scenes.tagger import Tagger, Tagging

__all__ = ["DEFAULT_LIBRARY", "Library", "Tagger", "Tagging"]
