"""Losses of separation in the recorded traffic."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bridge.aviation.geometry import Position, distance_nm
from bridge.aviation.separation import AIRBORNE_KT, LEVEL_TOLERANCE_FT
from bridge.messages import Fields
from bridge.messages.controls import PilotSettings

CHUNK = 50_000  # positions examined together
MAX_PAIRS = 100_000  # found too close in them
MAX_LOSSES = 1000
HIGHEST_AIRPORT_FT = 15_000
STANDING_S = 30  # an aircraft whose position has not changed for this long has stopped


@dataclass
class Loss:
    callsigns: tuple[str, str]
    start_s: float
    end_s: float
    # At the closest point:
    distance_nm: float
    vertical_ft: float
    position: Position


class _Motion(NamedTuple):
    """Of an aircraft that reports no speed."""

    position: Position
    since_s: float
    flying: bool


class Separation:
    """Is fed pictures in order. A pair that stays too close from one to the next is one loss."""

    def __init__(self, minima: PilotSettings) -> None:
        self._minima = minima
        self._losses: list[Loss] = []
        self._open: dict[tuple[str, str], tuple[int, Loss]] = {}  # with the number of the last picture that had it
        self._pictures = 0
        self._callsigns: list[str] = []
        self._states: list[tuple[float, ...]] = []
        self._motions: dict[str, _Motion] = {}
        self.gave_up_s: float | None = None  # when there were too many losses to go on

    def change(self, minima: PilotSettings) -> None:
        self._examine()
        self._minima = minima

    def interrupt(self) -> None:
        """The next picture does not follow from the last."""
        self._pictures += 1
        self._motions = {}

    def see(self, elapsed_s: float, aircraft: list[Fields]) -> None:
        """`aircraft` all have a position and an altitude."""
        self._pictures += 1
        for one in aircraft:
            if self.gave_up_s is None and self._is_flying(elapsed_s, one):
                self._callsigns.append(one["callsign"])
                self._states.append((self._pictures, elapsed_s, one["lat"], one["lon"], one["altitude_ft"]))
        if len(self._states) >= CHUNK:
            self._examine()

    def losses(self) -> list[Loss]:
        self._examine()
        return self._losses

    def _is_flying(self, elapsed_s: float, one: Fields) -> bool:
        if one.get("on_ground") in (True, 1):
            return False
        for name in ("groundspeed_kt", "airspeed_kt"):
            if (speed := one.get(name)) is not None:
                return float(speed) >= AIRBORNE_KT
        if one.get("on_ground") in (False, 0) or float(one["altitude_ft"]) > HIGHEST_AIRPORT_FT:
            return True
        position = float(one["lat"]), float(one["lon"])
        motion = self._motions.setdefault(one["callsign"], _Motion(position, elapsed_s, False))
        seconds = elapsed_s - motion.since_s
        if seconds and (position != motion.position or seconds > STANDING_S):
            flying = 3600 * distance_nm(motion.position, position) / seconds >= AIRBORNE_KT
            motion = self._motions[one["callsign"]] = _Motion(position, elapsed_s, flying)
        return motion.flying

    def _examine(self) -> None:
        self._search(np.array(self._states, dtype=float).reshape(-1, 5), self._callsigns)
        self._callsigns, self._states = [], []

    def _search(self, states: NDArray[np.float64], callsigns: list[str]) -> None:
        if self.gave_up_s is not None:
            return
        found = self._too_close(states)
        if len(found) > MAX_PAIRS and states[0, 0] < states[-1, 0]:  # so half of the pictures at a time
            half = int(np.searchsorted(states[:, 0], (states[0, 0] + states[-1, 0]) / 2, side="right"))
            found.clear()
            self._search(states[:half], callsigns[:half])
            self._search(states[half:], callsigns[half:])
            return
        for first, second, miles in sorted(found, key=lambda pair: states[pair[0], 0]):
            picture, elapsed_s, lat, lon, feet = states[first].tolist()
            one, other = sorted((str(callsigns[first]), str(callsigns[second])))
            if one == other:
                continue
            now = Loss((one, other), elapsed_s, elapsed_s, miles, abs(feet - float(states[second, 4])), (lat, lon))
            last_picture, loss = self._open.get(now.callsigns, (-1, now))
            if last_picture < picture - 1:
                if len(self._losses) == MAX_LOSSES:
                    self.gave_up_s = elapsed_s
                    return
                self._losses.append(loss := now)
            loss.end_s = elapsed_s
            if miles < loss.distance_nm:
                loss.distance_nm, loss.vertical_ft, loss.position = miles, now.vertical_ft, now.position
            self._open[now.callsigns] = (int(picture), loss)

    def _too_close(self, states: NDArray[np.float64]) -> list[tuple[int, int, float]]:
        """Sorted by picture and then latitude, each aircraft need only be compared with the next few."""
        north_nm = (states[:, 0] * 1000 + states[:, 2]) * 60
        order = np.argsort(north_nm)
        north_nm, (_, _, lat, lon, feet) = north_nm[order], states[order].T
        found: list[tuple[int, int, float]] = []
        first, apart = np.arange(len(order) - 1), 1
        while len(first := first[north_nm[first + apart] - north_nm[first] < self._minima.separation_nm]):
            near = first[np.abs(feet[first + apart] - feet[first]) < self._minima.separation_ft - LEVEL_TOLERANCE_FT]
            east_nm = 60 * ((lon[near + apart] - lon[near] + 180) % 360 - 180) * np.cos(np.radians(lat[near]))
            miles = np.hypot(east_nm, 60 * (lat[near + apart] - lat[near]))
            lost = miles < self._minima.separation_nm
            found += zip(
                order[near[lost]].tolist(), order[near[lost] + apart].tolist(), miles[lost].tolist(), strict=True
            )
            if len(found) > MAX_PAIRS:
                break
            apart += 1
            first = first[first + apart < len(order)]
        return found
