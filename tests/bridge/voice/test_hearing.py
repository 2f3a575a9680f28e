import json
import subprocess
import sys
from functools import partial
from itertools import islice

import numpy as np
import pytest

from agent.request import parse_request, reply_to
from agent.voice.examiner import prompted, prompts
from agent.voice.hints import hints_of
from agent.voice.phrasebooks import phrasebooks
from agent.voice.requests import load_transcriber, reply_to_sound
from agent.voice.verdicts import values_of
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft
from bridge.voice.search import log_chances, loops
from bridge.voice.sound import to_wav
from bridge.voice.spelling import recased, respelled
from bridge.voice.steering import Hints, Steering, units_of
from tools.speech.other_sounds import noises

TRAFFIC = [{"callsign": "DLH407", "fixes": ["BAVIK", "TONIL"]}, {"callsign": "BAW12A"}]
TURN = "Lufthansa four zero seven, turn left heading two seven zero"


@pytest.fixture
def answer(transcriber):
    request = parse_request({"text": "", "traffic": TRAFFIC})
    return partial(reply_to_sound, request=request, transcriber=transcriber)


def test_a_request_may_name_a_sound_file(say, small_models, tmp_path):
    (tmp_path / "turn.wav").write_bytes(to_wav(say(TURN)))
    (tmp_path / "quiet.wav").write_bytes(to_wav(np.zeros(9000)))
    requests = [{"audio": f"{name}.wav", "traffic": TRAFFIC} for name in ("turn", "quiet", "absent")]
    requests.append({"audio": "absent.wav", "text": "Finnair 62 fly heading 100"})
    command = [sys.executable, "-c", "from agent.cli import main; main()", "readback", "--jsonl", "--recogniser"]
    given = "\n".join(map(json.dumps, requests))
    done = subprocess.run(
        [*command, small_models["recogniser"]], input=given, text=True, capture_output=True, cwd=tmp_path
    )
    turn, quiet, absent, typed = map(json.loads, done.stdout.splitlines())
    assert units_of(turn["heard"]) == units_of(TURN)
    assert (turn["callsign"], turn["commands"]) == (
        "DLH407",
        [{"action": "heading", "value": 270, "direction": "left"}],
    )
    assert (quiet["kind"], quiet["heard"]) == ("silence", "")
    assert absent == {"error": "line 3: absent.wav: there is no such file"}
    assert typed["commands"] == [{"action": "heading", "value": 100}]


@pytest.mark.parametrize(("lead", "languages"), [(1, ["zh", "en"]), (-1, ["en", "zh"]), (-5, ["en"])])
def test_speech_that_may_be_in_either_language_is_heard_in_both(lead, languages, transcriber, say, monkeypatch):
    zh, en = map(transcriber.recogniser._whisper.special, ("zh", "en"))

    def leaning(logits):
        chances = log_chances(logits)
        chances[zh] = chances[en] + lead
        return chances

    monkeypatch.setattr("bridge.voice.recogniser.log_chances", leaning)
    asked = []
    heard = list(transcriber.recogniser.hearings(say(TURN), lambda language: asked.append(language) or Hints()))
    assert asked == languages
    assert any(units_of(each.text)[-4:] == units_of(TURN)[-4:] for each in heard)


def test_a_made_up_fix_is_spelled_as_the_traffic_has_it_even_in_a_whisper(answer, say):
    reply = answer(say("Lufthansa four zero seven, proceed direct Bavik") / 100)
    assert "bavik" in units_of(reply.heard)
    assert values_of(reply) == [("direct", "BAVIK", None, None)]


def test_a_callsign_that_is_not_here_is_not_bent_into_one_that_is(answer, say):
    reply = answer(say("Lufthansa four five seven, squawk four six two one"))
    assert "four five seven" in reply.heard
    assert reply.commands == []


def test_a_sound_is_heard_again_more_slowly_to_the_same_effect(transcriber, say):
    hearings = transcriber.recogniser.hearings(say(TURN), lambda _: Hints(["Lufthansa four zero seven"]))
    assert [(units_of(each.text), each.confidence > 0.3) for each in hearings] == [(units_of(TURN), True)] * 3


