"""Reads a centre's own instructions with their right readbacks, from CSV, TSV, xlsx or JSON Lines."""

import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agent.phraseology.callsigns import Airlines
from bridge.errors import PilotseatError
from bridge.files.tables import HEADER_WITHIN_LINES, column_key, find_table, from_text, json_rows
from bridge.messages import MAX_TEXT
from training.readback.pairs import BadRowError, Pair, parse_pair
from training.readback.tracing import trace

MAX_PAIRS = 200_000
_INSTRUCTION = ("instruction", "text", "controller", "指令", "管制指令")
_READBACK = ("readback", "read_back", "pilot", "复诵", "复诵指令")
Row = tuple[int, Mapping[str, object] | str]


class PairFile(NamedTuple):
    pairs: list[Pair]
    faults: list[str]  # a line about each bad row
    unfilled: int  # rows that `pilotseat pairs` left empty, and that are still so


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
        return json_rows(path)
    table = find_table(path, _INSTRUCTION + _READBACK)
    for names in (_INSTRUCTION, _READBACK):
        if not set(names) & set(table.columns):
            raise PilotseatError(f"{path}, line {table.header_line}: there is no column called {names[0]}")
    return table.rows()


def _cell(row: Mapping[str, object], names: tuple[str, ...]) -> str:
    return " ".join(from_text(str(next((row[name] for name in names if name in row), None) or "")).split())


def _pair(line: int, row: Mapping[str, object] | str, airlines: Airlines) -> Pair:
    if isinstance(row, str):
        raise BadRowError(row)
    texts = {names[0]: _cell(row, names) for names in (_INSTRUCTION, _READBACK)}
    for name, text in texts.items():
        if not 0 < len(text) <= MAX_TEXT:
            raise BadRowError(f"its {name} is over {MAX_TEXT} characters" if text else f"it has no {name}")
    pair = parse_pair(line, texts["instruction"], texts["readback"], airlines)
    trace(pair)
    return pair


def read_pairs(path: Path, airlines: Airlines) -> PairFile:
    pairs, faults, unfilled = [], [], 0
    for count, (line, row) in enumerate(_rows(path)):
        if count == MAX_PAIRS:
            raise PilotseatError(f"{path} has more than {MAX_PAIRS} pairs")
        if not isinstance(row, str) and row.get("check") and not _cell(row, _READBACK):
            unfilled += 1
            continue
        try:
            pairs.append(_pair(line, row, airlines))
        except BadRowError as fault:
            faults.append(f"{path}, line {line}: {fault}")
    if not pairs and not faults:
        raise PilotseatError(f"{path} has no pairs")
    return PairFile(pairs, faults, unfilled)
