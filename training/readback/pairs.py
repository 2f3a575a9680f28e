"""Reads a centre's own instructions with their right readbacks, from CSV, TSV, xlsx or JSON Lines."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item, assemble
from agent.phraseology.reader import items_in
from agent.phraseology.tokens import Token, language_of, tokenize
from agent.phraseology.words import Language
from agent.readback.addressee import AddresseeFinder
from agent.readback.layout import MAX_SOURCE
from agent.readback.source import with_placeholder
from bridge.commands import Command
from bridge.errors import PilotseatError
from bridge.messages import MAX_TEXT
from bridge.tables import HEADER_WITHIN_LINES, column_key, find_table, from_text, lines

MAX_PAIRS = 200_000
_INSTRUCTION = ("instruction", "text", "controller", "指令", "管制指令")
_READBACK = ("readback", "read_back", "pilot", "复诵", "复诵指令")
Row = tuple[int, Mapping[str, object]]


class Pair(NamedTuple):
    line: int
    instruction: str
    readback: str
    language: Language
    callsign: str | None
    tokens: list[Token]  # the instruction's, with a placeholder for its callsign
    items: list[Item]  # the readback's

    @property
    def commands(self) -> list[Command]:
        return assemble(self.items, self.language).commands


class BadRowError(PilotseatError):
    pass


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


def parse_pair(line: int, instruction: str, readback: str, finder: AddresseeFinder) -> Pair:
    language, tokens, said = language_of(instruction), tokenize(instruction), tokenize(readback)
    if language_of(readback) != language:
        raise BadRowError("the readback is not in the instruction's language")
    if len(tokens) >= MAX_SOURCE:
        raise BadRowError(f"the instruction is over {MAX_SOURCE - 1} words and digits")
    callsign = None
    for call in finder.find(tokens, None, language).calls:
        callsign, tokens = call.aircraft.callsign, with_placeholder(tokens, call.start, call.end)
        own = finder.find(said, [call.aircraft], language).calls
        if not own or not own[0].sure:
            raise BadRowError(f"the readback does not name {callsign}")
        said = [token for token in said[: own[0].start] + said[own[0].end :] if token.key != "heavy"]
    items = items_in(said, language)
    for item in items:
        if item.phrase.key == "remark" and any(token.is_digit and token.word.isascii() for token in item.tokens):
            words = " ".join(token.word for token in item.tokens if not token.is_digit)
            hint = "" if callsign else ", or an airline that is not in the table (see --airlines)"
            raise BadRowError(f"the number after '{words}' is an impossible value or not in standard phraseology{hint}")
    return Pair(line, instruction, readback, language, callsign, tokens, items)


def read_pairs(path: Path, airlines: Airlines) -> tuple[list[Pair], list[str]]:
    """The good rows, and a line about each bad one."""
    finder, pairs, faults = AddresseeFinder(airlines), [], []
    for count, (line, row) in enumerate(_rows(path)):
        if count == MAX_PAIRS:
            raise PilotseatError(f"{path} has more than {MAX_PAIRS} pairs")
        try:
            pairs.append(parse_pair(line, _cell(row, _INSTRUCTION), _cell(row, _READBACK), finder))
        except BadRowError as fault:
            faults.append(f"{path}, line {line}: {fault}")
    if not pairs and not faults:
        raise PilotseatError(f"{path} has no pairs")
    return pairs, faults
