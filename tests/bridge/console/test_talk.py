"""Push-to-talk in Chromium, with a sound file as the microphone, against `pilotseat exercise`."""

import re
import time

import numpy as np
import psutil
import pytest
import zmq
from playwright.sync_api import expect

from bridge.console.talk import VoiceLink
from bridge.recording.audio import kept_audio
from bridge.voice.client import VoiceClient
from bridge.voice.settings import RATE
from bridge.voice.sound import to_wav
from bridge.wire.sockets import open_socket, unbound_endpoints
from tools.chromium import chromium
from tools.serving import command

TURN = "Lufthansa four zero seven, turn left heading two seven zero"
EXERCISE = """chart.fixes = { WESKO = [52, -2] }
flights = [{ callsign = "DLH407", type = "A320", position = "WESKO", altitude_ft = 9000, heading_deg = 330 }]
"""
LEVEL = "document.getElementById('talk-level').value"


@pytest.fixture(scope="module")
def browser(tmp_path_factory, say):
    """Each page that opens the microphone hears the file once."""
    microphone = tmp_path_factory.mktemp("microphone") / "turn.wav"
    microphone.write_bytes(to_wav(np.pad(say(TURN), (RATE, 0))))
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with chromium(*flags, f"--use-file-for-fake-audio-capture={microphone}%noloop") as launched:
        yield launched


def until_it_has_been_said(page):
    """As the meter shows it: loud, and then silent for longer than a pause."""
    page.evaluate(f"""async () => {{
        for (let loud = Infinity; performance.now() - loud < 700; await new Promise((due) => setTimeout(due, 20))) {{
            if ({LEVEL} > 0.5) loud = performance.now();
        }}
    }}""")


def kill_voice():
    (voice,) = (child for child in psutil.Process().children(recursive=True) if "voice" in child.cmdline())
    voice.kill()


def test_speech_turns_the_aircraft_and_is_answered_kept_and_checked(tmp_path, small_models, visit, scope_shows):
    (tmp_path / "one.toml").write_text(EXERCISE)
    options = [f"--{name}={value}" for name, value in small_models.items()]
    with command(
        "agent", "exercise", "one.toml", "--no-browser", "--record=a.db", "--keep-audio", *options, cwd=tmp_path
    ) as link:
        page = visit(f"{link}instructor")
        expect(page.locator("#talk-kept")).to_have_text("Your voice is recorded.")
        expect(page.locator("#talk-kept")).to_be_visible()
        scope_shows(page, "scope.tracks.has('DLH407')")

        page.select_option("#speaker", "DLH407")
        page.fill("#pilot-words", "Light turbulence")
        page.keyboard.down("F2")
        page.keyboard.press("ControlRight")  # F2 still holds it
        page.click("#speak button")
        until_it_has_been_said(page)
        expect(page.locator(".pilot")).to_have_count(0)  # the pilot waits for the trainee
        page.keyboard.up("F2")
        expect(page.locator("#talk-state")).to_contain_text("heading two seven zero")
        expect(page.locator(".pilot").last).to_contain_text("Turn left heading 270, Lufthansa 407")
        assert "Light turbulence" in page.locator(".pilot").first.text_content()

        page.fill("#pilot-words", "We have a long story to tell, " * 9)
        page.click("#speak button")
        expect(page.locator("body")).to_have_class("receiving")
        page.keyboard.press("ControlRight+a")
        assert "Blocked" not in page.locator("#talk-state").text_content()
        assert page.locator("body").get_attribute("class") == "receiving"
        page.locator("#talk").hover()
        page.mouse.down()
        expect(page.locator("#talk-state")).to_contain_text("Blocked")
        page.wait_for_timeout(400)
        page.mouse.up()

        page.click("#pace button[value='10']")
        scope_shows(page, "Math.abs(scope.tracks.get('DLH407').aircraft.track_deg - 270) < 5")
        expect(page.locator("#talk-state")).to_contain_text("Blocked")
        expect(page.locator(".controller")).to_have_count(1)
        page.click("#pause")

        expect(page.locator("body")).not_to_have_class("receiving")
        for mishap, told in [
            (lambda: page.evaluate("dispatchEvent(new Event('blur'))"), "focus"),
            (kill_voice, "voice"),
        ]:
            page.keyboard.down("F2")
            expect(page.locator("#talk")).to_have_attribute("aria-pressed", "true")
            mishap()
            expect(page.locator("#talk-state")).to_have_text(re.compile(f"Not sent: .*{told}"))
            page.keyboard.up("F2")
        expect(page.locator("#talk")).to_have_attribute("aria-disabled", "false")
        page.close()

        (kept,) = kept_audio(tmp_path / "a.db")
        replay = visit(f"{link}replay")
        with replay.expect_response(lambda response: kept in response.url) as played:
            replay.click("button.sound")
        assert played.value.headers["content-type"] == "audio/wav"
        replay.close()

        check = visit(f"{link}voice-check")
        expect(check.locator("#prompt")).to_have_text(TURN)
        check.locator("#talk").hover()
        check.mouse.down()
        until_it_has_been_said(check)
        check.mouse.up()
        expect(check.locator("#score")).to_contain_text("1 of 1 understood")
        expect(check.locator("#place")).to_have_text("2 of 30")
        check.keyboard.press("F2", delay=1000)
        expect(check.locator("#talk-state")).to_contain_text("No speech was heard")
        expect(check.locator("#place")).to_have_text("2 of 30")
        assert kept_audio(tmp_path / "a.db") == [kept]


def test_with_no_voice_process_the_key_says_so(site, visit):
    page = visit(site.link())
    expect(page.locator("#talk")).to_have_attribute("aria-disabled", "true")
    page.keyboard.press("F2")
    expect(page.locator("#talk-state")).to_have_text("Voice is not running (pilotseat voice). Typing works.")


def test_a_request_is_refused_as_soon_as_the_voice_process_ends():
    (endpoint,) = unbound_endpoints(1)
    with VoiceClient(endpoint) as client:
        link = VoiceLink(client)
        with zmq.Context() as context, open_socket(context, zmq.ROUTER, endpoint, bind=True):
            assert client.connected(60)
            assert link.take('{"topic": "hear", "id": "1"}') == link.news() == []
        deadline = time.monotonic() + 60
        while not (news := link.news()):
            assert time.monotonic() < deadline
    assert [(each["id"], each["code"]) for each in news] == [("1", "no_voice")]
