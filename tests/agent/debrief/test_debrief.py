import csv
import itertools
import math
import random

import pytest
from typer.testing import CliRunner

from agent.cli.debrief import app
from agent.debrief import debrief_html, write_debrief
from agent.debrief.phraseology import departures
from agent.debrief.review import Review
from agent.debrief.separation import MAX_LOSSES, Separation
from agent.launch.spawn import in_thread
from agent.phraseology.phrases import read
from agent.phraseology.words import Words
from agent.pilot import Settings
from agent.readback.heard import Addressee, Heard
from bridge.aviation.geometry import distance_nm
from bridge.errors import PilotseatError
from bridge.recording import Recording, choose_run
from bridge.traffic import Aircraft
from tools.chromium import chromium

MARKUP = "<img src=x onerror=alert(1)>"


def head_on(second):
    """Closing at 0.2 NM a second from 20 NM, and passing 1.2 NM abeam at 100 s."""
    state = {"altitude_ft": 20000, "groundspeed_kt": 360}
    return [
        {"callsign": "BAW12", "lat": 0.0, "lon": (second - 100) / 600, "track_deg": 90, **state},
        {"callsign": "DLH4", "lat": 0.02, "lon": (100 - second) / 600, "track_deg": 270, **state},
        {"callsign": "<b>", "lat": 0.0, "lon": 0.0, **state, "altitude_ft": 21000},
    ]


@pytest.fixture(scope="module")
def record(tmp_path_factory, listener):
    script = {
        10: "Speedbird 12, please turn left heading 080",
        20: MARKUP,
        30: "Lufthansa 4, descend flight level 120",
        45: "Lufthansa 4, descend flight level 120",
        50: "Speedbird 12, turn left heading 400",
    }
    with in_thread(tmp_path_factory.mktemp("debrief") / "r.db", listener=listener) as daemon, daemon.client() as client:
        for second in range(200):
            client.traffic(1000 + second, head_on(second))
            if second == 30:
                client.control(next_error="wrong_digit")
            if second in script:
                client.ask(script[second])
        client.ask("=HYPERLINK(1)")
    return daemon.record


def test_the_review_finds_what_happened(record):
    with Recording(record) as recording:
        review = Review(recording, choose_run(recording), (0, math.inf))
    (loss,) = review.losses
    assert (loss.callsigns, loss.start_s, loss.end_s) == (("BAW12", "DLH4"), 76, 124)
    assert loss.distance_nm == pytest.approx(1.2)
    polite, markup, slip, _, impossible, _ = review.exchanges
    assert (polite.departures, polite.standard) == ([("chatter", "please")], "Speedbird 12, turn left heading 080")
    assert markup.misheard and impossible.misheard
    assert (slip.error, slip.caught, slip.caught_after_s) == ("wrong_digit", True, 15)
    assert review.spells and len(review.tracks) == 3


def test_the_report_stands_alone_in_a_browser_and_text_stays_text(record):
    with chromium() as browser:
        page, fetched = browser.new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        for language, heading in (("en", "Findings"), ("zh", "发现的问题")):
            page.set_content(debrief_html(record, language=language))
            assert page.locator("#findings").inner_text() == heading
        assert MARKUP in page.locator("#seq2").inner_text()
        assert page.locator("img, script, td b").count() == 0
        assert (page.locator(".track").count(), page.locator(".ring").count()) == (3, 1)
    assert fetched == []


def test_the_csv_holds_the_chosen_span_and_nothing_is_replaced(record, tmp_path):
    for _ in range(2):
        _, table = write_debrief(record, tmp_path / "out.html", span_s=(25, math.inf))
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [row["time"] for row in rows] == ["0:00:30", "0:00:45", "0:00:50", "0:03:19"]
    assert (rows[0]["injected_error"], rows[-1]["instruction"]) == ("wrong_digit", "'=HYPERLINK(1)")
    (tmp_path / "mine.csv").write_text("my own table")
    for out in (record, tmp_path / "mine.html", tmp_path / "out.html"):
        with pytest.raises(PilotseatError, match="already exists"):
            write_debrief(record, out)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.csv", "out.csv", "out.html"]


