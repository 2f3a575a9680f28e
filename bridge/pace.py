"""How the instructor wants the simulator to run."""

from typing import Annotated

from pydantic import Field

from bridge.settings import Strict


class Pace(Strict):
    paused: bool = False
    pace: Annotated[float, Field(ge=0.1, le=1000)] = 1.0  # times real time
    until_s: float | None = None  # wait on reaching this time

    def holds(self, time_s: float) -> bool:
        return self.paused or (self.until_s is not None and time_s >= self.until_s)
