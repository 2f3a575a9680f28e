"""Positions and levels as people write them on charts and in flight plans."""

import re
import unicodedata
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from bridge.aviation.levels import feet_of
from bridge.aviation.units import FEET_PER_METRE
from bridge.files.settings import Strict

Axis = Literal["NS", "EW"]

_SIDES = {"北纬": "N", "南纬": "S", "东经": "E", "西经": "W", "−": "-"}
_NUMBER = re.compile(r"\d+(?:\.\d*)?|\.\d+")
_SIGNED = re.compile(rf"[-+]?(?:{_NUMBER.pattern})")
_MARKED = re.compile(r"(?:\d++(?:\.\d*+)?+(?!\.)|[\s:dDoOmMs°'\"′’”度分秒-])*")  # numbers, and the marks between them
_PAIRS = (
    r"([NS][^EW]+?)[\s,;/]*([EW].+)",
    r"([^NS]+[NS])[\s,;/]*(.+[EW])",
    r"([-+]?[\d.]+)[\s,;/]+([-+]?[\d.]+)",
)


def _plain(text: str) -> str:
    if text.isascii():
        return text[:100].strip()
    text = unicodedata.normalize("NFKC", text[:100]).strip()
    return re.sub("|".join(_SIDES), lambda side: _SIDES[side[0]], text)


def _parts(digits: str) -> list[str]:
    """Degrees, minutes and seconds that are run together, as in 0011830.5."""
    whole, point, fraction = digits.partition(".")
    if len(whole) < 4:
        return [digits]
    cut = 2 + len(whole) % 2
    parts = [whole[:cut], *re.findall("..", whole[cut:])]
    return [*parts[:-1], parts[-1] + point + fraction]


def degrees(written: object, axis: Axis, *, carry: bool = False) -> float:
    """A latitude or longitude. With `carry`, 70 seconds are a minute and ten seconds, and not a mistake."""
    limit = 89 if axis == "NS" else 180
    if type(written) is float and abs(written) <= limit:  # as nearly all of a large chart are
        return written
    text, name = _plain(str(written)), "latitude" if axis == "NS" else "longitude"
    if isinstance(written, int | float) and not isinstance(written, bool):
        value = float(min(max(written, -999), 999))
    elif _SIGNED.fullmatch(text):
        value = float(text)
    else:
        side = text[:1].upper() if text[:1].isalpha() else text[-1:].upper()
        body = text[1:] if text[:1].isalpha() else text[:-1]
        parts = _NUMBER.findall(body)
        parts = _parts(parts[0]) if len(parts) == 1 else parts
        if not (side and side in axis and 0 < len(parts) < 4 and _MARKED.fullmatch(body)):
            example = '52.65, "N52 39 00" or "523900N"' if axis == "NS" else '-1.3, "W001 18 00" or "0011800W"'
            raise ValueError(f"{text!r} is not a {name}; write it as {example}")
        if not carry and any(float(part) >= 60 for part in parts[1:]):
            raise ValueError(f"{text!r} has 60 or more minutes or seconds")
        value = sum(float(part) / 60**place for place, part in enumerate(parts)) * (-1 if side in "SW" else 1)
    if not abs(value) <= limit:
        raise ValueError(f"the {name} {text} is beyond {limit} degrees")
    return value


def position(written: object, *, carry: bool = False) -> tuple[float, float]:
    """A latitude and a longitude, as a pair or in one piece of text."""
    pair = written
    if isinstance(written, str):
        pair = next((found.groups() for form in _PAIRS if (found := re.fullmatch(form, _plain(written)))), None)
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError(f'{str(written)[:60]!r} is not a position; write it as [52.65, -1.3] or "N52 39 W001 18"')
    return degrees(pair[0], "NS", carry=carry), degrees(pair[1], "EW", carry=carry)


def feet(written: object) -> object:
    """A level in feet, from 11000, "FL110", "11000 ft" or "3600 m". What is not text is left as it is."""
    if not isinstance(written, str):
        return written
    text = _plain(written).lower().replace(" ", "")
    if found := re.fullmatch(r"fl?(\d{1,3})", text):
        return 100 * int(found[1])
    if found := re.fullmatch(r"(\d{1,6}(?:\.\d\d?)?)(ft|英尺|m|米|)", text):
        return feet_of(float(found[1]), "m" if found[2] in ("m", "米") else "ft")
    raise ValueError(f'{written[:60]!r} is not a level; write it as 11000, "FL110" or "3600 m"')


def listed(written: object) -> object:
    """One item may stand for a list of one."""
    return [written] if isinstance(written, str | int | float) else written


def _words(written: object) -> object:
    return written.replace(",", " ").split() if isinstance(written, str) else written


def _capitals(code: object) -> object:
    return code.strip().upper() if isinstance(code, str) else code


def _runway(name: object) -> object:
    return f"{name:02d}" if isinstance(name, int) else _capitals(name)


Latitude = Annotated[float, BeforeValidator(lambda written: degrees(written, "NS"))]
Longitude = Annotated[float, BeforeValidator(lambda written: degrees(written, "EW"))]
Point = Annotated[tuple[float, float], BeforeValidator(lambda written: position(written))]
Outline = Annotated[list[Point], Field(max_length=5000)]
Level = Annotated[float, Field(ge=0, le=60_000), BeforeValidator(feet)]
Bearing = Annotated[float, Field(ge=0, le=360)]
# These go into a simulator's commands, where a comma or a semicolon would mean something.
Code = Annotated[str, StringConstraints(pattern=r"^[A-Z0-9]{1,12}$"), BeforeValidator(_capitals)]
RunwayName = Annotated[Code, BeforeValidator(_runway)]
FIX_NAME = r"_?[A-Z0-9]{1,100}"  # one that starts with _ is flown through, but never shown or said
FixName = Annotated[str, StringConstraints(pattern=f"^{FIX_NAME}$"), BeforeValidator(_capitals)]
FixNames = Annotated[tuple[FixName, ...], Field(max_length=500), BeforeValidator(_words)]


def is_named(fix: str) -> bool:
    return not fix.startswith("_")


class Written(Strict):
    """Each field that ends in `_ft` may be given in metres instead, as `_m`."""

    @model_validator(mode="before")
    @classmethod
    def _metres(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = dict(given)
        for name in given:
            in_feet = str(name).removesuffix("_m") + "_ft"
            if str(name).endswith("_m") and in_feet in cls.model_fields and in_feet not in given:
                metres = fields.pop(name)
                if in_feet == "elevation_ft" and isinstance(metres, int | float):  # a height, not a level of the table
                    fields[in_feet] = metres * FEET_PER_METRE
                else:
                    fields[in_feet] = list(map(_in_metres, metres)) if isinstance(metres, list) else _in_metres(metres)
        return fields


def _in_metres(value: object) -> object:
    return f"{value} m" if re.fullmatch(r"[\d. ]+", str(value)) else value
