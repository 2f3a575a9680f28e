"""What a pilot accepts: commands, and the conditions that start or end them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

Value = int | float | str | list[str] | None
Datum = Literal["qnh", "standard"]
CONTINGENCIES = frozenset({"missed_approach", "no_contact", "required"})  # events that may never happen


class _Sparse(BaseModel):
    """Serialised without the fields that were not said. `value` is always there."""

    model_config = ConfigDict(frozen=True)

    @model_serializer(mode="wrap")
    def _said(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in handler(self).items() if value is not None or name == "value"}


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
        "traffic",  # behind, or clear of, other traffic
        "weather",  # clear of it
        "ready",  # at the pilot's discretion
        "advised",
        "missed_approach",
        "no_contact",  # the radio has failed, or nobody answers on the new frequency
        "required",  # any other "if"
    ]
    value: Value = None
    unit: str | None = None
    feet: int | None = None
    datum: Datum | None = None
    name: str | None = None


class Command(_Sparse):
    """One item of a readback. docs/commands.md lists the actions."""

    action: str
    value: Value = None
    unit: str | None = None
    feet: int | None = None
    direction: str | None = None
    datum: Datum | None = None  # `standard` with `ft` is a flight level
    maintain: bool | None = None  # said as "descend and maintain" or 保持
    bound: Literal["at_least", "at_most"] | None = None
    type: str | None = None  # of an approach: ILS, RNAV, RNP, visual, localizer, VOR, NDB; or a leg to join
    station: str | None = None  # whom to contact
    fix: str | None = None  # of a crossing restriction, or that a level is to be reached by
    name: str | None = None  # the place name that the fix goes by, where it has one
    runway: str | None = None  # that a taxi route leads to
    when: Condition | None = None
    until: Condition | None = None
