"""What the protocol page, `pilotseat schema` and `pilotseat conform` tell whoever pairs a simulator."""

import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from agent.cli.pairing import app
from agent.launch.spawn import in_thread
from bridge.client import Client
from bridge.messages import TOPICS, Call, Status
from bridge.wire.sockets import free_endpoints
from tools import manual

PILOTSEAT = [sys.executable, "-c", "from agent.cli import main; main()"]


@pytest.fixture(scope="module")
def faults():
    schema = json.loads(CliRunner().invoke(app, ["schema"]).stdout)
    Draft202012Validator.check_schema(schema)
    assert TOPICS.keys() <= schema["$defs"].keys()

    def of(topic, fields):
        validator = Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{topic}"})
        return [error.message for error in validator.iter_errors({"v": 1, **fields})]

    return of


@pytest.mark.parametrize("path", manual.PAGES, ids=lambda path: path.name)
def test_the_pages_tables_and_dialogue_are_what_the_code_gives(path, listener):
    page = path.read_text(encoding="utf-8")
    assert manual.rewritten(page, listener) == page, "run: python -m tools.manual"


def test_the_schema_takes_the_dialogue_and_what_else_a_daemon_publishes(faults, tmp_path, listener):
    said = manual.dialogue_of((manual.DOCS / "protocol.md").read_text(encoding="utf-8"))
    state = {"lat": 0, "altitude_ft": 20000, "track_deg": 90, "groundspeed_kt": 400}
    with in_thread(tmp_path / "r.db", listener=listener) as daemon, daemon.client(topics=TOPICS) as client:
        client.control(status=True, chart={"fixes": {"KELDA": [1, 2]}}, settings={"error_rate": 1})
        client.traffic(0, [{"callsign": f"BAW1{n}", "lon": n / 5, **state} for n in range(3)])
        client.control(end_emergency="BAW12")
        client.ask("Speedbird 12, descend flight level 120")
        topics, message = {topic.message: name for name, topic in TOPICS.items()}, None
        while not {"scene", "error", "heartbeat"} <= {topic for topic, _ in said}:
            message = client.receive(30)
            said.append((topics[type(message)], message.model_dump(mode="json", exclude_unset=True)))
    assert [(topic, found) for topic, fields in said if (found := faults(topic, fields))] == []


@pytest.mark.parametrize(
    ("topic", "fields"),
    [
        ("instruction", {"id": "1"}),
        ("instruction", {"id": "1", "text": "", "v": 2}),
        ("control", {"paws": True}),
        ("traffic", {"time": 0, "aircraft": [{"callsign": "A", "lat": 91}]}),
        ("instructor", {"event": "emergency", "time": 0, "message": ""}),
    ],
)
def test_the_schema_refuses_a_bad_message(faults, topic, fields):
    assert faults(topic, fields)


def test_conform_starts_a_daemon_and_finds_what_a_simulator_gets_wrong():
    """This one reads `value` as feet whatever its unit, and jumps there."""
    inbound, outbound = free_endpoints()
    command = [*PILOTSEAT, "conform", "--in", inbound, "--out", outbound]
    aircraft, time, until_s = {"callsign": "BAW12", "altitude_ft": 20000}, 0, 0
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as conform,
        Client(inbound, outbound, topics=["status"]) as client,
    ):
        while conform.poll() is None:
            if isinstance(message := client.receive(0.02), Call):
                levels = [command.value for command in message.commands if command.action == "level"]
                aircraft["altitude_ft"] = next(iter(levels), aircraft["altitude_ft"])
            elif isinstance(message, Status) and message.simulator:
                until_s = message.simulator.until_s or until_s
            elif client.ready:
                client.traffic(time := time + 25 * (until_s > time), [aircraft])
        printed = conform.stdout.read()
    assert conform.returncode == 1
    assert "\nflown      level " in printed
    assert "\nwrong      metric_level   BAW12, descend to 4800 metres: it did not reach 15700 ft" in printed
    assert "\nnot tried  speed          the traffic has no airspeed_kt" in printed


def test_conform_s_own_daemon_has_the_airlines_of_its_config(tmp_path):
    (tmp_path / "ours.csv").write_text("icao,telephony\nTOOLONG,Trainer\n")
    (tmp_path / "daemon.toml").write_text('airlines = "ours.csv"')
    inbound, outbound = free_endpoints()
    options = ["--config", tmp_path / "daemon.toml", "--in", inbound, "--out", outbound, "--wait", "0"]
    assert "TOOLONG" in subprocess.run([*PILOTSEAT, "conform", *options], capture_output=True, text=True).stderr
