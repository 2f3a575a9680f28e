import csv
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from agent.cli import debrief, replay
from agent.launch.spawn import in_thread
from agent.readback.listener import Listener
from agent.replay.engine import Replay, Replayed
from agent.replay.playing import paced
from bridge import messages
from bridge.client import Client
from bridge.messages import Call, Traffic
from bridge.recording import Event, Recording
from bridge.wire.sockets import free_endpoints
from tools.bench_recording import play
from tools.workload import PILOTSEAT, drive
from training.readback.pair_files import read_pairs

LIVELY = {"seed": 3, "check_in": True, "error_rate": 0.3, "human_delay": True}


@pytest.fixture(autouse=True)
def loaded_once(listener, monkeypatch):
    monkeypatch.setattr("agent.replay.engine.Listener", lambda *_: listener)


@pytest.fixture(scope="module")
def record(tmp_path_factory, listener):
    """Two minutes of the default exercise, then eight others at once, whose instructions are heard in batches."""
    with in_thread(tmp_path_factory.mktemp("replay") / "r.db", listener=listener, pilot=LIVELY) as daemon:
        play(daemon, 8, 120)
        drive(daemon, 48, exercises=8, pictures_every=2)
    return daemon.record


def run(*arguments):
    return CliRunner().invoke(debrief.app if arguments[0] == "debrief" else replay.app, list(map(str, arguments)))


def recorded(record, exercise=None, topics=("reply",)):
    with Recording(record) as recording:
        return [event.fields for event in recording.events(exercise, topics)]


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_replies_heard_in_batches_come_again_identical_one_at_a_time(record):
    result = run("replay", record, "--jsonl")
    assert (result.exit_code, lines(result)) == (0, recorded(record))
    assert len(lines(result)) == 13 + 48


def test_one_exercise_from_a_chosen_time(record):
    result = run("replay", record, "--jsonl", "--exercise", "default", "--from", "1:00")
    assert (result.exit_code, lines(result)) == (0, recorded(record, "default")[6:])
    assert "exercise-0" in str(run("replay", record, "--exercise", "typo").exception)


def test_other_settings_show_the_differences_and_set_the_status(record, tmp_path):
    (config := tmp_path / "new.toml").write_text("[pilot]\nerror_rate = 0\n")
    result = run("replay", record, "--quiet", "--config", config)
    injected = [note for note in recorded(record, topics=["instructor"]) if note["event"] == "error_injected"]
    assert result.exit_code == 1
    assert result.stdout.count("DIFFERS") >= len(injected) > 0


def test_the_terminal_shows_the_radio_and_the_scene(record):
    output = run("replay", record, "--exercise", "default").stdout
    assert all(reply["instruction"] in output and reply["text"] in output for reply in recorded(record, "default"))
    assert "0:00:00 scene" in output


def test_a_client_flies_a_replay_on_the_wire(record):
    inbound, outbound = free_endpoints()
    said = recorded(record, "default", ("reply", "call"))
    with ThreadPoolExecutor(1) as pool, Client(inbound, outbound, topics=["echo.traffic"], from_seq=1) as client:
        replaying = pool.submit(run, "replay", record, "--exercise", "default", "--out", outbound, "--pace", 0)
        got = [client.receive(60) for _ in range(len(said) + 121)]
    assert replaying.result().exit_code == 0
    assert [message.text for message in got if isinstance(message, Call)] == [each["text"] for each in said]
    assert [message.time for message in got if isinstance(message, Traffic)] == list(range(121))


def test_pacing_follows_the_exercises_clock(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 1000.0)
    waits, steps = [], [Replayed(Event(0, 0, "x", at, "traffic", b""), [], []) for at in (60, 70, 100)]
    assert list(paced(steps, 4, waits.append)) == steps
    assert waits == [0, 2.5, 10]


def test_a_transcript_is_answered(tmp_path):
    (path := tmp_path / "theirs.txt").write_text("ATC: Speedbird 12, descend flight level 120\nPilot: roger\n")
    # In a process of its own, where a line of the log could get among the replies.
    result = subprocess.run([PILOTSEAT, "replay", path, "--jsonl"], capture_output=True, timeout=120)
    assert (result.returncode, [reply["callsign"] for reply in lines(result)]) == (0, ["BAW12"])


