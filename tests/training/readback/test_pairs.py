import json

import openpyxl
import pytest

from agent.phraseology.callsigns import Airlines
from bridge.errors import PilotseatError
from training.readback.evaluation import evaluate
from training.readback.pair_files import read_pairs
from training.readback.tracing import trace

ROWS = [
    ("Finnair 62, descend flight level nine zero", "descending FL90, Finnair 62"),
    ("海南7001，呃，上到八千四，联系区域幺两拐点五", "上升到8400，联系区域127.5，海南7001"),
]


def write_csv(path):
    path.write_text(
        "Tuesday's class\n\nReadback;Instruction\n" + "".join(f"{b};{a}\n;\n" for a, b in ROWS), "utf-8-sig"
    )


def write_tsv(path):
    path.write_text("指令\t复诵\r\n" + "".join(f"{a}\t{b}\r\n" for a, b in ROWS), "utf-8")


def write_jsonl(path):
    path.write_text("\n\n".join(json.dumps({"Instruction": a, "readback": b}) for a, b in ROWS), "utf-8")


def write_xlsx(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Tuesday's class"], [], [None, "INSTRUCTION", "Read back"], *([None, *row] for row in ROWS)]:
        sheet.append(row)
    book.save(path)


@pytest.mark.parametrize("write", [write_csv, write_tsv, write_jsonl, write_xlsx])
def test_each_format_gives_the_same_pairs(tmp_path, write):
    path = tmp_path / f"pairs.{write.__name__.removeprefix('write_')}"
    write(path)
    pairs, faults, _ = read_pairs(path, Airlines())
    assert not faults
    assert [(pair.callsign, [command.value for command in pair.commands]) for pair in pairs] == [
        ("FIN62", [9000]),
        ("CHH7001", [8400, "127.5"]),
    ]


def pairs_from(tmp_path, *rows):
    path = tmp_path / "pairs.tsv"
    path.write_text("instruction\treadback\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    return read_pairs(path, Airlines())[:2]


def test_bad_rows_are_named_by_line(tmp_path):
    pairs, faults = pairs_from(
        tmp_path,
        ROWS[0],
        ("Finnair 62 descend FL90", ""),
        ("Finnair 62 descend FL90", "descend FL90, Finnair 26"),
        ("Finnair 62 descend FL90", "descend FL80, Finnair 62"),
        ("Finnair 62 fly heading 400", "heading 400, Finnair 62"),
    )
    assert len(pairs) == 1
    causes = [
        "line 3: it has no readback",
        "line 4: the readback does not name FIN62",
        "line 5: the readback's value FL80",
        "line 6",
    ]
    assert all(cause in fault for cause, fault in zip(causes, faults, strict=True))


def test_a_file_without_the_columns_is_refused(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("instruction,answer\na,b\n")
    with pytest.raises(PilotseatError, match="no column called readback"):
        read_pairs(path, Airlines())


def test_a_corrected_value_is_traced_to_the_correction(tmp_path):
    (pair,), _ = pairs_from(tmp_path, ("Finnair 62 speed 210 correction heading 210", "heading 210, Finnair 62"))
    (tagged,) = trace(pair)
    assert tagged.places == [7, 8, 9]


def test_evaluation_finds_the_row_that_the_model_reads_otherwise(tmp_path, listener):
    pairs, _ = pairs_from(tmp_path, *ROWS, ("Finnair 62 fly heading 210", "speed 210 knots, Finnair 62"))
    assert [(result.scores.total, result.scores.callsign) for result in evaluate(listener, pairs)] == [
        (1, 1),
        (1, 1),
        (0, 1),
    ]
