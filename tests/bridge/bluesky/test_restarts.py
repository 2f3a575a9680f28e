"""The adapter between a real BlueSky server and the real daemon, while each of the three restarts."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib.resources import files

import pytest

from agent.launch.spawn import in_thread
from bridge.bluesky.attached import Attached
from bridge.bluesky.workdir import install_plugin, own_workdir
from bridge.client import Client
from bridge.flying.adapter import TOPICS, Adapter
from bridge.flying.exercise import load_exercise
from bridge.messages import Note, Status, Traffic
from bridge.messages.controls import Pace
from bridge.wire.sockets import free_endpoints

# BlueSky's own start-up binds every interface and announces itself, so the server is started this way instead.
SERVER = """
import sys, zmq, bluesky
bind = zmq.Socket.bind
zmq.Socket.bind = lambda socket, address: bind(socket, "tcp://127.0.0.1:" + address.rpartition(":")[2])
bluesky.init(mode="server", discoverable=False, workdir=sys.argv[1])
assert bluesky.server.discovery is None
bluesky.server.run()
"""
EXERCISE = """
flights = [{ callsign = "BAW12A", type = "A320", position = "WESKO", altitude_ft = 20000, route = ["ESTRA"] }]
chart = { frequency = "124.35", fixes = { WESKO = [52, -20], ESTRA = [52, 20], KELDA = [60, -19] } }
"""


@contextmanager
def bluesky_server(workdir, ports, plugins):
    settings = f"\nrecv_port = {ports[0]}\nsend_port = {ports[1]}\nsimdt = 1.0\nenabled_plugins = {plugins}\n"
    workdir.mkdir(exist_ok=True)
    (workdir / "settings.cfg").write_text((files("bluesky.resources") / "default.cfg").read_text() + settings)
    if (own_workdir() / "started").exists() and not (workdir / "cache").exists():
        (workdir / "cache").symlink_to(own_workdir() / "cache")
    install_plugin(workdir)
    with subprocess.Popen([sys.executable, "-c", SERVER, workdir], start_new_session=True) as server:
        try:
            yield
        finally:
            os.killpg(server.pid, signal.SIGKILL)


class Bench:
    """The adapter, turned by hand, and a client that watches."""

    def __init__(self, held, endpoints, ports, exercise):
        self.watcher = held.enter_context(Client(*endpoints, topics=["echo.traffic", "instructor", "status"]))
        self.simulator = held.enter_context(Attached(ports))
        client = held.enter_context(Client(*endpoints, topics=TOPICS))
        self.adapter = Adapter(self.simulator, client, exercise, Pace(pace=40))
        self.aircraft, self.notices, self.status, self.time = {}, [], {}, None

    def until(self, done):
        deadline = time.monotonic() + 180
        while not done():
            assert time.monotonic() < deadline, (self.aircraft, self.notices)
            self.adapter.work()
            while message := self.watcher.receive(0):
                if isinstance(message, Traffic):
                    self.time, self.aircraft = message.time, {each.callsign: each for each in message.aircraft}
                elif isinstance(message, Note):
                    self.notices.append(message.message)
                elif isinstance(message, Status):
                    self.status |= message.model_dump(exclude_unset=True)

    def until_it(self, field, value):
        self.until(lambda: getattr(self.aircraft.get("BAW12A"), field, None) == pytest.approx(value, abs=1))


def test_it_flies_through_a_restart_of_the_daemon_the_adapter_and_bluesky(tmp_path, listener):
    (tmp_path / "one.toml").write_text(EXERCISE)
    exercise, endpoints = load_exercise(tmp_path / "one.toml"), free_endpoints()
    ports = tuple(int(endpoint.rpartition(":")[2]) for endpoint in free_endpoints())
    with ExitStack() as server, ExitStack() as daemon, ExitStack() as adapter:
        server.enter_context(bluesky_server(tmp_path / "bluesky", ports, []))
        daemon.enter_context(in_thread(tmp_path / "first.db", *endpoints, listener=listener))
        bench = Bench(adapter, endpoints, ports, exercise)
        bench.until(lambda: bench.aircraft and any("plugin is not loaded" in notice for notice in bench.notices))
        bench.watcher.ask("Speedbird 12A, descend to flight level 190")
        bench.until_it("altitude_ft", 19000)

        bench.simulator.stack(["CRE KLM204,B738,50,4,90,FL100,250", "ALT NOBODY,FL100"])
        bench.until(lambda: getattr(bench.aircraft.get("KLM204"), "type", None) == "B738")
        bench.until(lambda: any("NOBODY not found" in notice for notice in bench.notices))

        daemon.close()
        bench.status, bench.aircraft = {}, {}
        daemon.enter_context(in_thread(tmp_path / "second.db", *endpoints, listener=listener))
        bench.until(lambda: bench.status.get("chart") and bench.aircraft and bench.watcher.ready)

        # A clearance given while the adapter is away is flown when it is back.
        adapter.close()
        with Client(*endpoints) as controller:
            controller.ask("Speedbird 12A, descend to flight level 180")
        bench = Bench(adapter, endpoints, ports, exercise)
        bench.until_it("altitude_ft", 18000)
        assert "KLM204" in bench.aircraft

        server.close()
        server.enter_context(bluesky_server(tmp_path / "bluesky", ports, ["pilotseat"]))
        bench.until_it("altitude_ft", 20000)
        assert set(bench.aircraft) == {"BAW12A"}
        echoes = []
        bench.simulator._in.subscribe(b"*****ECHO")
        bench.simulator._echo = lambda text, flags: echoes.append(text)
        bench.simulator.stack(["ATC Speedbird 12A, turn left heading 040"])
        bench.until_it("heading_deg", 40)
        bench.watcher.control(say={"callsign": "BAW12A", "text": "<b>你好</b>;DEL BAW12A"})
        bench.until(lambda: "&lt;b&gt;你好&lt;/b&gt;;DEL BAW12A, Speedbird 12A" in echoes)
        assert "Turn left heading 040, Speedbird 12A" in echoes

        bench.watcher.control(simulator={"paused": True})
        times = []
        bench.until(lambda: times.append(bench.time) or (len(times) > 80 and times[-1] == times[-80]))
        assert "BAW12A" in bench.aircraft
