"""Settings, keys, metrics, status and stopping."""

import json
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
import zmq
from typer.testing import CliRunner

from agent.cli import status
from agent.settings import Settings, load_settings
from bridge import messages
from bridge.client import Client
from bridge.errors import PilotseatError
from bridge.recording import Recording
from bridge.wire.keys import Keys, make_keys
from bridge.wire.sockets import free_endpoints, is_local, open_socket
from configs import CONFIGS

DESCEND = "Speedbird 12, descend flight level 120"


def test_the_shipped_settings_are_the_defaults():
    assert load_settings(CONFIGS / "pilotseat.toml") == Settings()


def test_flags_outweigh_the_file_and_its_paths_count_from_its_folder(tmp_path):
    (config := tmp_path / "p.toml").write_text('\ufeffin = "ipc://a"\nout = "ipc://b"\nrecord = "day.db"\n')
    settings = load_settings(config, inbound="ipc://c", outbound=None)
    assert (settings.inbound, settings.outbound, settings.record) == ("ipc://c", "ipc://b", tmp_path / "day.db")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("recrod = 'a'", "no setting recrod; did you mean record"),
        ("error_rate = 0.1", "did you mean pilot.error_rate"),
        ("[limits]\nqueue = 0", "limits.queue"),
        ("device = 'gpu'", "'auto', 'cpu' or 'cuda'"),
        ("in = tcp", "line 1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, content, cause):
    (config := tmp_path / "p.toml").write_text(content)
    with pytest.raises(PilotseatError, match=cause):
        load_settings(config)


def test_only_loopback_counts_as_local():
    assert all(map(is_local, ["tcp://127.0.0.1:1", "tcp://localhost:1", "tcp://[::1]:1", "ipc:///tmp/a"]))
    assert not any(map(is_local, ["tcp://*:1", "tcp://0.0.0.0:1", "tcp://eth0:1", "tcp://127.0.0.1.example:1"]))


def test_an_open_address_needs_keys_and_nothing_is_made_without_them(start, tmp_path):
    with pytest.raises(PilotseatError, match="needs CURVE keys"), start("tcp://*:*"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_taken_port_is_named(start):
    with start() as first, pytest.raises(PilotseatError, match="another daemon"), start(first.inbound):
        pass


def test_only_listed_clients_hear_or_are_heard(start, tmp_path):
    folder = tmp_path / "keys"
    assert CliRunner().invoke(status.app, ["keys", str(folder), "tower", "former"]).exit_code == 0
    assert {path.stat().st_mode & 0o077 for path in folder.glob("*.key_secret")} == {0}
    (folder / "allowed" / "former.key").unlink()
    with start(keys=folder) as daemon, zmq.Context() as context:
        unlisted = [None, Keys.of_client(folder / "former.key_secret")]
        listening = [open_socket(context, zmq.SUB, daemon.outbound, keys=keys) for keys in unlisted]
        sending = [open_socket(context, zmq.PUB, daemon.inbound, keys=keys) for keys in unlisted]
        for socket in listening:
            socket.subscribe("")
        with daemon.client(keys=folder / "tower.key_secret", topics=["heartbeat"]) as client:
            for _ in range(3):
                assert client.receive(60)
                for socket in sending:
                    socket.send_multipart(messages.encode("instruction", id="unlisted", text=DESCEND))
            assert client.ask(DESCEND).seq == 1
        assert [socket.poll(0) for socket in listening] == [0, 0]
        for socket in listening + sending:
            socket.close()


def test_keys_are_never_overwritten_or_mixed_up(tmp_path):
    make_keys(tmp_path, ["tower"])
    with pytest.raises(PilotseatError, match="never overwritten"):
        make_keys(tmp_path, ["tower"])
    with pytest.raises(PilotseatError, match="cannot name a client"):
        make_keys(tmp_path, ["../tower"])
    with pytest.raises(PilotseatError, match="no server-key"):
        Keys.of_client(tmp_path / "daemon.key_secret")


def test_status_and_metrics(start):
    port = int(free_endpoints()[0].rpartition(":")[2])
    with start(metrics_port=port) as daemon, daemon.client("tower") as client:
        client.ask(DESCEND)
        result = CliRunner().invoke(status.app, ["status", "--out", daemon.outbound, "--timeout", "60"])
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}") as page:
            metrics = page.read().decode()
    assert result.exit_code == 0
    assert "exercise 'tower': seq 1" in result.output
    assert 'pilotseat_replies_total{kind="readback"} 1.0' in metrics
    gone = CliRunner().invoke(status.app, ["status", "--out", daemon.outbound, "--timeout", "0.1"])
    assert "no heartbeat" in str(gone.exception)


def test_the_command_logs_json_and_stops_cleanly_on_sigterm(tmp_path):
    inbound, outbound = free_endpoints()
    command = [Path(sys.executable).with_name("pilotseat"), "run", "--in", inbound, "--out", outbound]
    with Client(inbound, outbound) as client, subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as daemon:
        try:
            client.wait_ready(120)
            assert client.ask(DESCEND).kind == "readback"
        finally:
            daemon.send_signal(signal.SIGTERM)
        events = [json.loads(line)["event"] for line in daemon.stderr]
    assert (daemon.returncode, events[-2:]) == (0, ["ready", "stopped"])
    (record,) = (tmp_path / "recordings").iterdir()
    with Recording(record) as recording:
        assert recording.exercises()[0].last_seq == 1
