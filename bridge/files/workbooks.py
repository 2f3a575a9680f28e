"""An xlsx workbook's sheets, as the text that a CSV of each would hold."""

import io
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import ParseError

from bridge.errors import PilotseatError
from bridge.files.text import MAX_BYTES

MAX_CELLS = 20_000_000
Records = list[tuple[int, list[str]]]  # the rows that are not empty, each with its number


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise PilotseatError(f"{path} is an old or password-protected workbook; save it as plain xlsx, or as CSV")
    return magic == b"PK\x03\x04" or path.suffix.lower() in (".xlsx", ".xlsm")


def read_sheets(path: Path) -> dict[str, Records]:
    import openpyxl  # slow to load

    sheets: dict[str, Records] = {}
    cells = 0
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles that it does not know
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise PilotseatError(f"{path} unpacks to more than {MAX_BYTES // 2**20} MB")
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True):
                sheet.reset_dimensions()  # some programs state too small a size, which would cut the sheet short
                records = sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
                    if (cells := cells + len(row) + 1) > MAX_CELLS:
                        raise PilotseatError(f"{path} has more than {MAX_CELLS:,} cells")
                    if any(texts := [_text(cell) for cell in row]):
                        records.append((number, texts))
    except (zipfile.BadZipFile, ParseError, KeyError, ValueError) as error:
        raise PilotseatError(f"{path} is not an xlsx workbook: {error}") from None
    return sheets


def workbook_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", cell) if isinstance(cell, str) else cell for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def _text(cell: object) -> str:
    if hasattr(cell, "total_seconds"):  # a duration, which `str` would give in days
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return "" if cell is None else str(cell).strip()
