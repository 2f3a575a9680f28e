"""The guess at a readback that goes through the network with its instruction."""

from unittest.mock import patch

import numpy as np
import pytest

from agent.readback.guess import Guesser
from agent.readback.heard import Transmission
from agent.readback.runtime import OnnxRuntime
from agent.readback.source import source_of
from agent.readback.vocabulary import START


def source(listener, text):
    return source_of(listener.prepare(Transmission(text)), listener.folder.vocabulary)


@pytest.mark.parametrize(
    "text",
    [
        "Finnair 62, climb to 5000 feet, contact London control 127.1",
        "Swiss seven alpha direct DOGAR speed two one zero knots",
        "海南7181，上到3600保持，联系北京119.7",
        "南方3102，跑道36左，可以起飞",
    ],
)
def test_standard_phrases_take_one_pass(listener, text):
    session = listener.runtime._session
    with patch.object(session, "run", wraps=session.run) as run:
        (heard,) = listener.hear([Transmission(text)])
    assert (run.call_count, heard.doubts) == (1, ())
    assert heard.commands


@pytest.mark.parametrize("text", ["", "Finnair 62", "Finnair 62, squawk 4216 and have a good trip", "东方5424，先别下"])
def test_other_words_are_not_guessed_at(listener, text):
    assert Guesser(listener.folder.vocabulary)(source(listener, text).ids) == []


@pytest.mark.parametrize("kept, added", [(0, 0), (1, 2), (3, 0), (3, 4), (99, 0), (99, 3)])
def test_a_wrong_guess_changes_nothing(listener, kept, added):
    text = "Finnair 62, turn left heading 270"
    (decoded,) = listener.decode([listener.prepare(Transmission(text))])
    runtime, readback = OnnxRuntime(listener.folder), [START, *decoded.draft]
    runtime._guess = lambda _: readback[:kept] + [9] * added
    following = runtime.write(runtime.read([source(listener, text)]), [readback])
    np.testing.assert_allclose(np.exp(following[0]), np.exp(decoded.generated.following), atol=0.02)


@pytest.mark.parametrize("times", [14, 15, 19, 25])
def test_a_guess_too_long_for_one_pass_is_left_out(listener, times):
    (heard,) = listener.hear([Transmission("Finnair 62" + ", squawk 4216" * times)])
    assert [each.aircraft.callsign for each in heard.addressees] == ["FIN62"]
