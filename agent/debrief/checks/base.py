"""What a check is told."""

from agent.debrief.exchanges import Exchange
from agent.debrief.rubric import Limits
from agent.debrief.sky import Sky
from bridge.messages import Fields


class Check:
    def __init__(self, sky: Sky, limits: Limits) -> None:
        self.sky, self.limits = sky, limits

    def see(self) -> None:
        """The sky has a new picture."""

    def hear(self, exchange: Exchange) -> None:
        """An instruction with its reply, or a call. The flights still hold the clearances from before it."""

    def note(self, note: Fields) -> None:
        """An `instructor` message, or a simulator's report of one cockpit."""

    def finish(self) -> None:
        """The run is over."""
