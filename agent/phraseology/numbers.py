"""Numbers between their spoken and their written forms."""

import re
from collections.abc import Sequence

from agent.phraseology.tokens import ALPHABET, COUNTING_DIGITS_ZH, RADIO_DIGITS_ZH, TEENS, TENS, UNITS
from agent.phraseology.words import Language, Words

_MULTIPLIERS = {"myriad": 10_000, "thousand": 1000, "hundred": 100}
_UNIT = re.compile(r" ?(feet|ft|met(re|er)|mile|kilomet|minute|second|英尺|米|海里|公里|分钟)")
_SPOKEN = {
    "en": dict(zip("0123456789.", (*UNITS[:9], "niner", "decimal"), strict=True)) | ALPHABET,
    "zh": dict(zip("0123456789.", RADIO_DIGITS_ZH + "点", strict=True)) | {k: f" {v} " for k, v in ALPHABET.items()},
}


def spell(text: str, language: Language) -> Words:
    """Digits and capital letters, said one by one."""
    names, gap = _SPOKEN[language], " " if language == "en" else ""
    return Words(text, " ".join(gap.join([names.get(char, "") for char in text]).split()))


def speak(text: str, language: Language) -> Words:
    """Free text. A quantity is counted; other digits, and the letters beside them, are spelled out."""

    def said(found: re.Match[str]) -> str:
        number, gap = found[0], " " if language == "en" else ""
        if number.startswith("FL"):
            return ("高度层" if language == "zh" else " flight level ") + spell(number[2:], language).spoken + gap
        counted = re.fullmatch(r"[1-9]\d?|[1-9]\d{0,2}00", number) and _UNIT.match(text, found.end())
        return gap + (quantity(int(number), language) if counted else spell(number, language)).spoken + gap

    spoken = re.sub(r"(?:(?<![A-Za-z])[A-Z]{1,2})?[0-9]+(?:\.[0-9]+)*(?:[A-Z]{1,2}(?![A-Za-z]))?", said, text)
    return Words(text, " ".join(spoken.split()).replace(" ,", ","))


def quantity(number: int, language: Language) -> Words:
    """As `count`, but in Chinese one or two digits with a 0, 1, 2 or 7 among them are radio digits: 两洞海里."""
    radio = language == "zh" and number < 100 and not set("0127").isdisjoint(str(number))
    return spell(str(number), language) if radio else count(number, language)


def count(number: int, language: Language) -> Words:
    """A quantity below 100,000: "one two thousand five hundred", "twenty", 两千五."""
    return Words(str(number), _count_zh(number) if language == "zh" else _count_en(number))


def _count_en(number: int) -> str:
    if number < 20:
        return (UNITS + TEENS)[number]
    if number < 100:
        return f"{TENS[number // 10]} {UNITS[number % 10]}".removesuffix(" zero")
    if number % 100:
        return spell(str(number), "en").spoken
    parts = zip(divmod(number // 100, 10), ("thousand", "hundred"), strict=True)
    return " ".join(f"{spell(str(times), 'en').spoken} {name}" for times, name in parts if times)


def _count_zh(number: int) -> str:
    places = ("万", "千", "百", "十", "")[-len(str(number)) :]
    said = "".join(
        COUNTING_DIGITS_ZH[int(digit)] + place * (digit != "0")
        for digit, place in zip(str(number), places, strict=True)
    )
    said = re.sub("零+", "零", said).rstrip("零") or "零"
    said = re.sub("^一十", "十", re.sub("^二(?=[万千百])", "两", said))
    return re.sub("(?<=[万千百][^零])[千百十]$", "", said)


def digits_of(symbols: Sequence[str], language: Language) -> str | None:
    """The digits that a run of symbols stands for, leading zeros kept; None if it is no number.

    "one eighty" is 180, "forty five hundred" 4500, 八千四 8400 and "one two one decimal niner" 121.9.
    """
    if (run := "".join(symbols)).isdigit():
        return run
    if "." in symbols:
        at = symbols.index(".")
        whole, fraction = digits_of(symbols[:at], language) if at else "0", digits_of(symbols[at + 1 :], language)
        return f"{whole}.{fraction}" if whole and fraction and fraction.isdigit() else None
    for name, size in _MULTIPLIERS.items():
        if name in symbols:
            at = symbols.index(name)
            times, rest = digits_of(symbols[:at], language), digits_of(symbols[at + 1 :] or ["0"], language)
            if not times or not rest or int(rest) >= size:
                return None
            elided = len(rest) == 1 and (language == "zh" or size > 100)
            return str(int(times) * size + int(rest) * (size // 10 if elided else 1))
    run = re.sub(r"(?<=\d)ty([1-9]?)", lambda found: found[1] or "0", re.sub("^ty", "1ty", run))
    return run if run.isdigit() else None
