import csv
import io
import re
import uuid
from urllib.parse import parse_qs, urlsplit

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

from agent.cli.debrief import app
from agent.debrief import Debrief, Options, debrief_html, load_rubric
from agent.debrief.findings import Kind
from agent.debrief.results import Results
from agent.debrief.rubric import keep_rubric
from agent.debrief.words import Wording
from agent.launch.classroom import hand_out
from agent.launch.marker import Marker
from agent.launch.spawn import in_thread
from bridge.errors import PilotseatError
from bridge.files.output import write_new
from bridge.recording.audio import audio_file, audio_folder, delete_audio, playable_audio
from bridge.recording.notes import notes_path
from tools.chromium import chromium


@pytest.fixture
def flown(run):
    """A request that is ignored at 0:00:20, and a needless word."""
    run.client.control(trainee="李 <b>Wei</b>")
    run.show(0, 20, run.flying("BAW12"))
    run.say("Speedbird 12, please turn left heading 080")
    run.client.control(request={"callsign": "BAW12", "kind": "climb"})
    run.show(25, 100, run.flying("BAW12"))
    run.client.control(wait=True)
    return run


def marks(debrief):
    return {each.competence: each.mark for each in debrief.review.result.marks}


def note(run, *arguments):
    CliRunner().invoke(app, ["note", str(run.record), *arguments], catch_exceptions=False)


def test_the_shipped_rubric_and_the_wording_know_every_finding():
    assert all(load_rubric().deduction(kind) and kind in Wording("zh") for kind in Kind.__args__)


def test_marks_by_competence_with_the_name_and_a_link_to_each_moment(flown):
    debrief = flown.debrief()
    assert marks(debrief) == dict.fromkeys(load_rubric().competences, 100) | {"communication": 88, "emergencies": None}
    assert (debrief.review.result.total, debrief.review.result.passed) == (97, True)
    assert "<h1>李 &lt;b&gt;Wei&lt;/b&gt;" in debrief.html()
    link = urlsplit(re.search(r'unanswered_request"><td><a href="(.*?)"', debrief.html())[1].replace("&amp;", "&"))
    assert (link.netloc, link.path) == ("127.0.0.1:8600", "/replay")
    wanted = {"recording": "r.db", "exercise": "default", "run": "1", "at": "20.00", "callsign": "BAW12"}
    assert parse_qs(link.query) == {name: [value] for name, value in wanted.items()}


def test_a_centres_own_rubric(flown, tmp_path):
    own = tmp_path / "rubric.toml"
    text = 'pass_mark = 80\nlimits.answer_s = 120\n[competences."用语"]\ndeductions = { non_standard = 25 }  # 每次\n'
    own.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    debrief = flown.debrief(options=Options(load_rubric(own)))
    assert (marks(debrief), len(debrief.review.faults), debrief.review.result.passed) == ({"用语": 75}, 1, False)
    for mistake, cause in (("non_standerd", "non_standerd"), ("non_standard = -1, go_around", "greater than")):
        own.write_text(text.replace("non_standard", mistake), "utf-8")
        with pytest.raises(PilotseatError, match=cause):
            load_rubric(own)


def test_notes_made_live_and_afterwards_change_the_mark(flown):
    flown.client.control(note={"text": "Calm voice", "competence": "communication", "points": 1}, wait=True)
    note(flown, "I told her to ignore it", "--at", "0:20", "--callsign", "BAW12", "--waive")
    path = notes_path(flown.record)
    path.write_text("# by hand\n" + path.read_text("utf-8"), "utf-8")
    note(flown, "太迟", "--at", "50", "--competence", "traffic", "--points", "-30")
    debrief = flown.debrief()
    assert [(at_s, note.text) for at_s, note in debrief.review.notes] == [
        (20, "I told her to ignore it"),
        (50, "太迟"),
        (100, "Calm voice"),
    ]
    assert (marks(debrief)["communication"], marks(debrief)["traffic"]) == (100, 70)
    assert "waived by the instructor" in debrief.html() and path.read_text("utf-8").startswith("# by hand")


def test_a_run_is_read_again_only_when_it_has_grown(flown):
    first = flown.debrief(options=Options(trainee="Another")).review
    note(flown, "I told her to ignore it", "--at", "0:20", "--waive")
    waived = Debrief(flown.record).review
    assert waived.exchanges is first.exchanges
    assert (len(first.faults), len(waived.faults), waived.trainee) == (2, 0, "李 <b>Wei</b>")
    notes_path(flown.record).unlink()
    assert Debrief(flown.record).review.faults == first.faults
    flown.say("Speedbird 12, squawk 4521")
    assert len(flown.debrief().review.exchanges) == len(first.exchanges) + 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--points", "5"], "need a competence"),
        (["--competence", "charm"], "separation"),
        (["--at", "9:00"], "after the end"),
        (["--at", "21", "--waive"], "no finding"),
    ],
)
def test_a_note_that_would_do_nothing_is_refused(flown, arguments, cause):
    with pytest.raises(PilotseatError, match=cause):
        note(flown, "Well done", *arguments)
    assert not notes_path(flown.record).exists()


def test_a_recording_is_marked_by_the_rubric_kept_with_it(flown, tmp_path):
    (own := tmp_path / "mine.toml").write_text("pass_mark = 80\n[competences.words]\ndeductions.non_standard = 25\n")
    keep_rubric(flown.record, own)
    own.unlink()
    note(flown, "Clear voice", "--competence", "words", "--points", "1")
    CliRunner().invoke(app, ["debrief", str(flown.record), "--all", "--out", str(tmp_path / "again")])
    (row,) = csv.DictReader((tmp_path / "again" / "results.csv").read_text("utf-8-sig").splitlines())
    assert (row["words"], row["passed"]) == ("76", "False")
    assert Marker(None).competences(flown.record, "en") == {"words": "words"}
    assert flown.debrief(options=Options(load_rubric())).review.result.passed


