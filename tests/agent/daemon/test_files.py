"""The recording's file: moved or deleted under the daemon, begun anew each day, and kept for so long."""

import shutil
import sys
from datetime import date, timedelta

import pytest

from agent.debrief import debrief_html
from agent.launch.spawn import in_thread, spawn
from agent.replay.engine import Replay
from bridge.errors import PilotseatError
from bridge.recording import Recording
from bridge.recording.writer import Recorder

DESCEND = "Speedbird 12, descend flight level 120"
TURN = "Speedbird 12, turn left heading 270"
AGAIN = "Speedbird 12, say again"
movable = pytest.mark.skipif(sys.platform == "win32", reason="Windows moves no file that is open")


def replies(path):
    with Recording(path) as recording:
        return [event.fields["id"] for event in recording.events(topics=["reply"])]


@pytest.fixture
def calendar(monkeypatch):
    days = [date(2025, 3, 1)]
    monkeypatch.setattr("bridge.recording.days.today", lambda: days[-1])
    return lambda passing: days.append(days[-1] + timedelta(passing))


@movable
@pytest.mark.parametrize("lost", ["folder", "file", "log"])
def test_the_daemon_goes_on_in_a_new_file_when_its_own_is_deleted(tmp_path, bare, listener, lost):
    record = tmp_path / "recordings" / "r.db"
    with in_thread(record, listener=listener) as daemon, bare(daemon) as wire:
        first = wire.ask("a", DESCEND)
        if lost == "folder":
            record.parent.rename(tmp_path / "bin")  # at one stroke, or the daemon would race the deletion
            shutil.rmtree(tmp_path / "bin")
        else:
            record.with_name({"file": "r.db", "log": "r.db-wal"}[lost]).unlink()
        again = wire.ask("b", AGAIN)
        assert (again["seq"], again["text"], "stored" in again) == (2, first["text"], False)
        assert wire.ask("a", DESCEND) == first
        assert replies(record) == (["a", "b"] if lost == "log" else ["b"])
    assert {path.name for path in record.parent.iterdir()} == {"r.db", *["r.db.orphan-wal"] * (lost == "file")}


@movable
def test_a_recording_moved_to_another_disk_is_whole_with_the_log_that_is_kept(tmp_path, bare):
    with spawn(tmp_path / "r.db") as daemon, bare(daemon) as wire:
        wire.ask("a", DESCEND)
        shutil.copy(daemon.record, tmp_path / "elsewhere.db")
        daemon.record.unlink()
        wire.ask("b", TURN)
        assert "r.db.orphan-wal" in daemon.log.read_text()
    (tmp_path / "r.db.orphan-wal").rename(tmp_path / "elsewhere.db-wal")
    assert replies(tmp_path / "elsewhere.db") == ["a"]


@movable
def test_a_renamed_recording_is_whole_even_if_the_daemon_is_then_killed(tmp_path, bare, listener):
    with spawn(tmp_path / "r.db") as daemon, bare(daemon) as wire:
        wire.ask("a", DESCEND)
        daemon.record.rename(tmp_path / "kept.db")
        wire.ask("b", TURN)
        daemon.process.kill()
    for suffix in ("", "-wal"):  # and the user moves the next one, without its log
        shutil.copy(f"{daemon.record}{suffix}", tmp_path / f"copy.db{suffix}")
    assert (replies(tmp_path / "kept.db"), replies(tmp_path / "copy.db")) == (["a"], ["b"])
    daemon.record.rename(tmp_path / "moved.db")
    Recorder(daemon.record).close()
    (tmp_path / "r.db.orphan-wal").rename(tmp_path / "moved.db-wal")
    assert replies(tmp_path / "moved.db") == ["b"]


