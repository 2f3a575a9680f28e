"""The console's server without a browser: who is let in, and what is refused."""

import json
from contextlib import ExitStack
from urllib.parse import urlencode, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from agent.launch.console import console
from agent.launch.spawn import in_thread
from bridge.console import app, server
from bridge.console.access import is_loopback
from bridge.console.live import DaemonAddress
from bridge.errors import PilotseatError
from bridge.wire.sockets import free_endpoints
from tests.bridge.console.pages import fetch, live, next_on


def frame(site, at):
    return json.loads(fetch(site, f"/api/frame?recording=today.db&exercise=default&at={at}").text)


def test_other_sites_cannot_drive_the_console(site):
    port = urlsplit(site.address).port
    assert fetch(site, "/", Host=f"localhost:{port}").status == 200
    assert fetch(site, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="navigate").status == 200
    assert "frame-ancestors 'none'" in fetch(site, "/").headers["Content-Security-Policy"]
    for host in (f"other.example:{port}", "127.0.0.1.other.example", "[", ""):
        assert fetch(site, "/", Host=host).status == 403
    assert fetch(site, "/api/recordings", Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="no-cors").status == 403
    for origin in ("http://other.example", f"http://127.0.0.1:{port + 1}", "null"):
        assert fetch(site, "/api/recordings", Origin=origin).status == 403
        with pytest.raises(InvalidStatus, match="403"), live(site, Origin=origin):
            pass
    with live(site, Origin=site.address) as page:
        assert next_on(page, "link", ready=True)["recording"]


def test_a_trainees_token_opens_the_trainees_page_alone(daemon):
    with console(DaemonAddress(daemon.inbound, daemon.outbound), daemon.record.parent, token=True) as site:
        assert [fetch(site, path).status for path in ("/", "/?token=guess", "/?token=%E5%8F%A3")] == [401] * 3
        with pytest.raises(InvalidStatus), live(site):
            pass
        entry = fetch(site, f"/?exercise=a&token={site.tokens.trainee}")
        assert entry.headers["Location"] == "/?exercise=a"
        trainee = entry.headers["Set-Cookie"].partition(";")[0]
        instructor = fetch(site, f"/?token={site.tokens.instructor}").headers["Set-Cookie"].partition(";")[0]
        assert "/instructor" not in fetch(site, "/", Cookie=trainee).text
        for path in ("/instructor", "/replay", "/api/recordings"):
            assert [fetch(site, path, Cookie=cookie).status for cookie in (trainee, instructor)] == [403, 200]
        with pytest.raises(InvalidStatus), live(site, "instructor", Cookie=trainee):
            pass
        with live(site, Cookie=trainee) as page:
            page.send(json.dumps({"topic": "control", "settings": {"error_rate": 0}}))
            assert next_on(page, "error")["message"] == "the trainee's page may not send 'control'"


def test_an_address_beyond_loopback_always_gets_tokens_and_https(monkeypatch, tmp_path):
    hosts = ["127.0.0.1", "localhost", "::1", "0.0.0.0", "", "::", "192.0.2.1", "tower.example"]
    assert [host for host in hosts if is_loopback(host)] == hosts[:3]
    monkeypatch.setattr(server, "is_loopback", lambda _: False)  # so that the test itself stays on loopback
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with server.serving(server.new_app({"/": "trainee"})) as site:
        assert site.link().startswith("https://127.0.0.1:") and "?token=" in site.link()


def test_bad_messages_are_named_and_the_page_goes_on(site):
    refusals = {
        "[": "cannot be read",
        "[1]": "cannot be read",
        json.dumps({"topic": "reset"}): "may not send 'reset'",
        json.dumps({"topic": "instruction", "text": 5}): "text: Input should be a valid string",
        json.dumps({"topic": "instruction", "text": "a" * 10_001}): "at most 10000 characters",
        json.dumps({"topic": "instruction", "text": "\ud800"}): "text",
        json.dumps({"topic": "control", "settings": {"error_rate": 2}}): "error_rate",
        json.dumps({"topic": "control", "settings": {"seed": 2**70}}): "cannot be read",
    }
    with live(site, "instructor") as page:
        next_on(page, "link", ready=True)
        for text, cause in refusals.items():
            page.send(text)
            assert cause in next_on(page, "error")["message"]
        page.send(json.dumps({"topic": "instruction", "id": 7, "text": "Speedbird 123 squawk 4521"}))
        assert "4521" in next_on(page, "radio", id=7)["text"]