def test_exported_pairs_hold_no_injected_error_and_are_never_overwritten(tmp_path, listener):
    with in_thread(tmp_path / "r.db", listener=listener) as daemon, daemon.client() as client:
        right = client.ask("Speedbird 12, turn left heading 270").text
        client.control(next_error="wrong_digit")
        assert client.ask("Lufthansa 4, turn left heading 270").commands[0].value != 270
        client.ask("=1+1")
    out = tmp_path / "pairs.csv"
    assert run("pairs", daemon.record, "--out", out).exit_code == 0
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [row["readback"].lower() for row in rows] == [right.lower(), "turn left heading 270, lufthansa 4", ""]
    assert rows[2]["instruction"] == "'=1+1"
    pairs, faults, unfilled = read_pairs(out, listener)
    assert ([pair.callsign for pair in pairs], faults, unfilled) == (["BAW12", "DLH4"], [], 1)
    assert "already exists" in str(run("pairs", daemon.record, "--out", out).exception)


@pytest.fixture(scope="module")
def three_runs(tmp_path_factory, listener):
    """Two trainees on one chart, parted by a reset, then a third on another chart with none."""
    with in_thread(tmp_path_factory.mktemp("runs") / "r.db", listener=listener) as daemon, daemon.client() as client:
        client.control(chart={"name": "north", "title": "North sector"})
        for number, began_s in ((1, 0), (2, 0), (3, 200)):
            if number == 2:
                client.reset()
            elif number == 3:
                client.control(chart={"name": "south", "title": "South\x1b[2J sector"})
            for time_s in (began_s, began_s + 90):
                client.traffic(time_s, [{"callsign": f"BAW{number}"}])
            client.ask(f"Speedbird {number}, turn left heading 270")
    return daemon.record


def test_runs_are_listed_and_replayed_one_at_a_time(three_runs):
    listed = run("runs", three_runs).stdout
    assert re.findall(r"run (\d).*default, (\w+).*, 2 min, 1 instructions", listed) == [
        ("1", "North"),
        ("2", "North"),
        ("3", "South"),
    ]
    everything, second = run("replay", three_runs), run("replay", three_runs, "--run", 2)
    assert all(line in everything.stdout and line in everything.stderr for line in listed.splitlines())
    assert "\x1b" not in listed + everything.output
    assert (second.exit_code, re.findall(r"(\S+) ATC +Speedbird (\d)", second.stdout)) == (0, [("0:01:30", "2")])


def test_a_debrief_is_of_one_run(three_runs, tmp_path):
    refusal = str(run("debrief", three_runs, "--out", tmp_path / "all.html").exception)
    assert "holds 3 runs; choose one with --run" in refusal
    for number, chart in ((1, "North"), (2, "North"), (3, "South")):
        out = tmp_path / f"{number}.html"
        assert run("debrief", three_runs, "--run", number, "--out", out).exit_code == 0
        (row,) = csv.DictReader(out.with_suffix(".csv").read_text("utf-8-sig").splitlines())
        assert (row["time"], row["callsign"]) == ("0:01:30", f"BAW{number}")
        assert set(re.findall("North|South", out.read_text("utf-8"))) == {chart}


def test_a_replay_needs_no_airline_file(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.replay.engine.Listener", Listener)
    (airlines := tmp_path / "ours.csv").write_text("icao,telephony\nZQX,Zorbat\n")
    with in_thread(tmp_path / "r.db", airlines=airlines) as daemon, daemon.client() as client:
        assert client.ask("Zorbat 12, turn left heading 270").callsign == "ZQX12"
    airlines.unlink()
    result = run("replay", daemon.record, "--jsonl")
    assert (result.exit_code, lines(result)[0]["callsign"]) == (0, "ZQX12")

    with Recording(daemon.record) as recording:  # as release 0.1.0 recorded it, with no copy of the table
        start, *rest = recording.events()
    start, notes = start._replace(body=messages.pack({**start.fields, "airlines": None})), []
    assert len(list(Replay(warn=notes.append).run([start, *rest]))) == 1
    assert "give it with --airlines" in notes[0]
