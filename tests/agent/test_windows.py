"""What differs on Windows, each forced here."""

import asyncio
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from agent.cli._options import command_line
from agent.launch import children
from agent.launch.spawn import in_thread, spawn
from agent.settings import load_settings
from bridge.errors import PilotseatError
from bridge.recording.format import uri
from bridge.wire.keys import make_keys

TURN = "Speedbird 12, turn left heading 270"
CHILD = """
import os, signal, sys, time
from agent.launch.children import end_with_parent
os.kill = lambda *_: os._exit(9)  # as there
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
end_with_parent()
print(os.path.samestat(os.fstat(0), os.stat(os.devnull)), flush=True)
while True:
    time.sleep(0.01)
"""
SCENARIO = """
import pathlib, sys
from bridge.bluesky.embedded import Embedded
simulator = Embedded()
simulator.load(pathlib.Path(sys.argv[1]))
print(simulator._bs.stack.get_scendata()[1])
"""


def test_no_thread_reads_standard_input_and_a_child_ends_by_its_own_handler():
    with subprocess.Popen([sys.executable, "-c", CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"True"
    assert child.returncode == 0


def test_a_child_closes_its_recording_with_no_signal_from_its_parent(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "terminate", subprocess.Popen.kill)  # as there
    with spawn(tmp_path / "r.db") as daemon:
        pass
    assert (daemon.process.returncode, list(tmp_path.iterdir())) == (0, [daemon.record])


def test_a_child_gets_its_own_group_by_a_creation_flag(monkeypatch):
    monkeypatch.setattr(children, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    assert children.own_group() == {"creationflags": 512}


def test_keys_work_where_the_default_event_loop_cannot_watch_a_socket(tmp_path, listener, monkeypatch):
    class Proactor(asyncio.SelectorEventLoop):
        def add_reader(self, *_):
            raise NotImplementedError

    monkeypatch.setattr(asyncio, "new_event_loop", Proactor)
    (key,) = make_keys(tmp_path / "keys", ["tower"])
    with in_thread(tmp_path / "r.db", listener=listener, keys=key.parent) as daemon, daemon.client(keys=key) as client:
        assert client.ask(TURN).kind == "readback"


def test_the_daemon_does_not_time_its_slices_by_the_coarse_clock(tmp_path, listener, monkeypatch):
    monkeypatch.setattr("agent.daemon.loop.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(time, "thread_time", lambda: pytest.fail("it ticks every 15.6 ms"))
    with in_thread(tmp_path / "r.db", listener=listener) as daemon, daemon.client() as client:
        assert client.ask(TURN).kind == "readback"


def test_a_suggested_command_is_quoted_as_its_shell_wants(monkeypatch):
    monkeypatch.setattr("agent.cli._options.sys", SimpleNamespace(platform="win32"))
    assert command_line("exercise", r"D:\练习 1\a.toml") == r'pilotseat exercise "D:\练习 1\a.toml"'


def test_a_path_whose_backslash_became_a_tab_is_refused(tmp_path):
    (config := tmp_path / "a.toml").write_text(r'record = "D:\training.db"')
    with pytest.raises(PilotseatError, match="single quotes"):
        load_settings(config)


def test_a_share_has_a_uri_that_sqlite_takes(tmp_path):
    assert uri(PureWindowsPath(r"\\server\share\day 1.db")) == "file:////server/share/day%201.db"
    assert uri(PureWindowsPath(r"C:\day.db")) == "file:///C:/day.db"
    like_a_share = uri(PureWindowsPath(str(tmp_path / "day.db").replace("/", "//", 1)))
    with closing(sqlite3.connect(like_a_share, uri=True)) as database:
        database.execute("CREATE TABLE a (b)")
    assert (tmp_path / "day.db").exists()


def test_a_scenario_with_chinese_comments_loads_in_a_locale_that_lacks_them(tmp_path):
    (scenario := tmp_path / "a.scn").write_text(
        "# 北京进近，第一课\n00:00:00.00>CRE CES1,B738,40,116,90,FL100,250", "gbk"
    )
    narrow = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", SCENARIO, scenario], env=narrow, capture_output=True, text=True)
    assert "CRE CES1" in done.stdout, done.stderr
