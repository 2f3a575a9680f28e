import sqlite3
from contextlib import closing

import pytest

from bridge import messages
from bridge.errors import PilotseatError
from bridge.recording import Recording, is_recording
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
        database.execute("PRAGMA user_version = 2")
    for opener in (Recording, Recorder):
        with pytest.raises(PilotseatError, match="format 2"):
            opener(path)


def test_a_cut_file_is_said_to_be_unreadable(tmp_path):
    Recorder(path := tmp_path / "r.db").close()
    path.write_bytes(path.read_bytes()[:6000])
    with pytest.raises(PilotseatError, match="cannot be read"):
        Recording(path)
