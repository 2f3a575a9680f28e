from datetime import time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.replay.times import clock, parse_time
from agent.replay.transcript import read_transcript
from bridge.errors import PilotseatError

FIRST, SECOND = "Speedbird 12, climb", "东方5424，下到拐五"


def read(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    return read_transcript(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"# day 2\n[09:00:00] ATC: {FIRST}\n09:00:04 Pilot: roger\n\n09:01:30 管制员：{SECOND}"),
        ("a.log", f"2025-03-01 23:59:00 {FIRST}\n2025-03-02T00:00:30Z {SECOND}\n"),
        ("a.csv", f"Day 2\n\nTime;Speaker;Instruction\n0,5;ATC;{FIRST}\n4;Pilot;roger\n;;\n90,5;Controller;{SECOND}\n"),
        ("a.txt", f"时间\t指令\n12:59:00 PM\t{FIRST}\n1:00:30 PM\t{SECOND}\n"),
        (
            "a.txt",
            f"23:59:00 Tower: {FIRST}\n23:59:30 BAW12: climbing\n00:00:30 北京进近：{SECOND}\n东方5424：下到拐五",
        ),
        ("a.txt", f"2024/3/14 上午11:59:05 {FIRST}\n[2024/3/14 下午12:00:35] {SECOND}"),
        ("a.txt", f"9:00:00 - [ATC] {FIRST}\n9:00:05 - <BAW12> up\n[Pilot] up\n9:01:30 【塔台】{SECOND}\n【机组】好"),
        (
            "a.txt",
            f"0:00 ATC: {FIRST}\nSpeedbird one two alpha: up\nSpeedbird 12 heavy: up\n"
            f"1:30 学员2：{SECOND}\n东方五四两四：好",
        ),
        ("a.csv", f"日期;时间;内容\n2024/3/14;23:59;{FIRST}\n2024/3/15;0:00:30;{SECOND}"),
        ("a.csv", f"time;who;text\n0;ATC;{FIRST}\n5;飞行员;roger\n90;塔台;{SECOND}"),
        ("a.txt", f"095900 {FIRST}\n100030 {SECOND}"),
        ("a.csv", f"时间;内容\n20240314085900;{FIRST}\n20240314090030;{SECOND}"),
        ("a.csv", f"time;text\n45365.375;{FIRST}\n45365.37604167;{SECOND}"),
        ("a.csv", f"time;text\n0.99930556;{FIRST}\n0.00034722;{SECOND}"),
        ("a", f'\ufeff{{"time": 10, "text": "{FIRST}"}}\n\n{{"Time": "1:40", "Text": "{SECOND}"}}\n'),
    ],
)
def test_every_form_gives_the_same_instructions(tmp_path, name, content):
    events = read(tmp_path, name, content)
    assert [(event.elapsed_s, event.fields["text"]) for event in events] == [(0, FIRST), (90, SECOND)]


def test_a_workbook_is_read_through_all_its_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet, row in ((book.active, [time(9), FIRST]), (book.create_sheet(), [time(9, 1, 30), SECOND])):
        sheet.append(["时间", "指令"])
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    events = read_transcript(tmp_path / "a.xlsx")
    assert [(event.elapsed_s, event.fields["text"]) for event in events] == [(0, FIRST), (90, SECOND)]
    assert events[0].fields["id"] != events[1].fields["id"]


def test_serial_dates_may_be_hours_apart_and_seconds_of_the_day_stay_seconds(tmp_path):
    for times, elapsed_s in (("45365.375", "45365.625"), 21_600), (("45365.375", "45370.875"), 5.5):
        assert read(tmp_path, "a.csv", "time,text\n{},a\n{},b".format(*times))[1].elapsed_s == elapsed_s


def test_a_remark_in_brackets_is_no_speaker(tmp_path):
    assert read(tmp_path, "a.txt", f"[noise] {FIRST}")[0].fields["text"] == f"[noise] {FIRST}"


def test_a_json_line_may_bring_its_traffic(tmp_path):
    events = read(tmp_path, "a.jsonl", '{"text": "a", "traffic": [{"callsign": "BAW12"}], "frequency": 118.1}')
    assert [event.topic for event in events] == ["traffic", "instruction"]
    assert events[1].fields["frequency"] == "118.1"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "time,text\n1,a\n01/02/2025 10:00,b\n", "line 3: '01/02/2025 10:00' is not a time"),
        ("a.csv", "time;text\n1,234;a\n", "line 2: '1,234' is not a time"),
        ("a.csv", "speaker,text\nBAW12,a\n", "line 2: the speaker 'BAW12'"),
        ("a.txt", "climb\nBAW12: climbing\n", "line 2: the speaker 'BAW12'"),
        ("a.txt", "ATC: climb\nInstructor: no\n", "line 2: the speaker 'Instructor'"),
        ("a.txt", "12:59:00 a\n1:00:30 b\n", "line 2: '1:00:30' is earlier"),
        ("a.csv", "time,text\n95900,a\n100030,b\n", "may be a time of day or seconds"),
        ("a.csv", "time,text\n9:00,a\n10:30,b\n", "may be a time of day or seconds"),
        ("a.csv", "time,text\n2.02403E+13,a\n", "a spreadsheet has rounded the times"),
        ("a.txt", "climb\nSpeedbird one two: climbing\n", "line 2: the speaker 'Speedbird one two'"),
        ("a.csv", "a,b\n1,2\n", "no header"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: it is not a JSON object: Expecting value"),
        ("a.jsonl", '{"said": "a"}', "line 1: there is no `text`"),
        ("a.txt", "x" * 10_001, "line 1: .*10000 characters"),
        ("a.txt", "\n", "holds no instruction"),
    ],
)
def test_a_doubtful_transcript_is_refused_with_its_line(tmp_path, name, content, cause):
    with pytest.raises(PilotseatError, match=cause):
        read(tmp_path, name, content)


@given(st.integers(0, 10**7))
def test_a_printed_time_reads_back(seconds):
    assert parse_time(clock(seconds)) == parse_time(str(seconds)) == seconds
