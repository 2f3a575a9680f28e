"""What a pilot accepts: commands, and the conditions that start or end them."""

from types import UnionType
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.traits import Channel, Traits, Unit, ValueKind

Value = int | float | str | list[str] | None
Datum = Literal["qnh", "standard"]
Direction = Literal["climb", "descend", "left", "right", "increase", "reduce", "inbound", "outbound"]
Compass = Literal["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
CONTINGENCIES = frozenset({"missed_approach", "no_contact", "required"})  # events that may never happen
_TYPES: dict[ValueKind, type | UnionType] = {
    "none": type(None),
    "taxiways": list,
    "fixes": list,
    "number": int | float,
    "level": int | float,
    "limit": int | float,
}
_OF_ANY_ACTION = frozenset({"action", "value", "unit", "when", "until", "flown"})


def _said(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None or name == "value"}


class _Sparse(BaseModel):
    """Serialised without the fields that were not said. `value` is always there."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_serializer(mode="wrap")
    def _serialised(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return _said(handler(self))

    def as_dict(self) -> dict[str, Any]:
        """What `model_dump()` gives, in a fraction of its time."""
        fields = _said(vars(self))
        return {name: value.as_dict() if isinstance(value, _Sparse) else value for name, value in fields.items()}

    @property
    def number(self) -> float:
        """The value, of something that has a quantity for one."""
        value = vars(self)["value"]
        if not isinstance(value, int | float):
            raise TypeError(f"{self!r} has no number")
        return float(value)

    def changed(self, **fields: object) -> Self:
        own = vars(self)
        return self if fields.items() <= own.items() else self.model_validate(_said(own | fields))


class Condition(_Sparse):
    """An event that starts a command (`when`) or ends it (`until`)."""

    event: Literal[
        "previous",  # the command before this one is complete: "then", "on reaching"
        "fix",  # passing the fix in `value`
        "level",  # passing the level in `value` and `unit`, which is `feet`
        "final",  # `value` nautical miles from touchdown, or `unit` km; null is anywhere on final
        "distance",  # passing `value` nautical miles DME
        "miles",  # `value` nautical miles further on
        "minutes",  # `value` minutes from now
        "time",  # the clock time in `value`, as HHMM or MM
        "airborne",
        "established",
        "vacated",  # clear of the runway, after landing or crossing
        "traffic",  # behind, or clear of, other traffic, which `value` may describe
        "weather",  # clear of it
        "ready",  # at the pilot's discretion
        "advised",
        "missed_approach",
        "no_contact",  # the radio has failed, or nobody answers on the new frequency
        "required",  # any other "if"
        "transition",  # from Mach to knots, or back
        "other",  # the words in `value`, which no simulator can evaluate
    ]
    value: Value = None
    unit: Unit | None = None
    feet: int | None = None
    datum: Datum | None = None
    name: str | None = None


class Level(_Sparse):
    """A level that a command speaks of, beside its own value."""

    value: int
    unit: Literal["ft", "m"]
    feet: int
    datum: Datum | None = None


class Command(_Sparse):
    """One item of a readback. Its action's traits say which fields it may have."""

    action: Action
    value: Value = None
    unit: Unit | None = None
    feet: int | None = None
    direction: Direction | None = None
    datum: Datum | None = None  # `standard` with `ft` is a flight level
    maintain: bool | None = None  # said as "descend and maintain" or 保持
    bound: Literal["at_least", "at_most"] | None = None
    type: str | None = None  # which sort of its action it is, such as ILS or downwind
    variant: str | None = None  # the letter of an approach
    immediate: bool | None = None
    station: str | None = None  # whom to contact
    fix: str | None = None  # of a crossing restriction, or that a level is to be reached by
    name: str | None = None  # the place name that the fix goes by, where it has one
    distance_nm: float | None = None  # from `fix`: before it, after it, or towards `compass`
    relation: Literal["before", "after"] | None = None
    compass: Compass | None = None  # also a hold's side, and the way to face after a pushback
    time: str | None = None  # HHMM or MM, to be level by or to cross at
    top: Level | None = None  # of a block
    level: Level | None = None  # to report passing
    course: int | None = None  # a hold's inbound track, magnetic
    radial: int | None = None  # that a hold lies on
    leg_min: float | None = None
    leg_nm: float | None = None
    km: float | None = None  # the distance as it was said, where that was in kilometres
    m_s: float | None = None  # the rate as it was said, where that was in metres a second
    runway: str | None = None  # that a taxi route leads to
    point: str | None = None  # a holding point or an intersection
    words: str | None = None  # what is to be reported, or where to taxi to
    about: "Command | None" = None  # what a question offers, or wants confirmed
    flown: Literal[False] | None = None  # it is read back, and there is nothing in it that a simulator can fly
    when: Condition | None = None
    until: Condition | None = None

    @property
    def traits(self) -> Traits:
        return ACTIONS[self.action]

    @property
    def channel(self) -> Channel:
        traits = ACTIONS[self.action]
        if traits.value == "limit" and self.feet is None:
            return "speed" if self.unit else self.action  # or a time alone
        return traits.channel or self.action

    @property
    def follows(self) -> bool:
        """It waits for the command before it: "then"."""
        return self.when is not None and self.when.event == "previous"

    @property
    def is_flight_level(self) -> bool:
        return self.unit == "ft" and self.datum == "standard"

    def model_post_init(self, _: Any) -> None:
        """Refuses what its action does not allow. A validator would run again for each model that it is put in."""
        traits, is_level = self.traits, self.unit in ("ft", "m")
        if not (isinstance(self.value, _TYPES.get(traits.value, str)) or (self.value is None and traits.optional)):
            raise ValueError(f"{self.value!r} cannot be the value of {self.action}")
        if self.unit not in (traits.units or (None,)) or (self.unit and self.value is None):
            raise ValueError(f"{self.unit} cannot be the unit of {self.action}")
        if is_level and self.feet is None:
            raise ValueError("a level needs its feet")
        for name in self.model_fields_set.difference(_OF_ANY_ACTION, traits.fields, ("feet", "datum") * is_level):
            if getattr(self, name) is not None:
                raise ValueError(f"{self.action} has no {name}")
