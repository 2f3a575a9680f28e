"""Restarts, kills, a full disk, a failing device and idleness."""

import resource
import sys

import pytest

from agent.launch.spawn import in_thread, spawn
from agent.replay.engine import Replay
from bridge.client import Client
from bridge.recording import Recording
from bridge.recording.writer import Recorder
from bridge.wire.sockets import free_endpoints
from tools.check_kills import FIGURES, kill_repeatedly
from tools.check_soak import soak
from tools.workload import Sky

DESCEND = "Speedbird 12, descend flight level 120"
TURN = "Speedbird 12, turn left heading 270"


def differences(record, listener):
    with Recording(record) as recording:
        replayed = Replay(load_listener=lambda *_: listener).run(recording.events())
        return [difference for step in replayed for difference in step.differences]


def test_a_restart_remembers_ids_traffic_and_the_dialogue(start, bare):
    with start() as daemon, bare(daemon) as wire:
        wire.send("traffic", time=0, aircraft=[{"callsign": "BAW12", "altitude_ft": 20000}])
        first = wire.ask("a", DESCEND)
    with start() as daemon, bare(daemon) as wire:
        assert wire.ask("a", DESCEND) == first
        again = wire.ask("b", "Speedbird 12, say again")
        assert (again["seq"], again["text"]) == (2, first["text"])
        assert wire.ask("c", "Lufthansa 4, turn left heading 270")["kind"] == "silence"


def test_edited_settings_reach_a_resumed_exercise_and_its_replay(start, bare, listener):
    with start() as daemon, bare(daemon) as wire:
        assert wire.ask("a", DESCEND)["delay_s"] == 0
    with start(pilot={"human_delay": True}) as daemon, bare(daemon) as wire:
        assert wire.ask("b", TURN)["delay_s"] > 0
    assert differences(daemon.record, listener) == []


def test_kills_lose_nothing_and_nothing_is_flown_twice(tmp_path):
    result = kill_repeatedly(tmp_path, 2)
    kills, said, files, _ = map(result.pop, FIGURES)
    assert (kills, said >= 3, files >= 2) == (2, True, True)
    assert set(result.values()) == {0}, result


def test_fifty_busy_exercises_are_all_answered(tmp_path):
    result = soak(tmp_path, 300)
    assert (result["answered"], result["errors"]) == (300, 0)


def test_an_idle_exercise_expires_and_its_seq_goes_on(start, bare, listener):
    with start(limits={"idle_s": 0.2}) as daemon, bare(daemon) as wire:
        wire.ask("a", DESCEND)
        while (beat := wire.next("heartbeat"))["exercises"]:
            pass
        assert beat["seq"] == {"default": 1}
    with start() as daemon, bare(daemon) as wire:
        assert wire.next("heartbeat")["seq"] == {"default": 1}
        assert wire.ask("a", TURN)["seq"] == 2
    assert differences(daemon.record, listener) == []


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_on_a_full_disk_the_pilot_answers_and_says_that_nothing_is_stored(tmp_path, bare):
    with spawn(tmp_path / "full.db") as daemon, bare(daemon) as wire:
        assert "stored" not in wire.ask("before", DESCEND)
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, limits[1]))
        unstored = wire.ask("during", TURN)
        assert (unstored["kind"], unstored["stored"]) == ("readback", False)
        assert wire.ask("during", TURN) == unstored
        beat = wire.next("heartbeat")
        assert (beat["ready"], beat["recording"]) == (True, False)
        assert "nothing is being stored" in beat["warnings"][0]
        assert "nothing is being stored" in daemon.log.read_text()
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        while not wire.next("heartbeat")["recording"]:
            pass
    with Recording(daemon.record) as recording:
        assert [event.fields["id"] for event in recording.events(topics=["reply"])] == ["before", "during"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_seq_goes_on_after_a_stop_on_a_full_disk(tmp_path, bare, listener, end):
    with spawn(tmp_path / "full.db") as daemon, bare(daemon) as wire:
        wire.ask("1", DESCEND)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, 4000))
        assert [wire.ask(id, TURN)["stored"] for id in "23"] == [False, False]
        with daemon.client("new") as client:
            assert client.ask(DESCEND).seq == 1
        getattr(daemon.process, end)()
        if end == "terminate":
            assert daemon.process.wait(60) == 1
            assert '"replies_and_calls_lost": {"default": 2, "new": 1}' in daemon.log.read_text()
    with in_thread(daemon.record, listener=listener) as daemon, daemon.client(from_seq=1) as client:
        assert client.wait_ready().seq == {"default": 3, "new": 1}
        first, gone = client.receive(60), client.receive(60)
        assert (first.seq, gone.code, client.ask(TURN).seq) == (1, "gone", 4)
    assert differences(daemon.record, listener) == []
    assert [path.name for path in tmp_path.iterdir()] == ["full.db"]


