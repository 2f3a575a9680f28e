"""Reads a centre's own instructions with their right readbacks, from CSV, TSV, xlsx or JSON Lines."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from agent.readback.listener import Listener
from bridge.errors import PilotseatError
from bridge.files.tables import find_tables, from_text, json_rows
from bridge.messages import MAX_TEXT
from training.readback.pairs import BadRowError, Pair, parse_pair
from training.readback.tracing import trace

MAX_PAIRS = 200_000
_INSTRUCTION = ("instruction", "text", "controller", "指令", "管制指令")
_READBACK = ("readback", "read_back", "pilot", "复诵", "复诵指令")
Row = tuple[str, int, Mapping[str, object] | str]  # with its file or sheet, and its line


class PairFile(NamedTuple):
    pairs: list[Pair]
    faults: list[str]  # a line about each bad row
    unfilled: int  # rows that `pilotseat pairs` left empty, and that are still so


def _rows(path: Path) -> Iterator[Row]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        yield from ((str(path), *row) for row in json_rows(path))
        return
    for table in find_tables(path, _INSTRUCTION + _READBACK):
        for names in (_INSTRUCTION, _READBACK):
            if not set(names) & set(table.columns):
                raise PilotseatError(f"{table.source}, line {table.header_line}: there is no column called {names[0]}")
        yield from ((table.source, *row) for row in table.rows())


def _cell(row: Mapping[str, object], names: tuple[str, ...]) -> str:
    return " ".join(from_text(str(next((row[name] for name in names if name in row), None) or "")).split())


def _pair(line: int, row: Mapping[str, object] | str, listener: Listener) -> Pair:
    if isinstance(row, str):
        raise BadRowError(row)
    texts = {names[0]: _cell(row, names) for names in (_INSTRUCTION, _READBACK)}
    for name, text in texts.items():
        if not 0 < len(text) <= MAX_TEXT:
            raise BadRowError(f"its {name} is over {MAX_TEXT} characters" if text else f"it has no {name}")
    pair = parse_pair(line, texts["instruction"], texts["readback"], listener)
    trace(pair)
    return pair


def read_pairs(path: Path, listener: Listener) -> PairFile:
    pairs, faults, unfilled = [], [], 0
    for count, (source, line, row) in enumerate(_rows(path)):
        if count == MAX_PAIRS:
            raise PilotseatError(f"{path} has more than {MAX_PAIRS} pairs")
        if not isinstance(row, str) and row.get("check") and not _cell(row, _READBACK):
            unfilled += 1
            continue
        try:
            pairs.append(_pair(line, row, listener))
        except BadRowError as fault:
            faults.append(f"{source}, line {line}: {fault}")
    if not pairs and not faults:
        raise PilotseatError(f"{path} has no pairs")
    return PairFile(pairs, faults, unfilled)
