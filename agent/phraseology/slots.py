"""The kinds of value that a phrase can hold: how each is read from tokens, which are possible, and how each is said."""

import re
from collections.abc import Callable
from typing import NamedTuple

from agent.phraseology import names
from agent.phraseology.names import Fields as Fields
from agent.phraseology.names import Tokens
from agent.phraseology.numbers import count, digits_of, quantity, spell
from agent.phraseology.tokens import Form, is_clock_time
from agent.phraseology.words import Language, Words, join
from bridge.aviation.levels import METRIC_SPOKEN, feet_of
from bridge.aviation.units import FPM_PER_M_S, NM_PER_KM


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
    if not digits.isdigit() or len(digits) < 2 or {"ft", "M"} <= marks or is_clock_time(tokens):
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
    whole = len(digits) == 3 or (re.fullmatch("[1-9][05]", digits) and _as_one_number(tokens))
    return {"value": int(digits)} if digits.isdigit() and whole and 1 <= int(digits) <= 360 else None


def _as_one_number(tokens: Tokens) -> bool:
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


def _say_mach(fields: Fields, language: Language) -> Words:
    text = f"{fields['value']:.2f}"
    return Words(text, spell(text[1:], language).spoken.replace("decimal", "point"))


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


# After the point. A 25 kHz channel may be cut to two digits; .020, .045, .070 and .095 name none.
_CHANNEL = r"\d?|\d[0-35-8]|\d(00|05|10|15|25|30|35|40|50|55|60|65|75|80|85|90)"