def test_a_long_outage_leaves_a_gap_that_clients_and_replay_get_over(start, bare, listener, monkeypatch):
    monkeypatch.setattr("bridge.recording.writer.BACKLOG_BYTES", 3000)
    monkeypatch.setattr("bridge.recording.writer.BACKLOG_REPLIES", 1)
    monkeypatch.setattr("bridge.recording.writer.RETRY_S", 0)
    full, commit = [False], Recorder.commit

    def commit_unless_full(recorder, **options):
        recorder.file.database.execute(f"PRAGMA query_only = {full[0]}")
        return commit(recorder, **options)

    monkeypatch.setattr(Recorder, "commit", commit_unless_full)
    sky = Sky(60)
    with start(scene_period_s=0) as daemon, bare(daemon) as wire:
        wire.ask("1", DESCEND)
        full[0] = True
        wire.ask("2", TURN), wire.ask("3", DESCEND)
        wire.send("traffic", time=0, aircraft=[*sky.picture(0), {"callsign": "BAW12"}])
        last = wire.ask("4", TURN)
        wire.next("heartbeat")
        full[0] = False
        assert wire.ask("5", "Speedbird 12, say again")["text"] == last["text"]
        with daemon.client(from_seq=1) as client:
            first, gone, kept = (client.receive(60) for _ in range(3))
    assert (first.seq, gone.code, kept.seq) == (1, "gone", gone.next_seq)
    assert differences(daemon.record, listener) == []


class Faulty:
    """The real listener, on a device that gives way, and failing on one text."""

    def __init__(self, listener):
        self._listener, self.airlines = listener, listener.airlines
        self.identity, self.warnings = {**listener.identity, "device": "card"}, []

    def hear(self, transmissions):
        if any(each.text == "fall back" for each in transmissions):
            self.identity = self._listener.identity
        if any(each.text == "fail" for each in transmissions):
            raise RuntimeError("a fault of ours")
        return self._listener.hear(transmissions)


def test_a_change_of_device_is_said_and_recorded(start, bare, listener):
    with start(listener=Faulty(listener)) as daemon, bare(daemon) as wire:
        wire.ask("a", "fall back")
        beat = wire.next("heartbeat")
    assert beat["model"] == listener.identity
    assert beat["warnings"] == [f"the device card failed; going on with {listener.identity['device']}"]
    with Recording(daemon.record) as recording:
        assert recording.last("", "model").fields["model"] == listener.identity


def test_the_heartbeat_says_why_the_gpu_is_not_in_use(start, bare, listener, monkeypatch):
    monkeypatch.setattr(listener, "warnings", ["cannot use the GPU: it is out of memory"])
    with start() as daemon, bare(daemon) as wire:
        assert wire.next("heartbeat")["warnings"] == listener.warnings


def test_a_fault_on_one_instruction_spares_the_rest_of_its_batch(start, bare, listener):
    with start(listener=Faulty(listener)) as daemon, bare(daemon) as wire:
        for name in "abcdef":
            wire.send("instruction", exercise=name, id=name, text="fail" if name == "e" else DESCEND)
        outcomes = {(each := wire.next("reply", "error"))["id"]: each.get("code", "answered") for _ in range(6)}
    assert outcomes == dict.fromkeys("abcdf", "answered") | {"e": "internal"}


def test_an_instruction_given_up_on_is_not_flown_when_the_daemon_is_back(start, monkeypatch):
    endpoints = free_endpoints()
    with Client(*endpoints) as client:
        with start(*endpoints):
            client.ask(DESCEND)
        with monkeypatch.context() as impatient:
            impatient.setattr("bridge.client.GIVE_UP_S", 0.5)
            id = client.say(TURN)
            assert client.receive(60).seq == 1
            error = client.receive(60)
            assert (error.id, error.code) == (id, "timeout")
        with start(*endpoints):
            assert client.ask(DESCEND).seq == 2
