import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import PilotseatError
from bridge.voice.settings import MAX_SECONDS, RATE
from bridge.voice.sound import from_file, from_pcm, read_sound


def tone(rate, seconds=1.0):
    return np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate) / 2


def saved(samples, rate, kind="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("rate", "kind", "subtype", "channels"),
    [
        (8000, "WAV", "ULAW", [1]),
        (44100, "WAV", "PCM_24", [1, -1]),
        (48000, "WAV", "FLOAT", [0, 1]),
        (22050, "FLAC", None, [1, 1]),
        (48000, "OGG", "OPUS", [1]),
        (44100, "MP3", None, [1, 1]),
    ],
)
def test_a_sound_is_the_same_however_it_was_saved(rate, kind, subtype, channels):
    sound = from_file(saved(np.outer(tone(rate), channels), rate, kind, subtype))
    assert len(sound) == pytest.approx(RATE, rel=0.05)
    assert sound.std() == pytest.approx(0.354, rel=0.05)
    assert np.abs(np.fft.rfft(sound, RATE)).argmax() == 440


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda: from_file(saved(tone(8000, 10 * MAX_SECONDS), 8000)), "at most 30 seconds"),
        (lambda: from_pcm(bytes(2 * RATE * MAX_SECONDS + 2), RATE), "at most 30 seconds"),
        (lambda: from_file(b"turn left"), "not a WAV"),
        (lambda: from_file(saved([np.nan] * 99, RATE, subtype="FLOAT")), "not numbers"),
        (lambda: from_pcm(b"abc", RATE), "odd number"),
        (lambda: from_pcm(b"ab", 1), "samples a second"),
    ],
)
def test_a_bad_sound_is_refused_with_its_cause(read, cause):
    with pytest.raises(PilotseatError, match=cause):
        read()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PilotseatError, match=r"absent\.wav: there is no such file"):
        read_sound(tmp_path / "absent.wav")


@given(st.integers(0, 60), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_is_read_or_refused(at, damage):
    whole = saved(tone(8000, 0.05), 8000)
    try:
        sound = from_file(whole[:at] + damage + whole[at + len(damage) :])
    except PilotseatError:
        return
    assert len(sound) <= MAX_SECONDS * RATE
    assert np.isfinite(sound).all()
