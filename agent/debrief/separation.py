"""Losses of separation in the recorded traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bridge.aviation.geometry import Position
from bridge.aviation.separation import AIRBORNE_KT, LEVEL_TOLERANCE_FT
from bridge.messages import Fields
from bridge.messages.controls import PilotSettings

CHUNK = 50_000  # positions examined together


@dataclass
class Loss:
    callsigns: tuple[str, str]
    start_s: float
    end_s: float
    # At the closest point:
    distance_nm: float
    vertical_ft: float
    position: Position


class Separation:
    """Is fed pictures in order. A pair that stays too close from one to the next is one loss."""

    def __init__(self, minima: PilotSettings) -> None:
        self._minima = minima
        self._losses: list[Loss] = []
        self._open: dict[tuple[str, str], tuple[int, Loss]] = {}  # with the number of the last picture that had it
        self._pictures = 0
        self._callsigns: list[str] = []
        self._states: list[tuple[float, ...]] = []

    def change(self, minima: PilotSettings) -> None:
        self._examine()
        self._minima = minima

    def interrupt(self) -> None:
        """The next picture does not follow from the last."""
        self._pictures += 1

    def see(self, elapsed_s: float, aircraft: list[Fields]) -> None:
        """`aircraft` all have a position and an altitude."""
        self._pictures += 1
        for one in aircraft:
            if (speed := one.get("groundspeed_kt")) is None or float(speed) >= AIRBORNE_KT:
                self._callsigns.append(one["callsign"])
                self._states.append((self._pictures, elapsed_s, one["lat"], one["lon"], one["altitude_ft"]))
        if len(self._states) >= CHUNK:
            self._examine()

    def losses(self) -> list[Loss]:
        self._examine()
        return self._losses

    def _examine(self) -> None:
        states = np.array(self._states, dtype=float).reshape(-1, 5)
        for first, second, miles in sorted(self._too_close(states), key=lambda pair: states[pair[0], 0]):
            picture, elapsed_s, lat, lon, feet = states[first].tolist()
            one, other = sorted((str(self._callsigns[first]), str(self._callsigns[second])))
            if one == other:
                continue
            now = Loss((one, other), elapsed_s, elapsed_s, miles, abs(feet - float(states[second, 4])), (lat, lon))
            last_picture, loss = self._open.get(now.callsigns, (-1, now))
            if last_picture < picture - 1:
                self._losses.append(loss := now)
            loss.end_s = elapsed_s
            if miles < loss.distance_nm:
                loss.distance_nm, loss.vertical_ft, loss.position = miles, now.vertical_ft, now.position
            self._open[now.callsigns] = (int(picture), loss)
        self._callsigns, self._states = [], []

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
            apart += 1
            first = first[first + apart < len(order)]
        return found
