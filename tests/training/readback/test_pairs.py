import json

import openpyxl
import pytest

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
def test_each_format_gives_the_same_pairs(tmp_path, write, listener):
    path = tmp_path / f"pairs.{write.__name__.removeprefix('write_')}"
    write(path)
    pairs, faults, _ = read_pairs(path, listener)
    assert not faults
    assert [(pair.callsign, [command.value for command in pair.commands]) for pair in pairs] == [
        ("FIN62", [9000]),
        ("CHH7001", [8400, "127.5"]),
    ]


def pairs_from(tmp_path, listener, *rows):
    path = tmp_path / "pairs.tsv"
    path.write_text("instruction\treadback\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    return read_pairs(path, listener)[:2]


def test_bad_rows_are_named_by_line(tmp_path, listener):
    pairs, faults = pairs_from(
        tmp_path,
        listener,
        ROWS[0],
        ("Finnair 62 descend FL90", ""),
        ("Finnair 62 descend FL90", "descend FL90, Finnair 26"),
        ("Finnair 62 descend FL90", "descend FL80, Finnair 62"),
        ("Finnair 62 fly heading 400", "heading 400, Finnair 62"),
        ("Finnair 62 descend FL90, heading 120", "descend FL90, Finnair 62, heading 120"),
    )
    assert len(pairs) == 1
    causes = [
        "line 3: it has no readback",
        "line 4: the readback does not name FIN62",
        "line 5: the readback's value FL80",
        "line 6: a value in its readback is not a possible one",
        "line 7: the callsign must be at the end",
    ]
    assert all(cause in fault for cause, fault in zip(causes, faults, strict=True))


@pytest.mark.parametrize(
    ("instruction", "readback", "commands"),
    [
        ("your TSAT is 1042", "TSAT 1042", [("remark", "TSAT 1042")]),
        ("去二号空域，保持1200", "前往2号空域，保持1200", [("remark", "前往2号空域"), ("level", 1200)]),
        ("holdover time 25 minutes", "hold over time 25 minutes", [("remark", "hold over time 25 minutes")]),
        ("走青龙峡，保持3000", "走青龙峡保持3000", [("remark", "走青龙峡"), ("level", 3000)]),
        ("use the zorbat lane", "following the zorbat lane", [("remark", "following the zorbat lane")]),
        ("lights on", "turning the lights on, thanks", [("remark", "turning the lights on")]),
        ("after PIKAS descend FL90", "after PIKAS, descend to FL90", [("level", 9000)]),
    ],
)
def test_a_local_phrase_is_a_remark_whatever_words_it_has(tmp_path, listener, instruction, readback, commands):
    call = "Finnair 62" if instruction.isascii() else "海南7001"
    (pair,), _ = pairs_from(tmp_path, listener, (f"{call}, {instruction}", f"{readback}, {call}"))
    assert [(command.action, command.value) for command in pair.commands] == commands


@pytest.mark.parametrize(
    ("instruction", "readback", "values"),
    [
        ("Finnair 62 descend FL90", "Finnair 62, descend FL90", [9000]),
        ("Speedbird 12A heavy descend FL90", "Speedbird 12A heavy descend FL90", [9000]),
        ("Finnair 62 follow the zorbat lane", "Finnair 62, zorbat lane", ["zorbat lane"]),
        ("东方5424重型，下到7500保持", "东方5424重型，下到7500保持", [7500]),
        ("Finnair 62 contact 120.35", "120.35, Finnair 62 heavy, good day", ["120.35"]),
        ("Finnair 62 use the heavy tug", "heavy tug, Finnair 62", ["heavy tug"]),
    ],
)
def test_only_the_callsign_is_taken_out_of_a_readback(tmp_path, listener, instruction, readback, values):
    (pair,), _ = pairs_from(tmp_path, listener, (instruction, readback))
    assert [command.value for command in pair.commands] == values


def test_a_file_without_the_columns_is_refused(tmp_path, listener):
    path = tmp_path / "pairs.csv"
    path.write_text("instruction,answer\na,b\n")
    with pytest.raises(PilotseatError, match="no column called readback"):
        read_pairs(path, listener)


def test_a_corrected_value_is_traced_to_the_correction(tmp_path, listener):
    (pair,), _ = pairs_from(
        tmp_path, listener, ("Finnair 62 speed 210 correction heading 210", "heading 210, Finnair 62")
    )
    (tagged,) = trace(pair).tagged
    assert list(tagged.places) == [9, 10, 11]


def test_evaluation_finds_the_row_that_the_model_reads_otherwise(tmp_path, listener):
    pairs, _ = pairs_from(tmp_path, listener, *ROWS, ("Finnair 62 fly heading 210", "speed 210 knots, Finnair 62"))
    assert [(result.scores.total, result.scores.callsign) for result in evaluate(listener, pairs)] == [
        (1, 1),
        (1, 1),
        (0, 1),
    ]


@pytest.mark.parametrize("readback", ["Finnair 62, heading 210", "heading 210, Finnair 62"])
def test_the_callsign_s_place_in_a_readback_costs_no_score(tmp_path, listener, readback):
    pairs, _ = pairs_from(tmp_path, listener, ("Finnair 62 fly heading 210", readback))
    (result,) = evaluate(listener, pairs)
    assert (result.got, set(result.scores)) == (readback, {1})


@pytest.mark.parametrize(
    ("instruction", "readback"),
    [
        ("Finnair 62 turn left heading 210, descend FL80", "turning left heading 210, descending FL80, Finnair 62"),
        ("Finnair 62 descend FL80", "descending FL80 good day Finnair 62"),
        ("Finnair 62 climb and maintain 5000 feet", "Finnair 62, climbing and maintaining altitude 5000 feet"),
        ("Finnair 62 reduce speed 210 knots", "Good morning, reducing speed to 210 knots now, Finnair 62"),
        ("Finnair 62 contact tower 118.1, good day", "contacting tower 118.1, good day, Finnair 62"),
        ("Finnair 62 taxi via A to holding point runway 22", "taxiing via A to holding point runway 22, Finnair 62"),
        ("海南7001，联系塔台118.1，再见", "联系塔台118.1，再见，海南7001"),
    ],
)
def test_a_readback_as_pilots_word_it_is_no_error(tmp_path, listener, instruction, readback):
    pairs, _ = pairs_from(tmp_path, listener, (instruction, readback))
    assert [result.scores.total for result in evaluate(listener, pairs)] == [1]
