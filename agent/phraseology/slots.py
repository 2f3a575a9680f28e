"""The kinds of value that a phrase can hold: how each is read from tokens, which are possible, and how each is said."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from agent.phraseology.numbers import count, digits_of, speak, spell
from agent.phraseology.tokens import Form, Token, language_of
from agent.phraseology.words import Language, Words, join
from bridge.aviation.levels import METRIC_SPOKEN, feet_of

Fields = dict[str, Any]
Tokens = Sequence[Token]


class Slot(NamedTuple):
    read: Callable[[Tokens, Language], Fields | None]  # None when the value is unreadable or impossible
    say: Callable[[Fields, Language], Words]
    field: str = "value"
    is_name: bool = False  # made of any words, where the others are made of symbols
    is_fix: bool = False


def _symbols(tokens: Tokens) -> list[str]:
    return [token.symbol for token in tokens if token.symbol]


def _digits(tokens: Tokens, language: Language) -> str:
    return digits_of(_symbols(tokens), language) or ""


def _read_level(tokens: Tokens, language: Language) -> Fields | None:
    marks = {"FL", "ft", "M", "qnh", "standard"}.intersection(_symbols(tokens))
    digits = _digits([token for token in tokens if token.symbol not in marks], language)
    if not digits.isdigit() or len(digits) < 2 or {"ft", "M"} <= marks:
        return None
    number = int(digits)
    datum = "qnh" if "qnh" in marks else "standard" if "standard" in marks else None
    flight_level = "FL" in marks and "M" not in marks and (language == "en" or number < 600)  # 高度层 is also metric
    if "M" in marks or (language == "zh" and "ft" not in marks and not flight_level):
        # Short forms count hundreds: 下到92 and 幺两两.
        value, unit = number * 100 if number < 200 and language == "zh" else number, "m"
        possible = 150 <= value <= 15_500 and value % 50 == 0
    elif flight_level or (number < 500 and "ft" not in marks):
        value, unit, datum = number * 100, "ft", "standard"
        possible = (10 if flight_level else 30) <= number <= 600 and number % (5 if flight_level else 10) == 0
    else:
        value, unit = number, "ft"
        possible = 300 <= value <= 60_000 and value % 100 == 0
    return {"value": value, "unit": unit, "feet": feet_of(value, unit), "datum": datum} if possible else None


def _say_level(fields: Fields, language: Language) -> Words:
    value, datum, chinese = round(fields["value"]), fields.get("datum"), language == "zh"
    if fields.get("unit") != "m" and datum == "standard":
        digits = spell(str(value // 100), language)
        return digits.within("高度层{}") if chinese else Words(f"FL{digits.text}", f"flight level {digits.spoken}")
    words = count(value, language)
    if not chinese:
        return words.within("{} metres" if fields.get("unit") == "m" else "{} feet")
    if fields.get("unit") != "m":
        words = words.within("{}英尺")
    else:
        words = Words(words.text, METRIC_SPOKEN.get(value, words.spoken + "米"))
    return words.within({"qnh": "修正海压{}", "standard": "标准气压{}", None: "{}"}[datum])


def _read_heading(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    # Two digits said one by one are a heading that lost its third.
    whole = len(digits) == 3 or (len(digits) == 2 and digits[0] != "0" and int(digits or 0) % 5 == 0 and _whole(tokens))
    return {"value": int(digits)} if digits.isdigit() and whole and 1 <= int(digits) <= 360 else None


def _whole(tokens: Tokens) -> bool:
    return tokens[-1].form == Form.JOINED or "ty" in _symbols(tokens)


def _quantity(low: int, high: int, say: Callable[[int, Language], Words] = count) -> Slot:
    def read(tokens: Tokens, language: Language) -> Fields | None:
        digits = _digits(tokens, language)
        return {"value": int(digits)} if digits.isdigit() and low <= int(digits) <= high else None

    return Slot(read, lambda fields, language: say(round(fields["value"]), language))


def _spelled(width: int) -> Callable[[int, Language], Words]:
    return lambda number, language: spell(str(number).zfill(width), language)


def _read_mach(tokens: Tokens, language: Language) -> Fields | None:
    found = re.fullmatch(r"(?:0\.?)?([4-9]\d?)", _digits(tokens, language))
    return {"value": float(f"0.{found[1]}")} if found else None


def _read_runway(tokens: Tokens, language: Language) -> Fields | None:
    symbols = _symbols(tokens)
    side = symbols.pop() if symbols and symbols[-1] in ("L", "C", "R") else ""
    digits = digits_of(symbols, language) or ""
    possible = digits.isdigit() and len(digits) <= 2 and 1 <= int(digits) <= 36
    return {"value": digits.zfill(2) + side} if possible else None


def _say_runway(fields: Fields, language: Language) -> Words:
    runway = str(fields["value"])
    sides = {"L": "左", "C": "中", "R": "右"} if language == "zh" else {"L": " left", "C": " centre", "R": " right"}
    return Words(runway, spell(runway.rstrip("LCR"), language).spoken + sides.get(runway[-1], ""))


def _read_frequency(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    # The leading 1, the point and trailing zeros may each go unsaid.
    found = re.fullmatch(r"(1(?:1[89]|2\d|3[0-6])|[23]\d\d(?=\.))\.?(\d{0,3})", digits) or re.fullmatch(
        r"(1(?:1[89]|2\d|3[0-6]))\.?(\d{1,3})", "1" + digits
    )
    if not found or not re.fullmatch(r"\d?|\d[0-35-8]|\d\d[05]", found[2]):
        return None
    return {"value": f"{found[1]}.{found[2].rstrip('0') or '0'}"}


def _read_squawk(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    return {"value": digits} if re.fullmatch("[0-7]{4}", digits) else None


def _read_pressure(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    if re.fullmatch(r"(2[89]|3[01])\.?\d\d", digits):
        return {"value": int(digits.replace(".", "")) / 100}
    return {"value": int(digits)} if digits.isdigit() and 900 <= int(digits) <= 1085 else None


def _say_pressure(fields: Fields, language: Language) -> Words:
    value = fields["value"]
    words = spell(str(round(value if value > 100 else value * 100)), language)
    return words.within("修正海压{}" if language == "zh" else "QNH {}" if value > 100 else "altimeter {}")


def _read_taxiways(tokens: Tokens, language: Language) -> Fields | None:
    ways: list[tuple[str, list[str]]] = []
    for token in (token for token in tokens if token.symbol):
        if token.is_letter and token.form == Form.JOINED and ways and not ways[-1][1]:
            ways[-1] = (ways[-1][0] + token.key, [])
        elif token.is_letter:
            ways.append((token.key, []))
        elif ways:
            ways[-1][1].append(str(token.symbol))
        else:
            return None
    names = [letters + (digits_of(number, language) or "?" if number else "") for letters, number in ways]
    return {"value": names} if names and all(re.fullmatch(r"[A-Z]+\d{0,3}", name) for name in names) else None


def _say_taxiways(fields: Fields, language: Language) -> Words:
    ways = [spell(way, language) for way in fields["value"]]
    return Words(("、" if language == "zh" else " ").join(way.text for way in ways), join(ways, language).spoken)


def _read_place(tokens: Tokens, language: Language) -> Fields | None:
    ways = _read_taxiways(tokens, language)
    return {"value": ways["value"][0]} if ways and len(ways["value"]) == 1 else _read_runway(tokens, language)


def _say_place(fields: Fields, language: Language) -> Words:
    if not fields["value"][0].isdigit():
        return spell(fields["value"], language)
    return _say_runway(fields, language).within("跑道{}" if language == "zh" else "runway {}")


def _read_code(tokens: Tokens, language: Language) -> Fields | None:
    code = _digits(tokens, language) or "".join(_symbols(tokens))
    return {"value": code} if re.fullmatch("[A-Z0-9]{1,5}", code) else None


def _say_code(fields: Fields, language: Language) -> Words:
    return spell(str(fields["value"]), language)


def _read_words(tokens: Tokens, language: Language) -> Fields | None:
    """The words as they were said."""
    text = ""
    for token in (token for token in tokens if token.word and token.key != ","):
        apart = text[-1:].isascii() and token.word.isascii() and token.form != Form.JOINED
        text += " " * apart + token.word
    return {"value": text.strip()} if text else None


def _read_fix(tokens: Tokens, language: Language) -> Fields | None:
    """Spelled letters and digits become the name; a Chinese place name stays as it is."""
    said = _read_words(tokens, language)
    if said is None or (
        language_of(said["value"]) == "zh" and not all(token.exact for token in tokens if not token.word.isascii())
    ):
        return said
    lone_word = len(tokens) == 1
    return {"value": "".join(t.key if t.exact and not lone_word else t.word for t in tokens if t.key != ",").upper()}


def _say_fix(fields: Fields, language: Language) -> Words:
    fix, name = str(fields["value"]), fields.get("name")
    if name and language_of(name) == language:
        return speak(name, language)
    return spell(fix, language) if len(fix) <= 3 and fix.isascii() else speak(fix, language)


def _say_words(fields: Fields, language: Language) -> Words:
    return speak(fields["value"], language)


def _into(field: str, slot: Slot) -> Slot:
    """The same kind of value, kept in another field of the command."""

    def read(tokens: Tokens, language: Language) -> Fields | None:
        fields = slot.read(tokens, language)
        return fields and {field: fields["value"]}

    def say(fields: Fields, language: Language) -> Words:
        return slot.say(fields | {"value": fields[field]}, language)

    return slot._replace(read=read, say=say, field=field)


_FIX = Slot(_read_fix, _say_fix, is_name=True, is_fix=True)
_WORDS = Slot(_read_words, _say_words, is_name=True)
_RUNWAY = Slot(_read_runway, _say_runway)
SLOTS = {
    "level": Slot(_read_level, _say_level),
    "heading": Slot(_read_heading, lambda fields, language: _spelled(3)(round(fields["value"]), language)),
    "degrees": _quantity(1, 180),
    "knots": _quantity(60, 600, _spelled(1)),
    "kmh": _quantity(100, 1100, _spelled(1)),
    "mach": Slot(_read_mach, lambda fields, language: spell(f"{fields['value']:.2f}", language)),
    "rate": _quantity(100, 8000),
    "miles": _quantity(1, 99),
    "runway": _RUNWAY,
    "to_runway": _into("runway", _RUNWAY),
    "frequency": Slot(_read_frequency, _say_code),
    "squawk": Slot(_read_squawk, _say_code),
    "pressure": Slot(_read_pressure, _say_pressure),
    "taxiways": Slot(_read_taxiways, _say_taxiways),
    "place": Slot(_read_place, _say_place),
    "code": Slot(_read_code, _say_code),
    "fix": _FIX,
    "at_fix": _into("fix", _FIX),
    "words": _WORDS,
    "station": _into("station", _WORDS),
}
