"""Another simulator's transcript, as plain text, a table or JSON Lines, turned into events."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agent.replay.times import TimeColumn
from bridge import messages
from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, Table, column_key, find_tables, from_text, json_rows
from bridge.files.text import lines
from bridge.files.times import plain_time
from bridge.files.workbooks import is_workbook
from bridge.messages import DEFAULT_EXERCISE, Fields
from bridge.recording import Event

COLUMNS = {
    "text": ("text", "instruction", "transmission", "message", "指令", "内容", "管制指令", "通话内容", "文本"),
    "time": ("time", "time_s", "timestamp", "时间", "时刻", "时间戳"),
    "date": ("date", "day", "日期"),
    "frequency": ("frequency", "freq", "频率"),
    "exercise": ("exercise", "练习"),
    "speaker": ("speaker", "role", "说话人", "角色", "发话人"),
    "traffic": ("traffic",),
}
CONTROLLERS = (
    *("atc", "atco", "controller", "trainee", "delivery", "ground", "tower", "approach", "departure", "radar"),
    *("control", "centre", "center", "gnd", "twr", "app", "acc"),
    *("管制", "管制员", "学员", "放行", "地面", "塔台", "进近", "区调", "区域"),
)
PILOTS = ("pilot", "pseudo_pilot", "aircraft", "飞行员", "机组", "机长")
OUT_OF_ORDER_S = 60  # how much earlier than the line before a line may be

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DATE = r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?[ T]*"
_CLOCK = r"(?:[凌早上中下晚][晨上午] ?)?(?:\d+[:：]\d\d(?:[:：]\d\d)?(?:[.,]\d+)?|\d+[时点]\d+分(?:\d+秒)?)"
_TIME = rf"(?:{_DATE})?{_CLOCK}(?: ?(?:[ap]m\b|[上下]午))?(?:Z|[+-]\d\d:\d\d)?|\d{{14}}|\d{{6}}"
_DIGIT = "zero|one|two|three|tree|four|five|fife|six|seven|eight|niner?"
_FLIGHT = (
    rf"[ -]?\d{{1,5}}[a-z]{{0,2}}|(?: (?:{_DIGIT})){{1,5}}(?: [a-z]+){{0,2}}|[洞幺两拐零一二三四五六七八九]{{2,5}}"
)
_CALLSIGN = (
    rf"(?:[^\W\d]{{1,30}}(?: [a-z]+)?(?:{_FLIGHT})|[a-z0-9]{{2}}\d{{2,4}}|[a-z]{{1,2}}-[a-z0-9]{{3,4}})"
    r"(?: heavy| super|重型)?"
)
_ROLE = "|".join(CONTROLLERS + PILOTS)
_LINE = re.compile(
    rf"(?:[\[(【（]?(?P<time>{_TIME})(?:[\])】）]\s*|\s+|(?=[\u4e00-\u9fff]))(?:[-–—|]\s+)?)?"
    rf"(?:(?P<speaker>{_CALLSIGN}|[a-z]+(?:[ _-][a-z]+)?|[\u4e00-\u9fff]{{1,4}})\s*[:：](?!\d\d\b)\s*"
    rf"|[\[<【](?P<bracketed>{_CALLSIGN}|{_ROLE})[\]>】][:：]?\s*)?(?P<text>.*)",
    re.IGNORECASE | re.DOTALL,
)
Row = tuple[str, int, Fields | str]  # with its file or sheet, and its line


def read_transcript(path: Path) -> list[Event]:
    """The whole file is checked before any of it is played."""
    rows = [(source, line, _given(source, line, row)) for source, line, row in _rows(path)]
    labelled = any(_is_controller(given["speaker"]) for *_, given in rows if given["speaker"])
    times = TimeColumn([given["time"] for *_, given in rows if given["text"] and given["time"] is not None], path)
    events: list[Event] = []
    clocks: dict[str, tuple[float, float]] = {}  # each exercise's latest time, and its elapsed seconds then
    for source, line, given in rows:
        with _at(source, line):
            if not _is_ours(given["speaker"], labelled):
                continue
            name = str(given["exercise"] or DEFAULT_EXERCISE)
            time = None if given["time"] is None else times.read(given["time"], name)
            if time is not None:
                latest, elapsed_s = clocks.get(name, (time, 0.0))
                restarted = time < latest - OUT_OF_ORDER_S
                if restarted and given["traffic"] is None:
                    raise PilotseatError(
                        f"{given['time']!r} is earlier than the line before; sort the lines, or date them"
                    )
                if restarted:
                    events.append(Event(len(events), 0.0, name, elapsed_s, "reset", messages.pack({"exercise": name})))
                clocks[name] = (time if restarted else max(time, latest), elapsed_s + max(time - latest, 0.0))
            # Sheets count their lines apart, and an id is used once.
            id = f"line-{line}" if source == rows[0][0] else f"line-{line}-{len(events)}"
            for topic, fields in _messages(id, given, {"exercise": name, "time": time}):
                messages.validate(topic, fields)
                events.append(
                    Event(len(events), 0.0, name, clocks.get(name, (0, 0.0))[1], topic, messages.pack(fields))
                )
    if not any(event.topic == "instruction" for event in events):
        raise PilotseatError(f"{path} holds no instruction")
    return events


@contextmanager
def _at(source: str, line: int) -> Iterator[None]:
    try:
        yield
    except (PilotseatError, ValueError, OverflowError) as error:
        raise PilotseatError(f"{source}, line {line}: {error}") from None


def _given(source: str, line: int, row: Fields | str) -> dict[str, Any]:
    with _at(source, line):
        if isinstance(row, str):
            raise PilotseatError(row)
        if not any(name in row for name in (*COLUMNS["text"], "traffic")):
            raise PilotseatError("there is no `text`")
    given = {
        name: next((row[each] for each in spellings if row.get(each) not in (None, "")), None)
        for name, spellings in COLUMNS.items()
    }
    day = _ISO_DAY.match(plain_time(str(given["date"])))
    if day and ":" in (time := plain_time(str(given["time"]))) and not _ISO_DAY.match(time):
        given["time"] = f"{day[0]} {time}"
    return given


def _is_controller(speaker: object) -> bool:
    """Also `Beijing Tower`, `北京塔台` and `Trainee 2`."""
    key = re.sub(r"_?\d\d?$", "", column_key(str(speaker)))
    return key.rpartition("_")[2] in CONTROLLERS or (not key.isascii() and key.endswith(CONTROLLERS))


def _is_ours(speaker: object, labelled: bool) -> bool:
    """A callsign is a speaker only where the controller's lines are `labelled` too; elsewhere it may be addressed."""
    if not speaker or _is_controller(speaker):
        return True
    if column_key(str(speaker)) in PILOTS or (labelled and re.fullmatch(_CALLSIGN, str(speaker), re.IGNORECASE)):
        return False
    raise PilotseatError(f"the speaker {speaker!r} is neither 'controller' nor 'pilot'; name one of them on each line")


