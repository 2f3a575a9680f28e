"""An exercise's fields as a TOML file that a person can read and edit."""

from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import Item

_A_LINE_EACH = ("runways", "holds", "stations")  # of the chart
_CORNERS_A_LINE = 4


def exercise_text(fields: dict[str, Any], comments: Sequence[str]) -> str:
    document = tomlkit.document()
    for comment in comments:
        document.add(tomlkit.comment("".join(filter(str.isprintable, comment))))
    document.add(tomlkit.nl())
    for name, value in fields.items():
        document[name] = _entry(name, value, ())
    return tomlkit.dumps(document)


def _entry(name: str, value: Any, within: tuple[str, ...]) -> Any:
    """Tables get a heading each, but for the small ones that read better on one line."""
    if name == "lines" and within == ("chart", "maps"):
        return tomlkit.string(value, literal=True, multiline=True)
    if name == "outline" and isinstance(value, list):
        corners = tomlkit.array()
        for at in range(0, len(value), _CORNERS_A_LINE):
            corners.add_line(*value[at : at + _CORNERS_A_LINE])
        corners.add_line(indent="")
        return corners
    if name in ("airlines", "wind") or (len(within) == 2 and within[1] in _A_LINE_EACH):
        return _on_one_line(value)
    if isinstance(value, list) and name in (*_A_LINE_EACH, "profile"):
        return _lines(value)
    if isinstance(value, list) and value and isinstance(value[0], dict):
        tables = tomlkit.aot()
        for each in value:
            tables.append(_entry(name, each, within))
        return tables
    if isinstance(value, dict):
        table = tomlkit.table()
        for key, inner in value.items():
            if len(within) == 2 and isinstance(inner, dict):  # a procedure's runways and transitions
                for part, legs in inner.items():
                    table.append(tomlkit.key([key, part]), legs)
            else:
                table[key] = _entry(key, inner, (*within, name))
        return table
    return value


def _on_one_line(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_on_one_line, value))
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _on_one_line(inner) for name, inner in value.items()})
    return table


def _lines(values: list[Any]) -> Item:
    array = tomlkit.array()
    array.extend(map(_on_one_line, values))
    return array.multiline(True)
