"""Another simulator's transcript, as plain text, CSV or JSON Lines, turned into events."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent.replay.times import parse_time
from bridge import messages
from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, column_key, find_table, from_text, json_rows, lines
from bridge.messages import DEFAULT_EXERCISE, Fields
from bridge.recording import Event

COLUMNS = {
    "text": ("text", "instruction", "transmission", "message", "指令", "内容"),
    "time": ("time", "time_s", "timestamp", "时间"),
    "frequency": ("frequency", "freq", "频率"),
    "exercise": ("exercise", "练习"),
    "speaker": ("speaker", "role", "说话人", "角色"),
    "traffic": ("traffic",),
}
CONTROLLERS = ("atc", "atco", "controller", "trainee", "管制", "管制员", "学员")
PILOTS = ("pilot", "pseudo_pilot", "aircraft", "飞行员", "机组", "机长")

_LINE = re.compile(
    r"(?:\[?(?P<time>(?:\d{4}-\d\d-\d\d[ T])?\d+:\d\d(?::\d\d)?(?:\.\d+)?Z?)(?:\]\s*|\s+))?"
    rf"(?:(?P<speaker>{'|'.join(CONTROLLERS + PILOTS).replace('_', '.')})\s*[:：]\s*)?(?P<text>.*)",
    re.IGNORECASE | re.DOTALL,
)
Row = tuple[int, Fields | str]


def read_transcript(path: Path) -> list[Event]:
    """The whole file is checked before any of it is played."""
    events: list[Event] = []
    first_time: dict[str, float] = {}
    elapsed_s: dict[str, float] = {}
    for line, row in _rows(path):
        try:
            for topic, fields in _messages(line, row):
                name = messages.validate(topic, fields).exercise
                if (time := fields["time"]) is not None:
                    elapsed_s[name] = max(elapsed_s.get(name, 0.0), time - first_time.setdefault(name, time))
                events.append(Event(len(events), 0.0, name, elapsed_s.get(name, 0.0), topic, messages.pack(fields)))
        except (PilotseatError, ValueError, OverflowError) as error:
            raise PilotseatError(f"{path}, line {line}: {error}") from None
    if not any(event.topic == "instruction" for event in events):
        raise PilotseatError(f"{path} holds no instruction")
    return events


def _messages(line: int, row: Fields | str) -> Iterator[tuple[str, Fields]]:
    if isinstance(row, str):
        raise PilotseatError(row)
    given = {name: _first(row, spellings) for name, spellings in COLUMNS.items()}
    speaker = column_key(str(given["speaker"] or "controller"))
    if speaker not in CONTROLLERS + PILOTS:
        raise PilotseatError(f"the speaker {given['speaker']!r} is neither 'controller' nor 'pilot'")
    if speaker in PILOTS:
        return
    time = parse_time(given["time"]) if isinstance(given["time"], str) else given["time"]
    common = {"exercise": str(given["exercise"] or DEFAULT_EXERCISE), "time": time}
    if given["traffic"] is not None:
        yield "traffic", {**common, "time": time or 0.0, "aircraft": given["traffic"]}
    if given["text"] is not None:
        frequency = given["frequency"] and str(given["frequency"]).replace(",", ".")
        yield "instruction", {**common, "id": f"line-{line}", "text": given["text"], "frequency": frequency}
    elif given["traffic"] is None and not any(name in row for name in COLUMNS["text"]):
        raise PilotseatError("there is no `text`")


def _first(row: Fields, names: tuple[str, ...]) -> Any:
    return next((row[name] for name in names if row.get(name) not in (None, "")), None)


def _rows(path: Path) -> Iterator[Row]:
    first = next((line.strip() for line in lines(path) if line.strip()), "")
    if first.startswith("{") or "json" in path.suffix.lower():
        return json_rows(path)
    try:
        table = find_table(path, COLUMNS["text"])
    except NoHeaderError:
        if path.suffix.lower() in (".csv", ".tsv"):
            raise
        return _text_rows(path)
    return (
        (line, {name: from_text(cell) for name, cell in row.items() if name != "traffic"}) for line, row in table.rows()
    )


def _text_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(lines(path), start=1):
        if "\0" in line:
            raise PilotseatError(f"{path} is neither a recording nor UTF-8 text")
        if not line.lstrip().startswith("#") and (parts := _LINE.fullmatch(line.strip())):
            yield number, parts.groupdict()