def _messages(id: str, given: Fields, common: Fields) -> Iterator[tuple[str, Fields]]:
    if given["traffic"] is not None:
        yield "traffic", {**common, "time": common["time"] or 0.0, "aircraft": given["traffic"]}
    if given["text"] is not None:
        frequency = given["frequency"] and str(given["frequency"]).replace(",", ".")
        yield "instruction", {**common, "id": id, "text": given["text"], "frequency": frequency}


def _rows(path: Path) -> Iterator[Row]:
    if not (workbook := is_workbook(path)):
        first = next((line.strip() for line in lines(path) if line.strip()), "")
        if first.startswith("{") or "json" in path.suffix.lower():
            return ((str(path), *row) for row in json_rows(path))
    try:
        tables = find_tables(path, COLUMNS["text"])
    except NoHeaderError:
        if workbook or path.suffix.lower() in (".csv", ".tsv"):
            raise
        return _text_rows(path)
    return (row for table in tables for row in _table_rows(table))


def _table_rows(table: Table) -> Iterator[Row]:
    """A column of any name that calls someone a pilot names the speakers."""
    rows = list(table.rows())
    others = set(table.columns).difference(*COLUMNS.values())
    speakers = next((name for _, row in rows for name in others if column_key(row[name]) in PILOTS), None)
    for line, row in rows:
        cells = {name: from_text(cell) for name, cell in row.items() if name != "traffic"}
        yield table.source, line, ({"speaker": cells[speakers]} if speakers else {}) | cells


def _text_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(lines(path), start=1):
        if "\0" in line:
            raise PilotseatError(f"{path} is neither a recording nor text")
        if not line.lstrip().startswith("#") and (parts := _LINE.fullmatch(line.strip())):
            yield str(path), number, parts.groupdict() | {"speaker": parts["speaker"] or parts["bracketed"]}
