import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

PILOTSEAT = Path(sys.executable).with_name("pilotseat")


def readback(*arguments, given=b""):
    return subprocess.run([PILOTSEAT, "readback", *arguments], input=given, capture_output=True, timeout=120)


def test_one_instruction():
    assert readback("MU2118，上到8100保持").stdout.decode() == "上到8100保持，东方2118\n"


def test_each_aircraft_that_is_instructed_replies():
    text = "Finnair 62 fly heading 100, break break, KLM 95 squawk 4621"
    assert [line.split(", ")[-1] for line in readback(text).stdout.decode().splitlines()] == ["Finnair 62", "KLM 95"]
    request = {"text": text, "traffic": [{"callsign": "FIN62"}, {"callsign": "KLM95"}]}
    reply = json.loads(readback("--jsonl", given=json.dumps(request).encode()).stdout)
    assert [(each["callsign"], each["commands"]) for each in (reply, *reply["calls"])] == [
        ("FIN62", [{"action": "heading", "value": 100}]),
        ("KLM95", [{"action": "squawk", "value": "4621"}]),
    ]


def test_lines_are_independent_and_a_bad_one_keeps_its_place():
    requests = [{"text": "Finnair 62 fly heading 100"}, {"txt": "?"}, {"text": "negative, heading 110"}]
    lines = [json.dumps(request).encode() for request in requests]
    done = readback("--jsonl", given=b"\n".join([*lines, b"", b"\xff{"]))
    first, bad, third, worse = map(json.loads, done.stdout.splitlines())
    assert first["commands"] == [{"action": "heading", "value": 100}]
    assert "line 2: text" in bad["error"]
    assert third == {"kind": "silence", "callsign": None, "text": "", "spoken": "", "commands": []}
    assert "line 5: it is not UTF-8" in worse["error"]
    assert done.returncode == 1


def test_a_folder_with_no_model_is_one_clear_line(tmp_path):
    done = readback("Finnair 62 fly heading 100", "--model", tmp_path)
    assert done.returncode == 2
    assert done.stderr.decode().count("\n") == 1
    assert "is not a readback model" in done.stderr.decode()


def test_hearing_on_the_cpu_does_not_import_torch():
    code = "import sys, agent.readback.listener as it; it.Listener(device='cpu'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_version_is_printed():
    command = [sys.executable, "-c", "from agent.cli import main; main()", "--version"]
    assert subprocess.check_output(command, text=True) == f"pilotseat {version('pilotseat')}\n"