def _read_frequency(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    # The leading 1, the point and trailing zeros may each go unsaid.
    found = re.fullmatch(r"(1(?:1[89]|2\d|3[0-6])|[23]\d\d(?=\.))\.?(\d{0,3})", digits) or re.fullmatch(
        r"(1(?:1[89]|2\d|3[0-6]))\.?(\d{1,3})", "1" + digits
    )
    if not found or not re.fullmatch(_CHANNEL, found[2]):
        return None
    return {"value": f"{found[1]}.{found[2].rstrip('0') or '0'}"}


def _say_frequency(fields: Fields, language: Language) -> Words:
    """In English a channel has four digits or all six, unless it was cut short as in 118.02."""
    whole, _, fraction = str(fields["value"]).partition(".")
    full = f"{whole}.{fraction}0" if language == "en" and len(fraction) == 2 and fraction[1] not in "27" else None
    words = spell(str(fields["value"]), language)
    return words if full is None else Words(words.text if fraction[1] == "5" else full, spell(full, language).spoken)


def _read_time(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language).replace(".", "")
    return {"value": digits} if re.fullmatch(r"([01]\d|2[0-3])?[0-5]\d", digits) else None


def _read_minutes(tokens: Tokens, language: Language) -> Fields | None:
    digits = _digits(tokens, language)
    return {"value": float(digits)} if re.fullmatch(r"[1-9](\.5)?", digits) else None


def _read_letter(tokens: Tokens, language: Language) -> Fields | None:
    return {"value": tokens[0].key} if len(tokens) == 1 and tokens[0].is_letter else None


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


def _read_taxiway(tokens: Tokens, language: Language) -> Fields | None:
    ways = _read_taxiways(tokens, language)
    return {"value": ways["value"][0]} if ways and len(ways["value"]) == 1 else None


def _read_place(tokens: Tokens, language: Language) -> Fields | None:
    return _read_taxiway(tokens, language) or _read_runway(tokens, language)


def _say_place(fields: Fields, language: Language) -> Words:
    if not fields["value"][0].isdigit():
        return spell(fields["value"], language)
    return _say_runway(fields, language).within("跑道{}" if language == "zh" else "runway {}")


def _read_code(tokens: Tokens, language: Language) -> Fields | None:
    code = _digits(tokens, language) or "".join(_symbols(tokens))
    return {"value": code} if re.fullmatch("[A-Z0-9]{1,5}", code) else None


def _say_code(fields: Fields, language: Language) -> Words:
    return spell(str(fields["value"]), language)


def _into(field: str, slot: Slot) -> Slot:
    """The same kind of value, kept in another field of the command."""

    def read(tokens: Tokens, language: Language) -> Fields | None:
        fields = slot.read(tokens, language)
        return fields and {field: fields["value"]}

    def say(fields: Fields, language: Language) -> Words:
        return slot.say(fields | {"value": fields[field]}, language)

    return slot._replace(read=read, say=say, field=field)


def _converted(slot: Slot, said_field: str, field: str, factor: float, digits: int) -> Slot:
    """A metric quantity, which is flown in the usual unit and read back as it was said."""
    said = _into(said_field, slot)

    def read(tokens: Tokens, language: Language) -> Fields | None:
        fields = said.read(tokens, language)
        return fields and fields | {field: round(fields[said_field] * factor, digits)}

    return said._replace(read=read)


def _minutes(slot: Slot, minutes: Callable[[int], float]) -> Slot:
    """Another way to give a leg's time, which is read back in minutes."""

    def read(tokens: Tokens, language: Language) -> Fields | None:
        fields = slot.read(tokens, language)
        return fields and {"leg_min": minutes(fields["value"])}

    return slot._replace(read=read, field="leg_min")


def _nested(field: str) -> Slot:
    """A second level, beside the command's own value."""

    def read(tokens: Tokens, language: Language) -> Fields | None:
        level = _read_level(tokens, language)
        return level and {field: level}

    return Slot(read, lambda fields, language: _say_level(fields[field], language), field)


_FIX = Slot(names.read_fix, names.say_fix, is_name=True, is_fix=True)
_WORDS = Slot(names.read_words, names.say_words, is_name=True)
_HEADING = Slot(_read_heading, lambda fields, language: _spelled(3)(round(fields["value"]), language))
_MILES = _quantity(1, 99, quantity)
_TIME = Slot(_read_time, _say_code)
_RUNWAY = Slot(_read_runway, _say_runway)
SLOTS = {
    "level": Slot(_read_level, _say_level),
    "heading": _HEADING,
    "degrees": _quantity(1, 270),
    "knots": _quantity(60, 600, _spelled(1)),
    "kmh": _quantity(100, 1100, _spelled(1)),
    "mach": Slot(_read_mach, _say_mach),
    "rate": _quantity(100, 8000),
    "miles": _MILES,
    "amount": _quantity(5, 100),
    "metric_rate": _converted(_quantity(1, 40), "m_s", "value", FPM_PER_M_S, -1),
    "offset_km": _converted(_MILES, "km", "value", NM_PER_KM, 1),
    "distance": _into("distance_nm", _quantity(1, 199)),
    "distance_km": _converted(_quantity(1, 299), "km", "distance_nm", NM_PER_KM, 1),
    "top": _nested("top"),
    "passed": _nested("level"),
    "course": _into("course", _HEADING),
    "radial": _into("radial", _HEADING),
    "leg_minutes": _into(
        "leg_min", Slot(_read_minutes, lambda fields, language: spell(f"{fields['value']:g}", language))
    ),
    "leg_and_a_half": _minutes(_quantity(1, 5), lambda whole: whole + 0.5),
    "leg_seconds": _minutes(_quantity(30, 180), lambda seconds: round(seconds / 60, 2)),
    "leg_miles": _into("leg_nm", _MILES),
    "time": _TIME,
    "by_time": _into("time", _TIME),
    "qfe": _quantity(550, 1085)._replace(say=_say_code),
    "point": _into("point", Slot(_read_taxiway, _say_code)),
    "variant": _into("variant", Slot(_read_letter, _say_code)),
    "compass": _into("compass", Slot(names.read_compass, names.say_compass, is_name=True)),
    "fixes": _FIX._replace(read=names.read_fixes, say=names.say_fixes),
    "in_words": _into("words", _WORDS),
    "runway": _RUNWAY,
    "to_runway": _into("runway", _RUNWAY),
    "frequency": Slot(_read_frequency, _say_frequency),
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
