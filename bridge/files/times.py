"""What every reader of people's dates and times shares."""

import re
import unicodedata
from collections.abc import Collection

from bridge.errors import PilotseatError

DAY_S = 86_400
SERIAL_DAYS = (25_569, 80_000)  # a spreadsheet's numbers for 1970 and 2119
COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:[ T_-]?([0-2]\d)([0-5]\d)([0-5]\d(?:\.\d+)?)?)?")

_YEAR_FIRST = re.compile(r"^(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d)(?: ?[日号])?(?: ?(?:星期|周).)?[ T]*")
_CHINESE_CLOCK = re.compile(r"(\d{1,2})[时点](\d{1,2})分(?:(\d{1,2})秒)?")
_HALF = r"凌晨|早上|上午|中午|下午|晚上|[AP]\.?M\.?"
_CLOCK = re.compile(rf"({_HALF})? ?(?<![\d:+-])(\d{{1,2}}):(\d\d)(:\d\d(?:[.,]\d+)?)? ?({_HALF})?")


def plain_time(text: str) -> str:
    """`2024/3/14 下午1:00`, `2024年3月14日 13时00分` and `20240314130000` as `2024-03-14 13:00:00`, and likewise a time
    of day alone. Anything else stays as it is."""
    text = " ".join(unicodedata.normalize("NFKC", text).upper().split())
    if compact := COMPACT.fullmatch(text):
        return "{}-{}-{} {}:{}:{}".format(*compact.groups("00"))
    text = _CHINESE_CLOCK.sub(lambda clock: "{}:{:0>2}:{:0>2}".format(*clock.groups("")), text)
    text, dated = _YEAR_FIRST.subn(lambda date: "{}-{:0>2}-{:0>2} ".format(*date.groups()), text)
    if (clock := _CLOCK.search(text)) and ((half := clock[1] or clock[5]) or dated):
        hour = int(clock[2])
        if half and hour <= 12:
            later = half[0] in "P下" or (half == "晚上" and hour < 12) or (half == "中午" and hour != 11)
            hour = hour % 12 + 12 * later
        text = f"{text[: clock.start()].strip()} {hour:02}:{clock[3]}{clock[4] or ':00'}{text[clock.end() :]}"
    return text.strip()


def check_digits(counts: Collection[float], where: object) -> None:
    """Refuse what Excel leaves of times such as 20240314080000 when it saves them as CSV: six digits."""
    if counts and all(n >= 1e11 and float(f"{n:.5e}") == n for n in counts):
        raise PilotseatError(
            f"{where}: a spreadsheet has rounded the times to such as {min(counts):.5E}; "
            "use the file that it was given, or format the column as text and enter them again"
        )


def may_be_clock(counts: Collection[float]) -> bool:
    """Whether these different numbers are likelier to be times of day, such as 80000 for 08:00:00, than seconds."""
    if not counts or not all(0 <= n < 240_000 and n % 1 == 0 and n % 100 < 60 and n % 10_000 < 6000 for n in counts):
        return False
    return min(counts) >= 10_000 or (
        len(counts) >= 10 and max(counts) - min(counts) >= 200 and any(n % 100 for n in counts)
    )
