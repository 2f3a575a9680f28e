"""Who is in a class."""

import re
from pathlib import Path

from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, find_tables
from bridge.files.text import check_name, read_text
from bridge.files.workbooks import is_workbook

MAX_TRAINEES = 24
MAX_NAME = 60
MAX_BYTES = 2**20
_SEVERAL_CELLS = re.compile(r'(?:"[^"]*"|[^"]*?)[,;\t]+\s*[^,;\s]')
_HEADINGS = {"name": ("names", "trainee", "trainees", "student", "full name", "姓名", "学员", "学员姓名", "名字")}


def roll_of(trainees: str) -> dict[str, str]:
    """From a number or a file of names: each trainee's exercise on the wire, and their name, if any."""
    counted = re.fullmatch(r"-?\d{1,9}", trainees)
    names = [] if counted else _read(Path(trainees))
    if not 1 <= (count := int(trainees) if counted else len(names)) <= MAX_TRAINEES:
        raise PilotseatError(f"a class has 1 to {MAX_TRAINEES} trainees, and --trainees {trainees} gives {count}")
    return {f"{number:02} {name}".strip(): name for number, name in enumerate(names or [""] * count, start=1)}


def _read(path: Path) -> list[str]:
    """A table with a column of names, or else a name a line."""
    if not path.is_file():
        raise PilotseatError(f"--trainees is a number or a file of names, and there is no file {path}")
    try:
        cells = [row["name"] for table in find_tables(path, ["name"], _HEADINGS, MAX_BYTES) for _, row in table.rows()]
    except NoHeaderError:
        if is_workbook(path):
            raise
        cells = [line for line in read_text(path, MAX_BYTES).splitlines() if not line.lstrip().startswith("#")]
        if path.suffix.lower() in (".csv", ".tsv") and any(_SEVERAL_CELLS.match(line) for line in cells):
            raise
    names = [name for cell in cells if (name := " ".join(cell.split()).strip(',;" '))]
    for name in names:
        check_name(name, path)
        if len(name) > MAX_NAME:
            raise PilotseatError(f"{path}: a name has at most {MAX_NAME} characters, unlike {name[:MAX_NAME]}...")
    return names
