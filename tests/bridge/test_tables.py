import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, as_text, find_tables, from_text, table_bytes

KNOWN = ["instruction", "read back"]
ROWS = [{"instruction": "climb, now", "read_back": "上到"}, {"instruction": "b", "read_back": ""}]


def find_table(path, known):
    (table,) = find_tables(path, known)
    return table


def saved(tmp_path, content):
    (path := tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        'instruction,read_back\n"climb, now",上到\nb,\n',
        "\ufeffInstruction ;READ BACK\r\nclimb, now;上到\r\n;\r\n\r\nb\r\n",
        "sep=\t\nOur exercise, day 2\n\ninstruction\tread-back\nclimb, now\t上到\ninstruction\tread-back\nb\t\t\n",
        'Instruction\n\n"instruction"| "read back"\rclimb, now| 上到\rb|\r',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, encoding):
    content = (content if encoding == "utf-8" else content.lstrip("\ufeff")).encode(encoding)
    assert [row for _, row in find_table(saved(tmp_path, content), KNOWN).rows()] == ROWS


def test_rows_carry_the_line_they_begin_on(tmp_path):
    table = find_table(saved(tmp_path, 'title\ninstruction\n"two\nlines"\n\nlast\n'), KNOWN)
    assert [line for line, _ in table.rows()] == [3, 6]


def test_pandas_reads_the_same_table(tmp_path):
    table = find_table(saved(tmp_path, "A title\n\nInstruction;Read back\nclimb, now;上到\nb;\n"), KNOWN)
    assert pd.read_csv(table.path, **table.pandas_options()).fillna("").to_dict("records") == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("instruction,read back\nclimb, now,x\n", "line 2: 3 cells under 2 columns"),
        ('instruction,read back\n"climb,x\nb,c\n', "line 2: .*quote"),
        ("instruction,Instruction\n", "there twice"),
        ("instruction\nZürich Süd\n".encode("cp1252"), "not text in UTF-8, UTF-16 or GBK"),
        (b"instruction\n\xff\xff", "not text in"),
        (b"\xd0\xcf\x11\xe0 and so on", "old or password-protected workbook"),
        (b"PK\x03\x04 and no more", "not an xlsx workbook"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(PilotseatError, match=cause):
        list(find_table(saved(tmp_path, content), KNOWN).rows())


def test_a_missing_header_names_the_columns(tmp_path):
    with pytest.raises(NoHeaderError, match="instruction, read back"):
        find_table(saved(tmp_path, "a,b\n1,2\n"), KNOWN)


@given(st.text("'=+-@\ta 1", max_size=5))
def test_text_never_starts_a_formula_and_comes_back(cell):
    assert not as_text(cell).startswith(tuple("=+-@\t"))
    assert from_text(as_text(cell)) == cell


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_sheet_with_a_header_is_read_and_one_that_lacks_it_is_named(tmp_path):
    monday, notes = [["A title"], ["Instruction", "Read back"], ["climb, now", "上到"]], [["Kept by the tower"]]
    path = workbook(tmp_path / "a.xlsx", monday=monday, notes=notes, tuesday=[["复诵", "instruction"], [None, "b"]])
    assert [row for table in find_tables(path, KNOWN, {"read_back": ["复诵"]}) for _, row in table.rows()] == ROWS
    with pytest.raises(PilotseatError, match="sheet 'more': no header"):
        find_tables(workbook(path, monday=monday, more=[["b", "c"]]), KNOWN)


def test_a_narrower_sheet_with_no_header_is_not_taken_for_notes(tmp_path):
    path = workbook(tmp_path / "a.xlsx", monday=[["Instruction", "Read back", "Notes"]], more=[["b", "c"]])
    with pytest.raises(PilotseatError, match="sheet 'more': no header"):
        find_tables(path, KNOWN)


def test_a_table_that_is_named_as_a_workbook_is_one_and_holds_no_formula(tmp_path):
    path = tmp_path / "a.XLSX"
    path.write_bytes(table_bytes(path, ["instruction", "line"], [["=1+1\x07", 3]]))
    assert list(openpyxl.load_workbook(path).active.values) == [("instruction", "line"), ("'=1+1 ", 3)]


def test_a_columns_own_name_outweighs_an_alias(tmp_path):
    (table,) = find_tables(saved(tmp_path, "指令,instruction\na,b\n"), KNOWN, {"instruction": ["指令"]})
    assert [row["instruction"] for _, row in table.rows()] == ["b"]
