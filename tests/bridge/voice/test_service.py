import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from agent.launch.children import start_child
from agent.launch.spawn import in_thread
from agent.launch.voice import Watch
from agent.voice.examiner import Examiner
from bridge.errors import PilotseatError
from bridge.messages import RefusedError, Response
from bridge.recording.audio import audio_file, audio_folder, delete_audio
from bridge.voice.client import VoiceClient
from bridge.voice.models import usable_voices
from bridge.voice.service import Equipment, serve
from bridge.voice.settings import RATE
from bridge.voice.sound import from_pcm, to_pcm, to_wav
from bridge.voice.steering import units_of
from bridge.voice.synthesiser import Synthesiser
from bridge.wire.sockets import unbound_endpoints

TURN = "Lufthansa four zero seven, turn left heading two seven zero"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, listener):
    with in_thread(tmp_path_factory.mktemp("voice") / "a.db", listener=listener) as running:
        yield running


@contextmanager
def serving(equipment, connect):
    (endpoint,), stop = unbound_endpoints(1), threading.Event()
    with ThreadPoolExecutor(1) as pool, VoiceClient(endpoint) as client:
        served = pool.submit(serve, equipment, endpoint, connect, stop, lambda: None)
        try:
            yield client
        finally:
            stop.set()
            served.result()


@pytest.fixture(scope="module")
def client(daemon, transcriber, voice):
    with serving(Equipment(transcriber, Synthesiser([voice]), Examiner(transcriber)), daemon.client) as connected:
        yield connected


def test_speech_is_flown_and_answered_aloud_and_not_kept(client, daemon, say, transcriber):
    with daemon.client(topics=["status"]) as simulator:
        simulator.traffic(0, [])
        assert simulator.receive(60).whole  # which the voice process asks for as it attaches
        simulator.traffic(1, [{"callsign": "DLH407"}])
        simulator.control(notice="The picture has been taken in", wait=True)
        heard, reply, *sounds = client.ask("transmit", to_wav(say(TURN)))
        while not isinstance(flown := simulator.receive(60), Response):
            assert flown
        assert flown.commands[0].value == 270
    assert units_of(heard.fields["instruction"]["text"]) == units_of(TURN)
    assert reply.fields["text"] == "Turn left heading 270, Lufthansa 407"
    assert [bool(each.sound) for each in sounds] == [True, True, False]  # a clause at a time
    sound = from_pcm(b"".join(each.sound for each in sounds), RATE)
    power, hertz = np.abs(np.fft.rfft(sound)) ** 2, np.fft.rfftfreq(len(sound), 1 / RATE)
    assert power[(hertz < 150) | (hertz > 4000)].sum() < power.sum() / 200
    assert "left heading two seven zero" in transcriber.transcribe(sound, None, None, None).text
    assert not audio_folder(daemon.record).exists()


def test_silence_is_not_transmitted(client):
    (heard,) = client.ask("transmit", bytes(RATE), rate=RATE)
    assert heard.fields["instruction"] is None


def test_the_instructor_sets_the_pace(client, daemon):
    def length(**fields):
        return sum(len(each.sound) for each in client.ask("speak", spoken="Standing by", callsign="KLM95", **fields))

    usual, fast, deadline = length(), length(pace=1.5), time.monotonic() + 60
    assert fast < 0.9 * usual
    with daemon.client() as instructor:
        instructor.control(settings={"speech_pace": 1.5}, wait=True)
    while length() != fast:
        assert time.monotonic() < deadline


def test_each_aircraft_keeps_a_voice_of_its_own(voice):
    first, second = ([Synthesiser([voice]).person(f"KLM{n}", "en") for n in range(20)] for _ in range(2))
    assert first == second
    assert len(set(first)) == 3


@pytest.mark.parametrize(
    ("topic", "sound", "fields", "code"),
    [
        ("hear", b"words", {}, "bad_sound"),
        ("hear", bytes(62 * RATE), {"rate": RATE}, "bad_sound"),
        ("hear", b"", {"language": "fr"}, "bad_field"),
        ("speak", b"", {"spoken": "收到"}, "no_voice"),
        ("speak", b"", {"spoken": "roger " * 2000}, "bad_field"),
        ("check", b"", {"number": 30, "rate": RATE}, "bad_field"),
        ("sing", b"", {}, "unknown_topic"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_and_the_next_is_served(client, topic, sound, fields, code):
    with pytest.raises(RefusedError) as refused:
        list(client.ask(topic, sound, **fields))
    assert refused.value.code == code
    assert next(client.ask("about")).fields["speaks"] == ["en"]


def test_the_check_tells_the_prompt_from_other_words(client, say):
    checks = (next(client.ask("check", to_pcm(say(TURN)), rate=RATE, number=number)) for number in (0, 1))
    assert [each.fields["verdict"] for each in checks] == ["right", "wrong"]


def test_what_is_missing_is_one_clear_line(tmp_path):
    with pytest.raises(PilotseatError, match="neither a file nor a Piper name"):
        usable_voices([str(tmp_path / "absent.onnx")], print)
    with VoiceClient(*unbound_endpoints(1)) as lonely, pytest.raises(RefusedError, match="start `pilotseat voice`"):
        lonely.send("about", id="1")


def test_a_process_that_cannot_start_is_told_of_once_and_not_started_again(tmp_path):
    told = []
    with start_child("voice", ["voice", f"--voice={tmp_path / 'absent.onnx'}"]) as child:
        child.process.wait(60)
        watch = Watch(child, told.append)
        watch.mend()
        watch.mend()
    (line,) = told
    assert line.startswith("No voice: ") and "absent.onnx" in line


def test_deleting_a_recordings_sounds_leaves_other_files(tmp_path):
    kept = audio_file(tmp_path / "a.db", "0f8fad5b-d9cb-469f-a165-70867728950e")
    kept.parent.mkdir()
    for file in (kept, kept.with_name("mine.wav")):
        file.touch()
    delete_audio(tmp_path / "a.db")
    assert [file.name for file in kept.parent.iterdir()] == ["mine.wav"]
