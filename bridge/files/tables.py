"""Delimited text as people save it: any common separator, a title above the header, empty rows."""

import csv
import itertools
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from bridge.errors import PilotseatError

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
ENCODING = "utf-8-sig"
_END = "\uffff"  # a last line, which a quote left open would swallow


class NoHeaderError(PilotseatError):
    """No line near the top of the file names a column that was looked for."""


def column_key(name: str) -> str:
    """A column's name as it is compared: `Ground Speed ` and `ground-speed` are `ground_speed`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings."""
    try:
        with path.open(encoding=ENCODING, newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise PilotseatError(f"{path} is not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None


def json_rows(path: Path) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each line's number and its object, with keys as `column_key` gives them; or else why it is no JSON object."""
    for number, line in enumerate(lines(path), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            yield number, f"it is not a JSON object: {reason}"
        else:
            is_object = isinstance(row, dict)
            yield number, {column_key(name): row[name] for name in row} if is_object else "it is not a JSON object"


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    header_line: int  # counted from 1
    columns: tuple[str, ...]  # as `column_key` gives them; one with no name, or a repeated one, is `column_N`

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's first line number and stripped cells. Empty rows and repeats of the header are left out."""
        body = itertools.chain(itertools.islice(lines(self.path), self.header_line, None), [_END])
        reader = csv.reader(body, delimiter=self.separator, skipinitialspace=True)
        width, line = len(self.columns), self.header_line + 1
        try:
            for row in reader:
                if row == [_END]:
                    return
                if row and row[-1].endswith(_END):
                    raise PilotseatError(f"{self.path}, line {line}: a quote is opened and never closed")
                cells = [cell.strip() for cell in row]
                if any(cells[width:]):
                    raise PilotseatError(
                        f"{self.path}, line {line}: {len(cells)} cells under {width} columns; "
                        f"put quotes round a cell that holds {self.separator!r}"
                    )
                if any(cells) and not self._is_header(cells):
                    yield line, dict(itertools.zip_longest(self.columns, cells[:width], fillvalue=""))
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise PilotseatError(f"{self.path}, line {line}: {error}") from None

    def pandas_options(self) -> dict[str, Any]:
        """Arguments for `pandas.read_csv(table.path, ...)` that read the same table."""
        return {
            "sep": self.separator,
            "skiprows": self.header_line,
            "header": None,
            "names": list(self.columns),
            "index_col": False,
            "skipinitialspace": True,
            "encoding": ENCODING,
        }

    def _is_header(self, cells: list[str]) -> bool:
        return (not cells[0] or column_key(cells[0]) == self.columns[0]) and _names(cells) == self.columns


def find_table(path: Path, known: Collection[str]) -> Table:
    """The table whose header is the first line near the top that names the most `known` columns."""
    wanted = {column_key(name) for name in known}
    best, most = None, (0, 0)
    for number, line in enumerate(itertools.islice(lines(path), HEADER_WITHIN_LINES), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])
            columns = _names(cells)
            score = (len(wanted.intersection(columns)), len(columns))
            if score[0] and (score[0] > most[0] or (score > most and most[1] == 1)):
                best, most = (number, separator, cells), score
    if best is None:
        raise NoHeaderError(
            f"{path}: no header in the first {HEADER_WITHIN_LINES} lines; "
            f"expected columns such as {', '.join(itertools.islice(known, 8))}"
        )
    number, separator, cells = best
    keys = [column_key(cell) for cell in cells]
    if twice := sorted(key for key in wanted if keys.count(key) > 1):
        raise PilotseatError(f"{path}, line {number}: the column {twice[0]} is there twice; remove or rename one")
    return Table(path, separator, number, _names(cells))


def _names(cells: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, start=1):
        key = column_key(cell)
        names[key if key and key not in names else f"column_{place}"] = None
    return tuple(names)


def as_text(cell: str) -> str:
    """A cell to write, which a spreadsheet will not take for a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def write_table(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Write CSV whose text stays text in a spreadsheet, to a file opened with `ENCODING`. Gives the number of rows."""
    writer, count = csv.writer(file), 0
    writer.writerow(columns)
    for row in rows:
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row)
        count += 1
    return count
