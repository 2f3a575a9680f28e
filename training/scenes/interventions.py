"""What was done: clearances where they are known, else the manoeuvres seen in the tracks."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from agent.scenes.picture import Floats, Integers, wrap_deg
from agent.scenes.tracks import is_landing
from agent.scenes.wording import CHINESE, level_words
from bridge.aviation.commands import Command, Direction
from bridge.aviation.levels import LOW_TRANSITION, clearable_ft, level_at
from bridge.aviation.separation import AIRBORNE_KT


class Intervention(NamedTuple):
    timeline_s: float
    callsign: str
    source: Literal["clearance", "track"]
    commands: Sequence[Command]
    text: str
    text_zh: str

    def fields(self) -> dict[str, Any]:
        commands = [command.model_dump() for command in self.commands]
        return {"source": self.source, "text": self.text, "text_zh": self.text_zh, "commands": commands}


def level_change(level_ft: int, climbing: bool, finished: bool = True) -> tuple[list[Command], str, str]:
    direction = "climb" if climbing else "descend"
    bound: Literal["at_least", "at_most"] | None = None if finished else "at_least" if climbing else "at_most"
    command = level_at(level_ft, LOW_TRANSITION).changed(direction=direction, bound=bound)
    english, chinese = (
        (f"FL{level_ft // 100}",) * 2 if command.is_flight_level else (f"{level_ft} ft", f"{level_ft}英尺")
    )
    return [command], *level_words(direction, finished, (english, chinese))


def turn(by_deg: int) -> tuple[list[Command], str, str]:
    direction: Direction = "right" if by_deg > 0 else "left"
    degrees = abs(by_deg)
    command = Command(action="turn", value=degrees, direction=direction)
    return [command], f"turn {direction} {degrees} degrees", f"{CHINESE[direction]}{degrees}度"


def _speed_change(speed_kt: int, faster: bool) -> tuple[list[Command], str, str]:
    english, chinese = ("speed up", "增速") if faster else ("slow", "减速")
    command = Command(action="speed", value=speed_kt, unit="kt")
    return [command], f"{english} to {speed_kt} kt over the ground", f"{chinese}到地速{speed_kt}节"


def manoeuvres(states: pd.DataFrame) -> Iterator[Intervention]:
    """The climbs, descents, turns and speed changes of resampled flights."""
    timeline_s, callsign = states["timeline_s"].to_numpy(), states["callsign"].to_numpy()
    altitude_ft, speed_kt = states["altitude_ft"].to_numpy(), states["groundspeed_kt"].to_numpy()
    flying = (np.diff(states["flight"]) == 0) & (speed_kt[1:] >= AIRBORNE_KT)
    climbed_ft, turned_deg = np.diff(altitude_ft) * flying, wrap_deg(np.diff(states["track_deg"])) * flying

    for start, end, total in _runs(climbed_ft, each=120, total=750):
        finished = bool(end < len(flying) and flying[end])
        last = not (end + 2 < len(flying) and flying[end : end + 3].all())
        if total < 0 and is_landing(altitude_ft[end], speed_kt[end], last=last):
            change = [Command(action="land")], "descend to land", "下降着陆"
        else:
            level_ft = clearable_ft(altitude_ft[end], metric=False, way=0 if finished else -total)
            change = level_change(level_ft, total > 0, finished)
        yield Intervention(timeline_s[start], callsign[start], "track", *change)
    for start, _, total in _runs(turned_deg, each=3, total=15):
        yield Intervention(timeline_s[start], callsign[start], "track", *turn(5 * round(total / 5)))
    # In a climb or a turn, the ground speed changes with the air and the wind.
    steady = flying & (np.abs(climbed_ft) < 120) & (np.abs(turned_deg) < 3)
    for start, end, total in _runs(np.diff(speed_kt) * steady, each=3, total=20):
        yield Intervention(
            timeline_s[start], callsign[start], "track", *_speed_change(int(round(speed_kt[end], -1)), total > 0)
        )


def _runs(changes: Floats, each: float, total: float) -> Iterator[tuple[int, int, float]]:
    """The first row, last row and sum of each run of changes one way, all over `each`, that add up to over `total`."""
    way = np.sign(changes) * (np.abs(changes) > each)
    edges: Integers = np.flatnonzero(np.diff(way, prepend=0, append=0))
    sums = np.diff(np.concatenate([[0], np.cumsum(changes * np.abs(way))])[edges])
    large = np.abs(sums) > total
    return zip(edges[:-1][large].tolist(), edges[1:][large].tolist(), sums[large].tolist(), strict=True)
