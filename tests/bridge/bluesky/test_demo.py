"""The demonstration and the exercise's processes, as a user starts them."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agent.exercise import running
from bridge.errors import PilotseatError
from bridge.flying.exercise import load_exercise
from bridge.messages import Traffic
from bridge.recording import Recording
from bridge.wire.sockets import free_endpoints

PILOTSEAT = [sys.executable, "-c", "from agent.cli import main; main()"]
PARENT = """
import sys
from agent.launch.children import wait_for_stop
from agent.exercise import running
from bridge.flying.exercise import load_exercise
with running(load_exercise(sys.argv[1])) as run:
    print(run.adapter.process.pid, run.daemon.process.pid, flush=True)
    wait_for_stop(run.check)
"""


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False).stdout
    return bool(state.strip()) and "Z" not in state


def test_the_demo_shows_readbacks_obedience_a_query_a_refusal_and_scenes(tmp_path):
    record = tmp_path / "demo.db"
    done = subprocess.run(
        [*PILOTSEAT, "demo", "--fast", "--record", record], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    for line in (
        "readback +.*，东方5424",
        "readback +Turn left heading 090.*, Lufthansa 720",
        "BlueSky +DLH720 is now on heading 090",
        "query +请证实下到5400",
        "query +.*conflicting traffic",
        "unable +.*ceiling",
        r"scene +\w+",
        "CES5424 has landed",
    ):
        assert re.search(line, done.stdout), done.stdout
    with Recording(record) as recording:
        assert {"traffic", "reply", "call", "instructor", "scene"} <= {event.topic for event in recording.events()}


def test_an_airport_with_no_script_runs_for_the_minutes_asked(tmp_path):
    airport, record = Path(__file__).parents[1] / "openscope" / "xmpl.json", tmp_path / "demo.db"
    command = [*PILOTSEAT, "demo", airport, "--fast", "--minutes", "4", "--device", "cpu", "--record", record]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    with Recording(record) as recording:
        last = [event.message() for event in recording.events() if event.topic == "traffic"][-1]
        assert recording.last("", "start").fields["settings"]["device"] == "cpu"
    assert last.time == 240
    assert {7000, 11000} < {aircraft.altitude_ft for aircraft in last.aircraft}  # a departure, an overflight and more


def test_the_children_end_when_their_parent_is_killed(tmp_path):
    scenario = tmp_path / "one.scn"
    scenario.write_text("00:00:00.00>CRE KLM204,B738,52,4,90,FL100,250\n")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", PARENT, scenario], stdout=subprocess.PIPE, env=environment) as parent:
        children = parent.stdout.readline().decode().split()
        were_alive = [alive(pid) for pid in children]
        parent.kill()
    assert were_alive == [True, True]
    deadline = time.monotonic() + 120
    while any(map(alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_bad_pilot_setting_is_named_before_anything_starts(tmp_path):
    path = tmp_path / "bad.toml"
    path.write_text(
        'flights = [{callsign="A1", type="A320", position=[1,1], altitude_ft=9000, heading_deg=9}]\npilot.eror = 1'
    )
    inbound, outbound = free_endpoints()
    command = [*PILOTSEAT, "bluesky", path, "--in", inbound, "--out", outbound]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "pilot.eror" in done.stderr) == (2, True)


def test_an_exercise_goes_on_when_a_part_of_it_dies(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.launch.children.RESTARTS", 2)
    (scenario := tmp_path / "one.scn").write_text("00:00:00.00>CRE KLM204,B738,52,4,90,FL100,250\n")
    told = []
    with running(load_exercise(scenario), pace=20) as run, run.daemon.client(topics=["echo.traffic"]) as client:

        def picture_where(wanted):
            deadline = time.monotonic() + 120
            while not (isinstance(picture := client.receive(0.1), Traffic) and picture.aircraft and wanted(picture)):
                run.mend(told.append)
                assert time.monotonic() < deadline, told
            return picture

        client.ask("KLM 204, turn left heading 040")
        before = picture_where(lambda picture: picture.time > 20)
        run.daemon.process.kill()
        picture_where(lambda picture: told and client.ready)
        assert client.ask("KLM 204, climb flight level 110").seq == 2
        after = picture_where(lambda picture: picture.aircraft[0].altitude_ft > 10_900)
        assert (after.time > before.time, round(after.aircraft[0].heading_deg)) == (True, 40)

        run.adapter.process.kill()
        picture_where(lambda picture: picture.time < after.time)
        assert [news.rpartition("; ")[2] for news in told] == [
            "the aircraft fly on.",
            "the exercise begins again, as a new run.",
        ]
        run.daemon.process.kill()
        with pytest.raises(PilotseatError, match="the daemon ended"):
            picture_where(lambda _: False)
