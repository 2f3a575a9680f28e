"""The choice among hearings, on a script of them. The real model's doubts cannot be had to order."""

from types import SimpleNamespace

import pytest

from agent.request import parse_request, reply_to
from agent.voice.transcriber import Transcriber
from bridge.traffic import Aircraft
from bridge.voice.recogniser import Recognised

TRAFFIC = [Aircraft(callsign="FIN624", fixes=["KELOM", "BARSU"])]
CALLED = "Finnair six two four"
GARBLED = "turn left heading one eight zero descend flight level one blue"


def hearing(text, rival=None, faint=False, confidence=0.8):
    rivals = [f"{CALLED} {rival}"] if rival else []
    return Recognised(f"{CALLED} {text}", confidence, rivals, rivals * faint)


DISPUTED = hearing("squawk four six one two", "squawk four six one three")


@pytest.mark.parametrize(
    ("hearings", "kind", "flown", "left"),
    [
        ([hearing("direct Kelom"), hearing("direct Barsu")], "readback", ["KELOM"], 1),
        ([hearing("direct column"), hearing("direct Kelom"), hearing("direct Barsu")], "readback", ["KELOM"], 1),
        ([hearing("direct column"), hearing("direct Kelom", confidence=0.4)], "query", [], 0),
        ([hearing(GARBLED), hearing(GARBLED.replace("blue", "two zero"))], "readback", [180, 12000], 0),
        ([hearing(GARBLED), hearing("turn left heading one eight zero")], "say_again", [180], 0),
        (
            [hearing(GARBLED), hearing(GARBLED.replace("blue", "two zero").replace("eight", "six"))],
            "say_again",
            [180],
            0,
        ),
        ([DISPUTED, hearing("squawk four six one two"), hearing("squawk four six one two")], "readback", ["4612"], 0),
        ([DISPUTED, hearing("squawk four six one two"), hearing("squawk four six one three")], "say_again", [], 0),
        ([hearing("squawk four six one blue", "squawk four six one two")], "readback", ["4612"], 0),
        ([hearing("squawk four six one", "squawk four six one two", faint=True)], "say_again", [], 0),
    ],
)
def test_a_later_reading_is_taken_only_if_it_mends_the_first_and_changes_nothing_else(
    hearings, kind, flown, left, listener
):
    script = iter(hearings)
    chosen = Transcriber(SimpleNamespace(hearings=lambda *_: script), listener).transcribe(None, TRAFFIC, None, "en")
    reply = reply_to(parse_request({**chosen.instruction(), "traffic": TRAFFIC}), listener)
    assert (reply.kind, [command.value for command in reply.commands], len([*script])) == (kind, flown, left)


@pytest.mark.parametrize(
    "text", [f"{CALLED} direct golem", "Finner six two five direct Kelom", f"{CALLED} heading one one three zero"]
)
def test_what_a_steered_recogniser_did_not_match_is_not_matched_loosely(text, listener):
    def flown(source):
        return bool(reply_to(parse_request({"text": text, "traffic": TRAFFIC, "source": source}), listener).commands)

    assert (flown("recognised"), flown("steered")) == (True, False)