def test_limits_are_refused_by_name(site, monkeypatch):
    assert fetch(site, "/", "POST", Content_Length="1000000").status == 413
    monkeypatch.setattr(app, "MAX_PAGES", 2)
    with ExitStack() as pages:
        *_, last = (pages.enter_context(live(site)) for _ in range(3))
        with pytest.raises(ConnectionClosed, match="at most 2 live pages"):
            last.recv(60)


def test_a_taken_port_and_missing_keys_are_named_at_the_start(daemon, site, tmp_path):
    taken = console(DaemonAddress(daemon.inbound, daemon.outbound), tmp_path, port=urlsplit(site.address).port)
    with pytest.raises(PilotseatError, match=r"in use.*--port"), taken:
        pass
    keyless = console(DaemonAddress(daemon.inbound, daemon.outbound, tmp_path / "mislaid"), tmp_path)
    with pytest.raises((PilotseatError, OSError), match="mislaid"), keyless:
        pass


def test_only_listed_recordings_can_be_opened(daemon, site, tmp_path):
    (daemon.record.parent / "notes.txt").write_text("not a recording")
    (tmp_path / "outside.db").write_bytes(daemon.record.read_bytes())
    assert json.loads(fetch(site, "/api/recordings").text) == ["today.db"]
    for name in ("../outside.db", str(tmp_path / "outside.db"), "notes.txt"):
        refusal = fetch(site, f"/api/exercises?{urlencode({'recording': name})}")
        assert (refusal.status, "no recording named" in refusal.text) == (400, True)


def test_a_replay_forgets_at_a_reset_and_grows_with_the_recording(site, simulator):
    speedbird = {"callsign": "BAW123", "lat": 51, "lon": 0, "altitude_ft": 24000}
    simulator.traffic(500, [speedbird])
    simulator.ask("Speedbird 123 climb flight level 280")
    assert frame(site, 0)["cleared"]["BAW123"]["level"]["feet"] == 28000

    simulator.traffic(530, [speedbird])
    simulator.reset()
    for time in (0, 20):
        simulator.traffic(time, [speedbird | {"lat": 52}])
    simulator.ask("Speedbird 123 squawk 4521")
    outline = json.loads(fetch(site, "/api/timeline?recording=today.db&exercise=default").text)
    assert [(entry["topic"], entry["at"]) for entry in outline["entries"]] == [
        ("radio", 0),
        ("reset", 30),
        ("radio", 50),
    ]
    assert frame(site, 10)["cleared"]["BAW123"]["level"]["feet"] == 28000
    after = frame(site, 45)
    assert (after["picture"]["time"], after["cleared"]["BAW123"]) == (0, None)
    assert {lat for lat, _ in after["trails"]["BAW123"]} == {52}


def test_a_frame_has_the_chart_only_if_the_page_has_another(site, simulator):
    for time, title in ((0, "First"), (2, "Second")):
        simulator.traffic(time, [])
        simulator.control(chart={"title": title}, wait=True)
    first = frame(site, 0)
    assert first["chart"]["title"] == "First"
    assert "chart" not in frame(site, f"1&chart_n={first['chart_n']}")
    assert frame(site, f"2&chart_n={first['chart_n']}")["chart"]["title"] == "Second"


def test_a_page_opened_while_the_daemon_is_down_gets_its_log_once(tmp_path, listener):
    endpoints, record = free_endpoints(), tmp_path / "today.db"

    def seqs_until(page, last):
        seqs = []
        while last not in seqs:
            seqs += [message["seq"] for message in json.loads(page.recv(60)) if message["topic"] == "radio"]
        return seqs

    with ExitStack() as held:
        site, new_site = (held.enter_context(console(DaemonAddress(*endpoints), tmp_path)) for _ in range(2))
        with in_thread(record, *endpoints, listener=listener) as daemon, daemon.client() as client, live(site) as page:
            client.ask("Speedbird 123 squawk 4521")
            assert seqs_until(page, 1) == [1]
        reloaded, never_met = held.enter_context(live(site)), held.enter_context(live(new_site))
        assert seqs_until(reloaded, 1) == [1]
        next_on(never_met, "link", ready=False)
        with in_thread(record, *endpoints, listener=listener) as daemon, daemon.client() as client:
            client.ask("Speedbird 123 squawk 4522")
            assert (seqs_until(reloaded, 2), seqs_until(never_met, 2)) == ([2], [1, 2])
