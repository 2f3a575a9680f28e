"""Levels in feet, as flight levels and in metres. China's metric levels are a table, not a formula."""

import re
from typing import NamedTuple

from bridge.aviation.commands import Command
from bridge.aviation.units import METRES_PER_FOOT

_TABLE = """
600 六百 2000; 900 九百 3000; 1200 幺两 3900; 1500 幺五 4900; 1800 幺八 5900; 2100 两幺 6900; 2400 两千四 7900;
2700 两拐 8900; 3000 三千 9800; 3300 三千三 10800; 3600 三千六 11800; 3900 三千九 12800; 4200 四两 13800;
4500 四千五 14800; 4800 四千八 15700; 5100 五幺 16700; 5400 五千四 17700; 5700 五拐 18700; 6000 六千 19700;
6300 六千三 20700; 6600 六千六 21700; 6900 六千九 22600; 7200 拐两 23600; 7500 拐五 24600; 7800 拐八 25600;
8100 八幺 26600; 8400 八千四 27600; 8900 八千九 29100; 9200 九千二 30100; 9500 九千五 31100; 9800 九千八 32100;
10100 幺洞幺 33100; 10400 幺洞四 34100; 10700 幺洞拐 35100; 11000 幺幺洞 36100; 11300 幺幺三 37100;
11600 幺幺六 38100; 11900 幺幺九 39100; 12200 幺两两 40100; 12500 幺两五 41100; 13100 幺三幺 43000;
13700 幺三拐 44900; 14300 幺四三 46900; 14900 幺四九 48900; 15500 幺五五 50900
"""
_ROWS = re.findall(r"(\d+) (\S+) (\d+)", _TABLE)
METRIC_FEET = {int(metres): int(feet) for metres, _, feet in _ROWS}
METRIC_SPOKEN = {int(metres): str(spoken) for metres, spoken, _ in _ROWS}
_CLEARABLE_FT = (*range(1_000, 5_000, 500), *range(5_000, 60_001, 1_000))


def feet_of(value: float, unit: str | None) -> int:
    """The level to fly. Metres off the table are rounded to 100 ft."""
    if unit != "m":
        return round(value)
    return METRIC_FEET.get(round(value)) or round(value / METRES_PER_FOOT / 100) * 100


def nearest_metric(feet: float) -> int:
    """The table's level, in metres, that is nearest."""
    return min(METRIC_FEET, key=lambda metres: abs(METRIC_FEET[metres] - feet))


def clearable_ft(feet: float, *, metric: bool, way: float = 0) -> int:
    """The nearest level that a controller would give; with a `way` above or below 0, the nearest that way."""
    levels = list(METRIC_FEET.values()) if metric else _CLEARABLE_FT
    return min(levels, key=lambda level: ((level - feet) * way < -100 * abs(way), abs(level - feet)))


def is_eastbound(feet: float, *, metric: bool) -> bool | None:
    """Whether a cruising level is for tracks of 000 to 179, by China's table or ICAO's. None if it is on neither."""
    if metric:
        levels = list(METRIC_FEET.values())
        return levels.index(round(feet)) % 2 == 1 if round(feet) in levels else None
    step_ft = 1000 if feet <= 41_000 else 2000
    steps, off_ft = divmod(round(feet) - 41_000, step_ft)
    return None if off_ft else steps % 2 == 0


class Terms(NamedTuple):
    """How levels are spoken of."""

    metric: bool
    flight_levels_from_ft: int = 17_950  # everywhere; lower down it depends on the country

    @classmethod
    def local(cls, transition_level_ft: float | None, *, metric: bool) -> "Terms":
        """Those of a chart."""
        return cls(metric, round(transition_level_ft)) if transition_level_ft else cls(metric)

    @classmethod
    def of(cls, level: Command) -> "Terms":
        """Those of a level that the controller gave."""
        if level.is_flight_level:
            return cls(False, min(round(level.number), LOW_TRANSITION.flight_levels_from_ft))
        return cls(level.unit == "m")


LOW_TRANSITION = Terms(metric=False, flight_levels_from_ft=10_000)


def level_at(altitude_ft: float, terms: Terms) -> Command:
    """An altitude as a level. Only here is it decided whether that is a flight level or feet."""
    feet = max(0, min(round(altitude_ft / 100) * 100, 99_900))
    if terms.metric:
        metres = nearest_metric(feet)
        if abs(METRIC_FEET[metres] - feet) > 100:
            metres = round(feet * METRES_PER_FOOT / 100) * 100
        return Command(action="level", value=metres, unit="m", feet=feet_of(metres, "m"))
    flight_level = feet >= terms.flight_levels_from_ft
    return Command(action="level", value=feet, unit="ft", feet=feet, datum="standard" if flight_level else None)