def test_speech_that_is_no_louder_than_the_noise_flies_nothing(answer, say):
    speech = np.pad(say(TURN), 4000)
    noise = np.random.default_rng(1).standard_normal(len(speech), np.float32) * speech.std()
    assert (answer(speech + 1.2 * noise).commands, len(answer(speech + noise / 4).commands)) == ([], 1)


def test_english_talk_heard_as_chinese_flies_nothing(transcriber, say):
    request = prompted("", "zh")
    assert reply_to_sound(say("Good morning, everybody"), request, transcriber).commands == []


def test_noise_and_other_talk_fly_nothing(answer, say):
    assert {name: answer(sound).kind for name, sound in islice(noises(1), 7)} == dict.fromkeys(
        ["silence", "hiss", "rumble", "hum", "clicks", "coughs", "tune"], "silence"
    )
    assert answer(say("We should turn left at the lights")).kind == "silence"


@pytest.mark.parametrize(
    ("text", "looping"),
    [
        ("squawk seven seven seven seven", False),
        ("go around, I say again, go around", False),
        ("heading two " + "zero " * 7, True),
        ("KLM six turn left heading " * 3, True),
    ],
)
def test_a_loop_is_told_from_a_repetition(text, looping):
    assert loops(units_of(text)) == looping


@pytest.mark.parametrize(
    ("text", "stuck"),
    [("Kelom, Finnair, Finnair, Finnair, Barsu", True), ("Finnair Finnair six six six, stop stop stop", False)],
)
def test_a_name_three_times_running_is_the_prompt_copied_out(text, stuck):
    assert phrasebooks()["en"].stuck(units_of(text)) == stuck


def test_steering_prefers_phraseology_and_names_but_no_value_to_another(listener):
    steering = Steering(phrasebooks()["en"], hints_of(listener.airlines, [Aircraft(**TRAFFIC[0])], None, "en"))

    def score(text):
        return steering.score(units_of(text), False) + steering.ending(units_of(text))

    assert score("descend flight level one two zero") == score("descend flight level three five zero")
    assert score("descend flight level one two zero") > score("descend fright level one two zero")
    assert score("squawk one five zero zero") > max(
        score("squawk one five zero"), score("squawk one five zero zero zero")
    )
    assert score("heading two seven zero") > score("heading to seven zero") + 3
    assert score("say persons on board and endurance") == 0 > score("say persons on board in endurance")
    assert score("Lufthansa four zero seven") > score("Lufthansa four zero eleven")
    assert score("Lufthansa four zero seven") >= score("Lufthansa four zero seven " * 2)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("冬方五四两四，左赚航象两怪动", "东方五四两四，左转航向两拐洞"),
        ("东方五四两四，夏到八千四宝持", "东方五四两四，下到八千四保持"),
        ("修正海鸭要动要三", "修正海压幺洞幺三"),
        ("你要不要喝水", "你要不要喝水"),
    ],
)
def test_chinese_is_matched_by_pinyin(heard, meant):
    assert respelled(heard, phrasebooks()["zh"], Hints(["东方五四两四"])) == meant


def test_english_is_written_as_the_traffic_and_the_phraseology_write_it():
    heard = recased(
        "klm five, Mike Whisky, Climb, Qnh niner, niner, bavik", phrasebooks()["en"], Hints(["KLM"], ["Bavik"])
    )
    assert heard == "KLM five mike whisky, climb, QNH niner, niner, Bavik"


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("QNH nine are nine or eight", "QNH niner niner eight"),
        ("five nine of yankee", "five niner yankee"),
        ("mach decimal seven nine or greater", "mach decimal seven nine or greater"),
    ],
)
def test_niner_is_one_word_inside_a_number(heard, written):
    assert recased(heard, phrasebooks()["en"], Hints()) == written


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_prompt_of_the_check_is_understood_as_text(language, listener):
    replies = {text: reply_to(prompted(text, language), listener) for text in prompts(language)}
    assert len(replies) == 30
    assert [text for text, reply in replies.items() if reply.kind != "readback" or not values_of(reply)] == []


def test_a_folder_with_no_model_is_one_clear_line(tmp_path, listener):
    with pytest.raises(PilotseatError, match=r"^\S+ is not a Whisper model.*it has no config\.json.*safetensors$"):
        load_transcriber(str(tmp_path), "cpu", listener)
