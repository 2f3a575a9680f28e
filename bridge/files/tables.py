"""Tables as people save them: delimited text or a workbook, with a title above the header and empty rows."""

import csv
import io
import itertools
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bridge.errors import PilotseatError
from bridge.files.text import MAX_BYTES, encoding_of, lines
from bridge.files.workbooks import Records, is_workbook, read_sheets, workbook_bytes

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
_END = "\uffff"  # a last line, which a quote left open would swallow


class NoHeaderError(PilotseatError):
    """No line near the top of the file names a column that was looked for."""


def column_key(name: str) -> str:
    """A column's name as it is compared: `Ground Speed ` and `ground-speed` are `ground_speed`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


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
    source: str  # the file, and the sheet in it, as a message names them
    header_line: int  # counted from 1
    header: tuple[str, ...]  # as `column_key` gives them; one with no name, or a repeated one, is `column_N`
    columns: tuple[str, ...]  # the same, with each alias under the name that it stands for

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's first line number and stripped cells. Empty rows and repeats of the header are left out."""
        for line, cells in self._records():
            if any(cells) and not self._is_header(cells):
                yield line, dict(itertools.zip_longest(self.columns, cells[: len(self.columns)], fillvalue=""))

    def _records(self) -> Iterable[tuple[int, list[str]]]:
        raise NotImplementedError

    def _is_header(self, cells: list[str]) -> bool:
        return (not cells[0] or column_key(cells[0]) == self.header[0]) and _names(cells) == self.header


@dataclass(frozen=True)
class Sheet(Table):
    records: Records

    def _records(self) -> Iterable[tuple[int, list[str]]]:
        return (record for record in self.records if record[0] > self.header_line)


@dataclass(frozen=True)
class Delimited(Table):
    path: Path
    encoding: str
    separator: str

    def pandas_options(self) -> dict[str, Any]:
        """Arguments for `pandas.read_csv(table.path, ...)` that read the same table."""
        return {
            "sep": self.separator,
            "skiprows": self.header_line,
            "header": None,
            "names": list(self.columns),
            "index_col": False,
            "skipinitialspace": True,
            "encoding": self.encoding,
        }

    def _records(self) -> Iterable[tuple[int, list[str]]]:
        body = itertools.chain(itertools.islice(lines(self.path, self.encoding), self.header_line, None), [_END])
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
                yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise PilotseatError(f"{self.path}, line {line}: {error}") from None


class _Wanted:
    """The columns that a reader looks for."""

    def __init__(self, known: Collection[str], aliases: Mapping[str, Collection[str]]) -> None:
        self._known = known
        self._meaning = {column_key(alias): name for name, spellings in aliases.items() for alias in spellings}
        self._keys = {*map(column_key, known), *self._meaning}

    def score(self, cells: list[str]) -> int:
        return len(self._keys.intersection(map(column_key, cells)))

    def heading(self, source: str, line: int, cells: list[str]) -> tuple[str, int, tuple[str, ...], tuple[str, ...]]:
        """A `Table`'s fields. A column's own name outweighs an alias."""
        written = [column_key(cell) for cell in cells]
        keys = [key if (meant := self._meaning.get(key, key)) in written else meant for key in written]
        if twice := sorted(key for key in self._keys if keys.count(key) > 1):
            raise PilotseatError(f"{source}, line {line}: the column {twice[0]} is there twice; remove or rename one")
        return source, line, _names(cells), _names(keys)

    def missing(self, source: object) -> NoHeaderError:
        return NoHeaderError(
            f"{source}: no header in the first {HEADER_WITHIN_LINES} lines; "
            f"expected columns such as {', '.join(itertools.islice(self._known, 8))}"
        )


def find_tables(
    path: Path, known: Collection[str], aliases: Mapping[str, Collection[str]] = {}, most_bytes: float = MAX_BYTES
) -> Sequence[Table]:
    """The table of a text file, or of each sheet of a workbook.

    Its header is the first line near the top that names the most `known` columns, or their `aliases`.
    """
    wanted = _Wanted(known, aliases)
    return _sheets(path, wanted) if is_workbook(path) else [_delimited(path, encoding_of(path, most_bytes), wanted)]


def _delimited(path: Path, encoding: str, wanted: _Wanted) -> Delimited:
    best, most = None, (0, 0)
    for number, line in enumerate(itertools.islice(lines(path, encoding), HEADER_WITHIN_LINES), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])
            score = (wanted.score(cells), len(cells))
            if score[0] and (score[0] > most[0] or (score > most and most[1] == 1)):
                best, most = (number, separator, cells), score
    if best is None:
        raise wanted.missing(path)
    number, separator, cells = best
    return Delimited(*wanted.heading(str(path), number, cells), path, encoding, separator)


def _sheets(path: Path, wanted: _Wanted) -> list[Sheet]:
    """A sheet with no header is taken for notes, unless it is wide enough to go on with the table before it."""
    sheets: list[Sheet] = []
    for name, records in read_sheets(path).items():
        source = f"{path}, sheet {name!r}"
        line, cells = max(records[:HEADER_WITHIN_LINES], key=lambda record: wanted.score(record[1]), default=(0, []))
        width = max((len(cells) for _, cells in records), default=0)
        if wanted.score(cells):
            sheets.append(Sheet(*wanted.heading(source, line, cells), records))
        elif sheets and width >= max(len(sheets[-1].columns) / 2, min(len(sheets[-1].columns), 2)):
            raise wanted.missing(source)
    if not sheets:
        raise wanted.missing(path)
    return sheets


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


def table_bytes(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook if `path` is named so, or else CSV that Excel opens as UTF-8. Its text stays text there."""
    safe = [
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in itertools.chain([columns], rows)
    ]
    if path.suffix.lower() == ".xlsx":
        return workbook_bytes(safe)
    csv.writer(file := io.StringIO()).writerows(safe)
    return file.getvalue().encode("utf-8-sig")