def test_a_second_debrief_keeps_the_marks_in_the_first(record, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["debrief", str(record)]).stdout.split() == ["debrief.html", "debrief.csv"]
    (tmp_path / "debrief.csv").write_bytes(marked := (tmp_path / "debrief.csv").read_bytes() + b"well done")
    assert CliRunner().invoke(app, ["debrief", str(record)]).stdout.split() == ["debrief-2.html", "debrief-2.csv"]
    assert (tmp_path / "debrief.csv").read_bytes() == marked


def test_an_exercise_with_no_traffic_has_a_report(tmp_path, listener):
    with in_thread(tmp_path / "r.db", listener=listener) as daemon, daemon.client() as client:
        client.ask("东方五四两四，下到拐五保持")
    assert "模拟机未发送位置" in debrief_html(daemon.record)


def crowd(count, second, knots):
    """Side by side on an apron, with no speed reported."""
    return [
        {"callsign": f"A{n}", "lat": n / 1e5, "lon": second * knots / 216_000, "altitude_ft": 100} for n in range(count)
    ]


@pytest.mark.parametrize(("knots", "losses"), [(0, 0), (20, 0), (140, 3)])
def test_an_aircraft_that_reports_no_speed_flies_if_it_moves_fast(knots, losses):
    separation = Separation(Settings())
    for second in range(60):
        separation.see(second, crowd(3, second // 4 * 4, knots))  # a radar that turns in 4 s
    assert len(separation.losses()) == losses


def test_the_search_stops_in_good_time_when_everything_is_too_close():
    separation = Separation(Settings())
    for second in range(170):
        separation.see(second, crowd(300, second, 140))
    assert (len(separation.losses()), separation.gave_up_s) == (MAX_LOSSES, 1)


def test_the_sweep_finds_the_same_pairs_as_trying_them_all():
    dice = random.Random(0)
    aircraft = [
        {"callsign": f"A{n:03}", "lat": dice.uniform(50, 51), "lon": (dice.uniform(179, 181) + 180) % 360 - 180}
        | {"altitude_ft": dice.choice([30000, 30500, 31400])}
        for n in range(200)
    ]
    expected = {
        (one["callsign"], other["callsign"])
        for one, other in itertools.combinations(aircraft, 2)
        if distance_nm((one["lat"], one["lon"]), (other["lat"], other["lon"])) < 5
        and abs(one["altitude_ft"] - other["altitude_ft"]) < 890
    }
    separation = Separation(Settings())
    separation.see(0, aircraft)
    assert {loss.callsigns for loss in separation.losses()} == expected != set()


@pytest.mark.parametrize(
    ("text", "readback", "kinds"),
    [
        ("Speedbird 12, descend flight level one two zero", "descend to FL120", []),
        ("Speedbird 12, runway 09, cleared for take-off", "runway 09, cleared for take-off", []),
        ("东方5424，下到拐五保持，右转航向洞九洞", "下到7500保持，右转航向090", []),
        ("uh Speedbird 12 go down to one two zero", "descend to FL120", ["chatter", "keyword"]),
        ("Speedbird 12 descend one two zero", "descend to FL120", ["flight_level"]),
        ("东方5424，那个，右转航向零九零", "右转航向090", ["chatter", "plain_digit"]),
    ],
)
def test_departures_from_standard_phraseology(text, readback, kinds):
    addressee = Addressee(Aircraft(callsign="BAW12"), Words.plain("Speedbird 12"))
    heard = Heard("en" if text.isascii() else "zh", (addressee,), commands=tuple(read(readback)))
    assert [departure.kind for departure in departures(text, heard)] == kinds


def test_what_is_flown_in_a_radio_failure_is_neither_a_call_nor_misheard(tmp_path, listener):
    with in_thread(tmp_path / "r.db", listener=listener) as daemon, daemon.client() as client:
        client.traffic(0, head_on(0))
        client.control(emergency={"callsign": "BAW12", "kind": "transmitter_failure"})
        client.ask("Speedbird 12, turn left heading 080")
        client.control(end_emergency="BAW12", wait=True)
    with Recording(daemon.record) as recording:
        review = Review(recording, choose_run(recording), (0, math.inf))
    assert [each.kind for each in review.exchanges] == ["unheard", "silence", "unheard", "call"]
    assert not any(each.misheard for each in review.exchanges)
    assert "无应答执行" in debrief_html(daemon.record, language="zh")
