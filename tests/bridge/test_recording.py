import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from bridge import messages
from bridge.errors import PilotseatError
from bridge.recording import Recording, is_recording, runs_of
from bridge.recording.writer import Recorder
from tools.workload import Sky


def test_traffic_comes_back_byte_for_byte_from_a_much_smaller_file(tmp_path):
    sky, path = Sky(50), tmp_path / "odd name?#.db"
    bodies = [messages.pack({"time": second, "aircraft": sky.picture(second)}) for second in range(300)]
    with Recorder(path) as recorder:
        for second, body in enumerate(bodies):
            recorder.add("x", second, "traffic", body)
    assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_size < sum(map(len, bodies)) / 4
    with Recording(path) as recording:
        assert [event.body for event in recording.events("x", after=70)] == bodies[70:]


def test_a_reader_sees_what_is_committed_while_the_writer_goes_on(tmp_path):
    with Recorder(tmp_path / "r.db") as recorder, Recording(recorder.path) as recording:
        recorder.add("x", 0, "reset", messages.pack({}))
        assert list(recording.events()) == []
        recorder.commit()
        assert [event.topic for event in recording.events()] == ["reset"]


def test_two_daemons_cannot_share_a_recording(tmp_path):
    with Recorder(tmp_path / "r.db"):
        for _ in range(2):
            with pytest.raises(PilotseatError, match="another daemon"):
                Recorder(tmp_path / "r.db")


@pytest.mark.parametrize("content", [b"x", b"my notes\n" * 200, None])
def test_no_other_file_is_ever_overwritten(tmp_path, content):
    path = tmp_path / "precious"
    if content:
        path.write_bytes(content)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE theirs (a)")
    before = path.read_bytes()
    with pytest.raises(PilotseatError, match="not a pilotseat recording"):
        Recorder(path)
    assert path.read_bytes() == before
    assert not is_recording(path)


def test_a_newer_format_is_refused_by_name(tmp_path):
    Recorder(path := tmp_path / "r.db").close()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    for opener in (Recording, Recorder):
        with pytest.raises(PilotseatError, match="format 3"):
            opener(path)


def test_a_cut_file_is_said_to_be_unreadable(tmp_path):
    Recorder(path := tmp_path / "r.db").close()
    path.write_bytes(path.read_bytes()[:6000])
    with pytest.raises(PilotseatError, match="cannot be read"):
        Recording(path)


READ_AS_ANOTHER_USER = """
import os, pathlib, sys
from bridge.recording import Recording
if os.geteuid() == 0:  # whom nothing is read-only for
    os.setuid(65534)
with Recording(pathlib.Path(sys.argv[1])) as recording:
    print(len(list(recording.events())))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")
def test_a_crashed_recording_opens_from_read_only_media(tmp_path):
    with tempfile.TemporaryDirectory() as media, Recorder(tmp_path / "r.db") as recorder:
        recorder.add("x", 0, "reset", messages.pack({}))
        recorder.commit()
        for name in ("r.db", "r.db-wal"):
            Path(shutil.copy(tmp_path / name, media)).chmod(0o444)
        Path(media).chmod(0o555)
        read = subprocess.run([sys.executable, "-c", READ_AS_ANOTHER_USER, Path(media, "r.db")], capture_output=True)
    assert read.stdout == b"1\n", read.stderr


def test_the_undated_name_of_a_daily_recording_points_to_its_days(tmp_path):
    Recorder(tmp_path / "a-2025-03-01.db", series="a.db").close()
    with pytest.raises(PilotseatError, match=r"a file a day, such as .*a-2025-03-01\.db"):
        Recording(tmp_path / "a.db")


def test_an_empty_file_becomes_the_recording(tmp_path):
    (path := tmp_path / "r.db").touch()
    Recorder(path).close()
    assert is_recording(path)


def test_a_clock_that_went_back_in_a_recording_of_format_1_parts_its_runs(tmp_path):
    with Recorder(tmp_path / "r.db") as recorder:
        recorder.add("", 0, "start", messages.pack({"version": "0.1.0"}))
        for elapsed_s, time in enumerate((500, 501, 0, 1, 2)):
            recorder.add("x", elapsed_s, "traffic", messages.pack({"time": time, "aircraft": []}))
    with Recording(recorder.path) as recording:
        runs = runs_of(recording)
        assert [(run.start_s, run.end_s) for run in runs] == [(0, 1), (2, 4)]
        assert [event.elapsed_s for event in runs[1].events(recording, ["traffic"])] == [-1, -1, 0, 1, 2]
