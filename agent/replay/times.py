"""Times as people write and read them."""

import re
from datetime import UTC, datetime

from bridge.errors import PilotseatError

_SECONDS = re.compile(r"\d+(?:\.\d*|,\d{1,2})?(?:e\+?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)\s*(?:([ap])m|z)?")


def parse_time(text: str) -> float:
    """Seconds from `90`, `1:30` (minutes and seconds), `0:01:30` or `2025-03-01 09:01:30`."""
    plain = text.strip().lower()
    if _SECONDS.fullmatch(plain):
        return float(plain.replace(",", "."))
    if (clock := _CLOCK.fullmatch(plain)) and (clock[1] or not clock[4]):
        hours = int(clock[1] or 0)
        if clock[4]:
            hours = hours % 12 + (12 if clock[4] == "p" else 0)
        return hours * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    try:
        moment = datetime.fromisoformat(plain.upper().replace("/", "-"))
    except ValueError:
        raise PilotseatError(f"{text!r} is not a time; write seconds, H:MM:SS or YYYY-MM-DD HH:MM:SS") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
