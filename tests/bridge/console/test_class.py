"""A class: its roll, who reaches what, its page, and its processes as a user starts them."""

import csv
import json
import os
import signal
from contextlib import ExitStack
from urllib.parse import quote

import psutil
import pytest
import zmq
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from agent.debrief import debrief_html
from agent.debrief.results import Results
from agent.exercise import START_S
from agent.launch.console import console
from agent.launch.roll import roll_of
from bridge.console.live import DaemonAddress
from bridge.errors import PilotseatError
from bridge.messages import decode
from bridge.recording import Recording
from bridge.wire.sockets import unbound_endpoints
from tests.bridge.console.pages import CHART, MARKUP, aircraft, fetch, live, next_on, transmit
from tools.serving import links_of, started

ROLL = {"01 李伟": "李伟", f"02 {MARKUP}": MARKUP}
FIRST, SECOND = ROLL


@pytest.fixture
def site(daemon):
    with console(DaemonAddress(daemon.inbound, daemon.outbound), daemon.record.parent, roll=ROLL) as served:
        yield served


@pytest.mark.parametrize(
    "content",
    [
        "李伟\nAna Ruiz\n".encode(),
        "# Group B\r\n 李伟 \r\n\r\nAna  Ruiz".encode("utf-16"),
        "学号,姓名\r\n7,李伟\r\n8,Ana Ruiz\r\n".encode("gbk"),
        'Name\n李伟\n"Ana Ruiz"\n'.encode("utf-8-sig"),
    ],
)
def test_names_as_people_save_them(tmp_path, content):
    (tmp_path / "names.csv").write_bytes(content)
    assert roll_of(str(tmp_path / "names.csv")) == {"01 李伟": "李伟", "02 Ana Ruiz": "Ana Ruiz"}


@pytest.mark.parametrize(("given", "cause"), [("0", "1 to 24"), ("999999999", "1 to 24"), ("twelve", "no file")])
def test_a_roll_that_cannot_be_taught_is_refused(given, cause):
    with pytest.raises(PilotseatError, match=cause):
        roll_of(given)


def test_a_table_with_no_column_of_names_is_not_taken_for_names(tmp_path):
    (path := tmp_path / "names.csv").write_text("id,group\n7,A\n")
    with pytest.raises(PilotseatError, match="expected columns such as name"):
        roll_of(str(path))
    path.write_text('"Ruiz, Ana"\nBo Chen,\n')
    assert list(roll_of(str(path)).values()) == ["Ruiz, Ana", "Bo Chen"]


def test_a_trainee_is_heard_only_in_their_own_exercise(tmp_path):
    *endpoints, listen = unbound_endpoints(3)
    with (
        zmq.Context() as context,
        context.socket(zmq.ROUTER) as voice,
        voice.bind(listen),
        console(DaemonAddress(*endpoints, voice=listen), tmp_path, roll=ROLL) as site,
    ):
        cookie = fetch(site, f"/?token={site.tokens.seats[FIRST]}").headers["Set-Cookie"].partition(";")[0]
        with connect(f"ws{site.address[4:]}/voice", additional_headers={"Cookie": cookie}, proxy=None) as page:
            for _ in range(300):  # until the console has reached it
                page.send(json.dumps({"topic": "hear", "id": "1", "exercise": SECOND}))
                if voice.poll(200):
                    break
            assert decode(voice.recv_multipart(zmq.NOBLOCK)[1:3])[1]["exercise"] == FIRST


def test_a_trainee_reaches_only_their_own_exercise(daemon, site):
    for name in ROLL:
        with daemon.client(name) as simulator:
            simulator.ask("Speedbird 123 squawk 4521")
    assert [fetch(site, path).status for path in ("/", "/class", "/?token=")] == [401] * 3
    entry = fetch(site, f"/?token={site.tokens.seats[FIRST]}&exercise={quote(SECOND)}")
    own, other, cookie = f"?exercise={quote(FIRST)}", f"?exercise={quote(SECOND)}", entry.headers["Set-Cookie"]
    cookie = cookie.partition(";")[0]
    assert fetch(site, entry.headers["Location"], Cookie=cookie).status == 200
    for path in (f"/{other}", f"/{own}&{other[1:]}", "/class", "/api/class", "/results", f"/instructor{own}"):
        assert fetch(site, path, Cookie=cookie).status == 403
    for role in ("trainee", f"trainee{other}", f"instructor{own}"):
        with pytest.raises(InvalidStatus), live(site, role, Cookie=cookie):
            pass
    with ExitStack() as pages:
        page, *_, fifth = (pages.enter_context(live(site, f"trainee{own}", Cookie=cookie)) for _ in range(5))
        assert next_on(page, "link", ready=True)["exercises"] == [FIRST]
        page.send(json.dumps({"topic": "instruction", "id": 1, "text": "Speedbird 1 squawk 1000", "exercise": SECOND}))
        next_on(page, "radio", id=1)
        with pytest.raises(ConnectionClosed, match=r"at most 4 .* for each trainee"):
            fifth.recv(60)
    with Recording(daemon.record) as recording:
        assert [span.last_seq for span in recording.exercises()] == [2, 1]


