"""Every mistake in an exercise's file at once, by flight and field, in plain words."""

import re
from collections.abc import Iterator
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bridge.aviation.chart import Chart
from bridge.aviation.units import FEET_PER_METRE
from bridge.flying.checks import Keys, Mistake, mistakes, unlisted_emergencies
from bridge.flying.plans import FlightPlan, Flow
from bridge.messages.controls import Control, PilotSettings

MOST_LISTED = 1000
_LISTS = ("flights", "flows", "script")
_PARTS = (*_LISTS, "version", "seed", "difficulty", "scenario")
_Model = TypeVar("_Model", bound=BaseModel)
_CAUSES = {
    "missing": "it is missing",
    "greater_than": "{input} must be more than {gt:g}",
    "greater_than_equal": "{input} must be {ge:g} or more",
    "less_than": "{input} must be less than {lt:g}",
    "less_than_equal": "{input} must be {le:g} or less",
    "too_long": "it has {actual_length} items, and may have {max_length}",
    "too_short": "it has {actual_length} items, and needs {min_length}",
    "string_too_long": "it may have {max_length} characters",
    "string_too_short": "it is empty",
    "literal_error": "{input} is none of {expected}",
    "value_error": "{error}",
}
_KINDS = {
    "a number": ("float", "finite"),
    "a whole number": ("int",),
    "true or false": ("bool",),
    "text in quotes": ("string", "path"),
    "a list in [brackets]": ("list", "tuple"),
    "a table in {braces}": ("dict", "model"),
}


def report(model: type[BaseModel], fields: dict[str, Any], error: ValidationError) -> list[str]:
    """A line for each mistake: those that `error` has, then those between the parts that are right in themselves."""
    faults = [fault for fault in error.errors(include_url=False) if fault["loc"] and not _is_knock_on(fault)]
    found = [
        _stray(fault, model) or Mistake(_keys(fault), _cause(fault, model, fields))
        for fault in faults[: 2 * MOST_LISTED]
    ]
    misspelt = {(*each.where[:-1], _meant(each.where, model)) for each in found}
    found = [each for each in found if not (each.cause == _CAUSES["missing"] and each.where in misspelt)]
    wrong = {each.where for each in found} | misspelt
    found += [each for each in _between_parts(fields) if not _follows(each, wrong)]
    found.sort(key=lambda each: (str(each.where[0]), next((k for k in each.where[1:2] if isinstance(k, int)), 0)))
    lines = list(dict.fromkeys(f"{_label(_as_written(each.where, fields)[0], fields)}: {each.cause}" for each in found))
    return lines if len(lines) <= MOST_LISTED else [*lines[:MOST_LISTED], "and more"]


def _is_knock_on(fault: ErrorDetails) -> bool:
    """A list is also reported as too short when its items were refused."""
    return fault["type"] == "too_short" and len(fault["input"]) >= fault.get("ctx", {}).get("min_length", 0)


def _keys(fault: ErrorDetails) -> Keys:
    return tuple(key for key in fault["loc"] if not (isinstance(key, str) and "[" in key))


def _as_written(where: Keys, fields: dict[str, Any]) -> tuple[Keys, object]:
    """The keys with `_m` where the file has that for `_ft`, and the value that they lead to."""
    keys: list[str | int] = []
    value: Any = fields
    for key in where:
        if isinstance(value, dict):
            in_metres = re.sub("_ft$", "_m", str(key))
            keys.append(in_metres if key not in value and in_metres in value else key)
            value = value.get(keys[-1])
        else:
            keys.append(key)
            value = value[key] if isinstance(value, list) and isinstance(key, int) and key < len(value) else value
    return tuple(keys), value


def _stray(fault: ErrorDetails, model: type[BaseModel]) -> Mistake | None:
    """A part of the exercise that was written below a table's heading, which makes it that table's."""
    where = _keys(fault)
    for depth, key in enumerate(where[1:], start=1):
        if key in _PARTS and key not in _model_at(where[:depth], model).model_fields:
            tables = f", or write each as a [[{key}]] table" if key in _LISTS else ""
            cause = f"below a table's heading it belongs to that table; move it above the first heading{tables}"
            return Mistake(where[: depth + 1], cause)
    return None


def _no_such_field(where: Keys, model: type[BaseModel]) -> str:
    name, meant = str(where[-1]), _meant(where, model)
    if (
        name.endswith("_m")
        and (in_feet := name.removesuffix("_m") + "_ft") in _model_at(where[:-1], model).model_fields
    ):
        return f"{in_feet} is there too; give only one of them"
    meant = re.sub("_ft$", "_m", meant) if meant and name.endswith("_m") else meant
    return "there is no such field" + (f"; is it {meant}?" if meant else "")