@movable
def test_while_no_new_file_can_be_made_nothing_is_said_to_be_stored(tmp_path, bare, listener, monkeypatch):
    monkeypatch.setattr("bridge.recording.writer.RETRY_S", 0)
    (folder := tmp_path / "disk").mkdir()
    with in_thread(folder / "r.db", listener=listener) as daemon, bare(daemon) as wire:
        wire.ask("a", DESCEND)
        with monkeypatch.context() as paused:
            paused.setattr("agent.daemon.archive.Archive.tend", lambda _: None)
            wire.ask("a", DESCEND)
            shutil.rmtree(folder)
            folder.touch()
        assert wire.ask("b", TURN)["stored"] is False
        assert "nothing is being stored" in wire.next("heartbeat")["warnings"][0]
        folder.unlink()
        while not wire.next("heartbeat")["recording"]:
            pass
        assert replies(daemon.record) == ["b"]


@movable
def test_a_file_put_in_the_recordings_place_is_left_alone(start, bare, tmp_path):
    with start() as daemon, bare(daemon) as wire:
        wire.ask("a", DESCEND)
        (tmp_path / "theirs").write_text("notes")
        (tmp_path / "theirs").replace(daemon.record)
        wire.ask("b", TURN)
        assert wire.next("heartbeat")["recording_path"].endswith("recording-2.db")
    assert (daemon.record.read_text(), replies(tmp_path / "recording-2.db")) == ("notes", ["b"])


def test_each_day_has_a_file_that_stands_alone_and_the_exercise_goes_on(start, bare, tmp_path, listener, calendar):
    with start() as daemon, bare(daemon) as wire:  # as it was run before `daily` was set
        wire.send("control", chart={"name": "ours", "title": "Our sector"})
        wire.send("traffic", time=0, aircraft=[{"callsign": "BAW12", "altitude_ft": 20000}])
        first = wire.ask("a", DESCEND)
    with start(daily=True) as daemon, bare(daemon) as wire:
        second = wire.ask("b", TURN)
        calendar(1)
        assert wire.ask("b", TURN) == second
    calendar(1)
    with start(daily=True) as daemon, bare(daemon) as wire:
        assert wire.ask("a", DESCEND) == first
        again = wire.ask("c", AGAIN)
        assert (again["seq"], again["text"]) == (3, second["text"])
        with daemon.client(from_seq=1) as client:
            assert [client.receive(60).id for _ in range(3)] == ["a", "b", "c"]
    names = {
        "recording": ["a"],
        "recording-2025-03-01": ["b"],
        "recording-2025-03-02": [],
        "recording-2025-03-03": ["c"],
    }
    assert {path.stem: replies(path) for path in tmp_path.iterdir()} == names
    with Recording(last := tmp_path / "recording-2025-03-03.db") as recording:
        (step,) = Replay(load_listener=lambda *_: listener).run(recording.events())
    assert (step.differences, step.outputs[0].fields["seq"]) == ([], 3)
    assert "Our sector" in debrief_html(last)


def test_only_the_daemons_own_old_days_are_deleted_and_only_when_asked(start, bare, tmp_path, calendar):
    Recorder(tmp_path / "recording-2020-01-01.db").close()  # somebody's own, with such a name
    (tmp_path / "recording-2020-01-02.db").write_text("notes")
    for settings in ({}, {}, {}, {"keep_days": 10}):
        with start(daily=True, **settings):
            held = sorted(path.stem[-5:] for path in tmp_path.glob("*.db"))
        calendar(10)
        assert settings or "03-01" in held
    assert held == ["01-01", "01-02", "03-21", "03-31"]
    with pytest.raises(PilotseatError, match="keep_days needs daily"), start(keep_days=1):
        pass


def test_if_the_new_days_file_cannot_be_made_the_old_one_goes_on(start, bare, tmp_path, calendar):
    with start(daily=True) as daemon, bare(daemon) as wire:
        (tmp_path / "recording-2025-03-02.db-lock").mkdir()
        calendar(1)
        assert "stored" not in wire.ask("a", DESCEND)
        assert "earlier day's file" in wire.next("heartbeat")["warnings"][0]
    assert replies(tmp_path / "recording-2025-03-01.db") == ["a"]
