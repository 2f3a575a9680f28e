"""Times as people write and read them."""

import itertools
import re
import statistics
from collections.abc import Sequence
from datetime import UTC, datetime

from bridge.errors import PilotseatError
from bridge.files.times import DAY_S, SERIAL_DAYS, check_digits, may_be_clock, plain_time

_SECONDS = re.compile(r"\d+(?:\.\d*|,(?!\d{3}$)\d+)?(?:E[+-]?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)\s*Z?")
EARLIEST_HOUR = 5
QUICKEST_S = 0.05  # transmissions that follow each other faster are timed in a spreadsheet's days


def parse_time(text: str) -> float:
    """Seconds from `90`, `1:30` (minutes and seconds), `0:01:30`, `上午9:01:30` or `2025/3/1 9:01:30`."""
    plain = plain_time(text)
    if _SECONDS.fullmatch(plain):
        return float(plain.replace(",", "."))
    if clock := _CLOCK.fullmatch(plain):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    try:
        moment = datetime.fromisoformat(plain)
    except ValueError:
        raise PilotseatError(f"{text!r} is not a time; write seconds, H:MM:SS or YYYY-MM-DD HH:MM:SS") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class TimeColumn:
    """Reads a transcript's times in order. What a bare number counts shows only in the column as a whole."""

    def __init__(self, written: Sequence[object], where: object) -> None:
        """`written` are the times of the transmissions."""
        plain = [plain_time(str(cell)) for cell in written]
        numbers = sorted({parse_time(cell) for cell in plain if _SECONDS.fullmatch(cell)})
        check_digits(numbers, where)
        gaps = [later - earlier for earlier, later in itertools.pairwise(numbers)]
        dated = all(SERIAL_DAYS[0] < number < SERIAL_DAYS[1] for number in numbers)
        in_a_day = all(number < 2 for number in numbers) and any(round(number, 3) != number for number in numbers)
        self._days = bool(gaps) and (in_a_day or (dated and (statistics.median(gaps) < QUICKEST_S or sum(gaps) < 1)))
        self._compact = any(re.fullmatch(r"0\d[0-5]\d[0-5]\d", cell) for cell in plain)
        self._doubtful = not self._compact and isinstance(next(iter(written), 0), str) and may_be_clock(numbers)
        # Minutes and seconds count from the start, so they begin near 0:00.
        leads = [int(short[1]) for cell in plain if (short := re.fullmatch(r"(\d\d?):\d\d", cell))]
        self._doubtful |= 1 < len(leads) == len(plain) and leads[0] >= EARLIEST_HOUR and max(leads) < 24
        self._latest: dict[str, float] = {}

    def read(self, cell: object, exercise: str) -> float:
        plain = plain_time(str(cell))
        if self._doubtful:
            raise PilotseatError(f"{cell!r} may be a time of day or seconds; write it as H:MM:SS")
        if self._compact:
            plain = re.sub(r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3", plain)
        seconds = float(cell) if isinstance(cell, int | float) and cell < 0 else parse_time(plain)
        of_day = plain.count(":") == 2 and seconds < DAY_S
        if self._days and _SECONDS.fullmatch(plain):
            of_day, seconds = seconds < 1, round((seconds if seconds < 2 else seconds - SERIAL_DAYS[0]) * DAY_S, 2)
        if of_day and exercise in self._latest:  # past midnight, if that is nearer to the time before
            seconds += DAY_S * max(round((self._latest[exercise] - seconds) / DAY_S), 0)
        self._latest[exercise] = seconds
        return seconds


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