@pytest.mark.parametrize(("last_s", "words", "why"), [(0, "squawk 4521", "never ran"), (60, None, "never transmitted")])
def test_a_run_with_nothing_to_mark_is_no_pass(run, last_s, words, why):
    run.show(0, last_s, run.flying("BAW12"))
    run.say_as_instructor("Speedbird 12, squawk 1000")
    if words:
        run.say(f"Speedbird 12, {words}")
    debrief = run.debrief()
    assert (debrief.review.result.total, debrief.review.result.passed) == (None, None)
    assert why in debrief.html() and why in Results(run.record).html()


def test_each_exercise_numbers_its_own_runs_and_has_its_own_notes(tmp_path, listener, run):
    seats = ("01 Li Wei", "02 Li Wei")
    with in_thread(tmp_path / "class.db", listener=listener, scene_period_s=0) as daemon:
        for seat in reversed(seats):
            with daemon.client(seat) as client:
                client.control(trainee="Li Wei", wait=True)
                for second in (0, 9):
                    client.traffic(second, [run.flying("BAW12")])
                client.ask("Speedbird 12, squawk 4521")
    with pytest.raises(PilotseatError, match="choose one with --exercise and --run"):
        note(daemon, "Whose?", "--run", "1")
    note(daemon, "Slow", "--exercise", seats[0], "--run", "1", "--competence", "traffic", "--points", "-9")
    hand_out(tmp_path, Options())
    for seat, mark in zip(seats, (91, 100), strict=True):
        stem = tmp_path / seat.replace(" ", "-")
        assert marks(Debrief(daemon.record, seat, run=1))["traffic"] == mark
        assert marks(Debrief(stem.with_suffix(".db")))["traffic"] == mark
        assert "Run 1" in stem.with_name(f"{stem.name}-run-1.html").read_text("utf-8")
    assert re.findall(r'"seat">(\w+)', (tmp_path / "results.html").read_text("utf-8")) == ["01", "02"]
    path = notes_path(daemon.record)
    path.write_text(re.sub("exercise = .*", "", path.read_text("utf-8")), "utf-8")
    with pytest.raises(PilotseatError, match="'Slow' needs an exercise"):
        Debrief(daemon.record, seats[1])


def test_each_trainee_gets_their_own_voice_and_the_class_plays_what_is_left(tmp_path, listener, run):
    ids = {seat: str(uuid.uuid4()) for seat in ("01", "02")}
    with in_thread(tmp_path / "class.db", listener=listener, scene_period_s=0) as daemon:
        for seat, id in ids.items():
            write_new({audio_file(daemon.record, id): b"RIFF"})
            with daemon.client(seat) as client:
                client.traffic(0, [run.flying("BAW12")])
                client.say("Speedbird 12, squawk 4521", id=id)
                assert client.receive(60).id == id
    hand_out(tmp_path, Options())
    assert not audio_folder(daemon.record).exists()
    for seat, id in ids.items():
        assert playable_audio(tmp_path / f"{seat}.db") == {id: audio_file(tmp_path / f"{seat}.db", id)}
    delete_audio(tmp_path / "01.db")
    assert list(playable_audio(daemon.record)) == [ids["02"]]


def test_the_results_print_on_a4(run):
    run.client.control(trainee="Maria de los Angeles Fernandez-Castellanos y Rodriguez")
    run.show(0, 40, run.flying("BAW12"), run.flying("DLH4", lon=-0.5))
    run.say("Speedbird 12, squawk 4521")
    run.show(45, 50, run.flying("BAW12"), run.flying("DLH4"))
    run.client.control(crashed=True, wait=True)
    assert "cut short" in run.debrief().html()
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(Results(run.record).html())
        (sheet,) = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert [round(float(side) * 25.4 / 72) for side in sheet.mediabox[2:]] == [297, 210]
    text = sheet.extract_text()
    assert "loss of separation" in text and "cut short" in text


def test_it_prints_on_a4(tmp_path, listener, run):
    with in_thread(tmp_path / "long.db", listener=listener) as daemon, daemon.client() as client:
        for second in range(0, 1200, 10):
            count = 2 + 20 * (second // 120 % 2)  # so that the scene keeps changing
            client.traffic(second, [run.flying(f"BAW{n}", lat=50 + n / 9, lon=second / 999) for n in range(1, count)])
            client.ask("Speedbird 1, turn left heading 080")
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(debrief_html(daemon.record))
        headings = page.locator("h2").all_inner_texts()
        page.pdf(path=tmp_path / "out.pdf", prefer_css_page_size=True)
    pages = PdfReader(tmp_path / "out.pdf").pages
    texts = [each.extract_text() for each in pages]
    assert [round(float(side) * 25.4 / 72) for side in pages[0].mediabox[2:]] == [210, 297]
    assert 1 <= sum("This exercise" in text for text in texts) <= 2
    transcript = [text for text in texts if "heading 080" in text]
    assert len(transcript) > 1 and all("Controller" in text for text in transcript)
    last_lines = [re.sub(r"\s*\d+ / \d+\s*", "\n", text).strip().splitlines()[-1] for text in texts]
    assert not set(last_lines) & set(headings)
