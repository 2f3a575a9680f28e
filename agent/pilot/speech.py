"""A call that a crew is about to make."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.phraseology.words import Words
from bridge.aviation.commands import Command
from bridge.aviation.replies import CallType


class Speech(NamedTuple):
    type: CallType
    parts: Sequence[Words]
    flown: Sequence[Command] = ()
    requested: Sequence[Command] = ()