def test_the_class_page_shows_alerts_and_orders_one_or_all(daemon, site, visit):
    with daemon.client(FIRST) as first, daemon.client(SECOND) as second:
        page = visit(site.link("/class"))
        one, two = (page.locator(".tile").nth(number) for number in range(2))
        expect(two.locator("header a")).to_have_text(SECOND)
        for simulator in (first, second):
            simulator.control(chart=CHART)
        for _ in range(300):  # until both tiles are listening
            if page.locator(".tile time", has_text="00:00:00").count() == 2:
                break
            for simulator, apart in ((first, 1), (second, 0.01)):
                simulator.traffic(0, [aircraft("BAW123", 40, 116, 24000), aircraft("CES5424", 40 + apart, 116, 24000)])
            page.wait_for_timeout(200)
        expect(two).to_contain_text("LOSS OF SEPARATION")
        expect(one).not_to_contain_text("LOSS")
        page.click("#pause")
        expect(page.locator(".tile time")).to_contain_text(["Paused"] * 2)
        page.click("#next-error [value=wrong_digit]")
        expect(page.locator(".tile li", has_text="Wrong digit")).to_have_count(2)
        expect(page.locator("#next-error [aria-pressed=true]")).to_have_text("Wrong digit")
        page.select_option("#to", FIRST)
        page.click("#cancel-error")
        expect(one).not_to_contain_text("Wrong digit")
        expect(two).to_contain_text("Wrong digit")
        second.control(chart=CHART | {"name": "tower", "runways": {"09": {"lat": 40, "lon": 116, "course_deg": 90}}})
        lined_up = aircraft("BAW123", 40, 116.001, 0, groundspeed_kt=0, on_ground=True)
        second.traffic(1, [lined_up, aircraft("CES5424", 40, 115.97, 450)])
        expect(two).to_contain_text("RUNWAY 09 OCCUPIED")
        second.traffic(2, [lined_up | {"lat": 40.002}, aircraft("CES5424", 40, 115.97, 450)])
        expect(two).not_to_contain_text("RUNWAY")
        page.click("#resume")
        page.select_option("#speaker", "BAW123")
        page.select_option("#event", "emergency medical")
        page.click("#happen button")
        expect(one).to_contain_text("Medical emergency")
        expect(one).not_to_contain_text("Paused")
        expect(two).to_contain_text("Paused")
        expect(two).not_to_contain_text("Medical")

        expect(one).to_contain_text("Not connected")
        trainee = visit(site.address + one.locator(".own").get_attribute("href"))
        expect(trainee.locator(".pilot p")).to_contain_text("PAN PAN")
        expect(one).not_to_contain_text("Not connected")
        one.locator("header a").click()
        expect(page.locator("#emergencies")).to_contain_text("BAW123")


def test_a_class_outlives_one_exercise_and_ends_with_its_debriefs(tmp_path, visit):
    (tmp_path / "names.txt").write_text("李伟\nAna Ruiz\n", "utf-8")
    arguments = ["class", "approach-en", "--trainees", "names.txt", "--out", "today", "--no-browser", "--no-speech"]
    (tmp_path / "mine.toml").write_text("[competences.words]\ndeductions.non_standard = 25\n")
    arguments += ["--rubric", "mine.toml"]
    with started("agent", *arguments, cwd=tmp_path) as process:
        links = links_of(process)
        instructor, _, trainee = next(links), next(links), visit(next(links))
        (simulator,) = (each for each in psutil.Process(process.pid).children() if "--name=01 李伟" in each.cmdline())
        os.kill(simulator.pid, signal.SIGKILL)
        transmit(trainee, "Speedbird 12A, please descend to 3000 feet")
        expect(trainee.locator(".pilot p", has_text="3000 feet")).to_have_count(1)
        page = visit(instructor)
        expect(page.locator(".tile time").first).to_contain_text("00:00:00 Paused", timeout=1000 * START_S)
        expect(page.locator(".tile .alarm").first).to_contain_text("The simulator crashed")
        expect(trainee.locator("#banner")).to_be_hidden()
        page.goto(instructor.replace("/class", "/results"))
        page.click("text=Ana Ruiz")
        expect(page.locator("[data-kind=non_standard]")).to_have_count(1)
    rows = list(csv.DictReader((tmp_path / "today" / "results.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["trainee"], row["instructions"]) for row in rows] == [("李伟", "0"), ("李伟", "0"), ("Ana Ruiz", "1")]
    assert [(row["run"], row["passed"], "cut short" in row["remarks"]) for row in rows] == [
        ("1", "", True),
        ("2", "", False),
        ("1", "True", False),
    ]
    assert len(list(tmp_path.glob("today/0*-run-*.html"))) == 3
    again = Results(tmp_path / "today" / "class.db").write(tmp_path / "again")
    assert again.read_bytes() == (tmp_path / "today" / "results.html").read_bytes()
    with Recording(tmp_path / "today" / "02-Ana-Ruiz.db") as own:
        assert {event.exercise for event in own.events()} == {"", "02 Ana Ruiz"}
    assert "Ana Ruiz" in debrief_html(tmp_path / "today" / "02-Ana-Ruiz.db")
