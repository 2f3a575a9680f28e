"""What is published to be flown: SIDs, STARs, holds and missed approaches, and the legs that they are made of."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from bridge.aviation.notation import Bearing, FixName, Level, RunwayName, Written, feet, listed
from bridge.traffic import Name

Side = Literal["left", "right"]
ProcedureKind = Literal["SID", "STAR"]
Knots = Annotated[float, Field(ge=40, le=600)]

_DIGITS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
_DIGITS |= {"nine": 9, "niner": 9}
_LETTERS = re.findall(
    r"\w+",
    """alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa
    quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu""",
)
_LIMIT = re.compile(r"(FL\d+|\d+(?:ft|m)?|\d+kt)([-+]?)", re.IGNORECASE)


def _twice(leg: str, words: list[str], is_speed: bool) -> str:
    if is_speed:
        return f"{leg!r} has two speeds; write a range as 210kt+ 250kt-"
    speeds = [found for word in words if (found := re.fullmatch(r"(\d{2,3})([-+]?)", word))]
    speed = f"{speeds[-1][1]}kt{speeds[-1][2]}" if speeds else "220kt"
    return f"{leg!r} has two levels; write a speed as {speed}, and a range of levels as 4000+ 6000-"


class Leg(Written):
    """To a fix, or on a heading. As text: "KELDA 5000+ FL100- 220kt- over", "TIMBA hold" or "heading 270 3000+"."""

    fix: FixName | None = None
    heading_deg: Bearing | None = None  # magnetic; flown up to `above_ft`, or else until the controller says otherwise
    above_ft: Level | None = None
    below_ft: Level | None = None
    min_kt: Knots | None = None
    max_kt: Knots | None = None
    over: bool = False  # the turn begins over the fix, not before it
    hold: bool = False  # there, unless it has been cleared further
    part_of: ProcedureKind | None = None  # in a flight's route

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        first, *words = re.sub(r"(?<=\d) (?=(ft|m|kt)\b)|(?<=\bFL) ", "", given[:200]).split() or [""]
        on_heading = first.lower() == "heading" and words
        fields: dict[str, object] = {"heading_deg": words.pop(0)} if on_heading else {"fix": first}
        for word in words:
            if word.lower() in ("over", "hold"):
                fields[word.lower()] = True
            elif limit := _LIMIT.fullmatch(word):
                is_speed = limit[1].lower().endswith("kt")
                least, most = ("min_kt", "max_kt") if is_speed else ("above_ft", "below_ft")
                names = {"+": [least], "-": [most], "": [least, most]}[limit[2]]
                if fields.keys() & names:
                    raise ValueError(_twice(given.strip(), words, is_speed))
                fields |= dict.fromkeys(names, limit[1][:-2] if is_speed else feet(limit[1]))
            else:
                raise ValueError(f"{word!r} in {given!r} is none of 5000+, FL100-, 1800m, 220kt-, over and hold")
        return fields

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.fix is None) == (self.heading_deg is None):
            raise ValueError("a leg has either a fix or a heading")
        for least, most in ((self.above_ft, self.below_ft), (self.min_kt, self.max_kt)):
            if least is not None and most is not None and least > most:
                raise ValueError(f"{self.fix} cannot be crossed both at {least:g} or more and at {most:g} or less")
        return self

    @model_serializer(mode="wrap")
    def _given(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in handler(self).items() if value is not None and value is not False}

    def __str__(self) -> str:
        words = [self.fix or f"heading {self.heading_deg:03g}"]
        for least, most, unit in ((self.above_ft, self.below_ft, ""), (self.min_kt, self.max_kt, "kt")):
            bounds = [(least, "")] if least == most else [(least, "+"), (most, "-")]
            words += [f"{value:.0f}{unit}{sign}" for value, sign in bounds if value is not None]
        return " ".join(words + ["over"] * self.over + ["hold"] * self.hold)


def _between_commas(written: object) -> object:
    return [leg for leg in written.split(",") if leg.strip()] if isinstance(written, str) else written


Legs = Annotated[tuple[Leg, ...], Field(max_length=200), BeforeValidator(_between_commas)]


def joined(legs: Iterable[Leg]) -> list[Leg]:
    """With a fix that ends one part and begins the next there once. The later part's restrictions outweigh."""
    route: list[Leg] = []
    for leg in legs:
        if route and leg.fix and leg.fix == route[-1].fix:
            given = leg.model_dump()
            for pair in (("above_ft", "below_ft"), ("min_kt", "max_kt")):
                given = (dict.fromkeys(pair) if given.keys() & pair else {}) | given
            route[-1] = route[-1].model_copy(update=given)
        else:
            route.append(leg)
    return route


class Procedure(Written):
    """A SID is flown as runway, route, transition; a STAR as transition, route, runway."""

    spoken: Annotated[tuple[Name, ...], Field(max_length=10), BeforeValidator(listed)] = ()
    runways: dict[RunwayName, Legs] = Field({}, max_length=100)  # with none, it serves all
    route: Legs = ()
    transitions: dict[FixName, Legs] = Field({}, max_length=100)
    level_ft: Level | None = None  # a SID's first level

    def serves(self, runway: str | None) -> bool:
        return not self.runways or runway in self.runways

    def legs(self, kind: ProcedureKind, runway: str | None, transition: str | None) -> list[Leg]:
        parts = [self.runways.get(runway or "", ()), self.route, self.transitions.get(transition or "", ())]
        ordered = parts if kind == "SID" else parts[::-1]
        return joined(leg.model_copy(update={"part_of": kind}) for part in ordered for leg in part)

    def every_leg(self) -> list[Leg]:
        return [leg for part in (*self.runways.values(), self.route, *self.transitions.values()) for leg in part]


def _name_key(name: str) -> str:
    """ "Lübeck One Bravo departure" is LUBECK1B."""
    letters = "".join(sign for sign in unicodedata.normalize("NFKD", name) if not unicodedata.combining(sign))
    first, *rest = re.findall(r"[^\W\d_]+|\d", letters.lower().replace("x-ray", "xray")) or [""]
    rest = [word for word in rest if word not in ("arrival", "departure", "transition", "star", "sid")]
    rest = [str(_DIGITS[word]) if word in _DIGITS else word[0] if word in _LETTERS else word for word in rest]
    return "".join([first, *rest]).upper()


def procedure_named(said: str, published: Mapping[str, Procedure]) -> str | None:
    """By its name or a spoken one. Codes drop a fix's last letters, so BEKLA2A is BEKL2A if nothing else fits."""
    key = _name_key(said)
    if exact := [name for name, each in published.items() if key in map(_name_key, (name, *each.spoken))]:
        return key if key in exact else exact[0]
    word, rest = re.sub(r"\d.*", "", key), re.sub(r"^\D*", "", key)
    cut = [name for name in published if rest and name in (word[:5] + rest, word[:4] + rest, word[:3] + rest)]
    return cut[0] if len(cut) == 1 else None


class Hold(Written):
    inbound_deg: Bearing | None = None  # magnetic; by default, the track that the aircraft arrives by
    turns: Side = "right"
    minutes: Annotated[float, Field(ge=0.5, le=10)] | None = None  # outbound: by default 1, or 1.5 above 14,000 ft
    leg_nm: Annotated[float, Field(ge=1, le=50)] | None = None
    max_kt: Knots | None = None


class MissedApproach(Written):
    level_ft: Level
    route: Legs = ()