def _cause(fault: ErrorDetails, model: type[BaseModel], fields: dict[str, Any]) -> str:
    kind, context, given = fault["type"], fault.get("ctx", {}), repr(fault["input"])[:60]
    if kind == "extra_forbidden":
        return _no_such_field(_keys(fault), model)
    where, written = _as_written(_keys(fault), fields)
    if kind.startswith(("greater_than", "less_than")) and where != _keys(fault):
        given, context = repr(written)[:60], {bound: int(feet / FEET_PER_METRE) for bound, feet in context.items()}
    if kind == "string_pattern_mismatch":
        is_squawk = "0-7" in context["pattern"]
        return f"{given} must be " + ("four digits from 0 to 7" if is_squawk else "letters and digits, 12 at most")
    if kind in _CAUSES:
        return _CAUSES[kind].format(**context, input=given)
    wanted = next((words for words, kinds in _KINDS.items() if kind.startswith(kinds)), None)
    return f"{given} must be {wanted}" if wanted else fault["msg"]


def _models(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)


def _model_at(where: Keys, model: type[BaseModel]) -> type[BaseModel]:
    for key in where:
        if field := model.model_fields.get(str(key)):
            model = next(_models(field.annotation), model)
    return model


def _meant(where: Keys, model: type[BaseModel]) -> str | None:
    """The field that the last key is a misspelling of."""
    model, name = _model_at(where[:-1], model), str(where[-1])
    near = [] if name in model.model_fields else get_close_matches(name.lower(), model.model_fields, n=1)
    return near[0] if near else None


def _label(where: Keys, fields: dict[str, Any]) -> str:
    number = where[1] if len(where) > 1 else None
    if where[0] in _LISTS and isinstance(number, int):
        entry = fields[str(where[0])][number]
        callsign = entry.get("callsign") if isinstance(entry, dict) else None
        name = {"flights": "flight", "flows": "flow", "script": "script step"}[str(where[0])]
        which = str(callsign)[:20].upper() if callsign and str(callsign).isprintable() else number + 1
        keys = ".".join(key for key in where[2:] if isinstance(key, str))
        return f"{name} {which}" + (f", {keys}" if keys else "")
    return "".join(f" (item {key + 1})" if isinstance(key, int) else f".{key}" for key in where).lstrip(".")


def _follows(mistake: Mistake, wrong: set[tuple[Any, ...]]) -> bool:
    """Whether it may come only of leaving out something that is already listed."""
    owner = mistake.where[:2]
    if owner in wrong or ("chart",) in wrong or any((*owner, name) in wrong for name in mistake.names):
        return True
    in_chart = (where for where in wrong if where[0] == "chart")
    return any(str(where[min(2, len(where) - 1)]) in mistake.names for where in in_chart)


def _between_parts(fields: dict[str, Any]) -> Iterator[Mistake]:
    def each(part: str, model: type[_Model], stand_ins: dict[str, object]) -> list[_Model]:
        entries = fields.get(part)
        return [_salvaged(model, entry, stand_ins) for entry in entries[:2000]] if isinstance(entries, list) else []

    flights = each("flights", FlightPlan, {"callsign": "X", "type": "A320"})
    flows = each("flows", Flow, {"rate_per_hour": 1, "airlines": "X"})
    yield from mistakes(_salvaged(Chart, fields.get("chart"), {}), flights, flows)
    if "scenario" not in fields:
        cues = script if isinstance(script := fields.get("script"), list) else []
        controls = [_salvaged(Control, cue.get("control"), {}) if isinstance(cue, dict) else None for cue in cues]
        yield from unlisted_emergencies(flights, _salvaged(PilotSettings, fields.get("pilot"), {}), controls)


def _salvaged(model: type[_Model], given: object, stand_ins: dict[str, object]) -> _Model:
    """Without the fields, or the chart's named things, that are wrong."""
    fields = deepcopy(given) if isinstance(given, dict) else {}
    for _ in range(5):
        try:
            return model.model_validate(stand_ins | fields)
        except ValidationError as error:
            for name, *inner in filter(None, map(_keys, error.errors())):
                table = fields.get(name)
                if inner and isinstance(table, dict) and name not in ("wind", "airlines"):
                    table.pop(inner[0], None)
                else:
                    fields.pop(name, None)
                    fields.pop(str(name).removesuffix("_ft") + "_m", None)
    return model.model_validate(stand_ins)
