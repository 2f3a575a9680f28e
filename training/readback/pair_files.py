"""Reads a centre's own instructions with their right readbacks, from CSV, TSV, xlsx or JSON Lines."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from agent.phraseology.callsigns import Airlines
from bridge.errors import PilotseatError
from bridge.messages import MAX_TEXT
from bridge.tables import HEADER_WITHIN_LINES, column_key, find_table, from_text, lines
from training.readback.pairs import BadRowError, Pair, parse_pair
from training.readback.tracing import trace

MAX_PAIRS = 200_000
_INSTRUCTION = ("instruction", "text", "controller", "指令", "管制指令")
_READBACK = ("readback", "read_back", "pilot", "复诵", "复诵指令")
Row = tuple[int, Mapping[str, object]]


def _json_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(lines(path), start=1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            yield (
                number,
                {column_key(key): value for key, value in row.items()} if isinstance(row, dict) else {"": line},
            )


def _sheet_rows(path: Path) -> Iterator[Row]:
    """The first sheet that has the two columns."""
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise PilotseatError(f"{path} is not an xlsx workbook: {error}") from None
    try:
        for sheet in book:
            rows = enumerate(sheet.iter_rows(values_only=True), start=1)
            for _, cells in islice(rows, HEADER_WITHIN_LINES):
                columns = [column_key(str(cell)) for cell in cells]
                if set(columns) & set(_INSTRUCTION) and set(columns) & set(_READBACK):
                    yield from (
                        (number, dict(zip(columns, cells, strict=False))) for number, cells in rows if any(cells)
                    )
                    return
    finally:
        book.close()
    raise PilotseatError(f"{path}: no sheet has the columns instruction and readback")


def _rows(path: Path) -> Iterator[Row]:
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _sheet_rows(path)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return _json_rows(path)
    table = find_table(path, _INSTRUCTION + _READBACK)
    for names in (_INSTRUCTION, _READBACK):
        if not set(names) & set(table.columns):
            raise PilotseatError(f"{path}, line {table.header_line}: there is no column called {names[0]}")
    return table.rows()


def _cell(row: Mapping[str, object], names: tuple[str, ...]) -> str:
    if list(row) == [""]:
        raise BadRowError("it is not a JSON object")
    text = " ".join(from_text(str(next((row[name] for name in names if name in row), None) or "")).split())
    if not text:
        raise BadRowError(f"it has no {names[0]}")
    if len(text) > MAX_TEXT:
        raise BadRowError(f"its {names[0]} is over {MAX_TEXT} characters")
    return text


def read_pairs(path: Path, airlines: Airlines) -> tuple[list[Pair], list[str]]:
    """The good rows, and a line about each bad one."""
    pairs, faults = [], []
    for count, (line, row) in enumerate(_rows(path)):
        if count == MAX_PAIRS:
            raise PilotseatError(f"{path} has more than {MAX_PAIRS} pairs")
        try:
            pair = parse_pair(line, _cell(row, _INSTRUCTION), _cell(row, _READBACK), airlines)
            trace(pair)
            pairs.append(pair)
        except BadRowError as fault:
            faults.append(f"{path}, line {line}: {fault}")
    if not pairs and not faults:
        raise PilotseatError(f"{path} has no pairs")
    return pairs, faults
