import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError, as_text, find_table, from_text

KNOWN = ["instruction", "read back"]
ROWS = [{"instruction": "climb, now", "read_back": "上到"}, {"instruction": "b", "read_back": ""}]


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
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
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
        ("instruction\n上到\n".encode("gbk"), "not UTF-8"),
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
