import pytest

from agent.launch.spawn import in_thread
from agent.request import parse_request, reply_to

TRAFFIC = [{"callsign": "KLM95"}, {"callsign": "KLM99"}]
SAID = "KLM nine five turn left heading two five zero descend flight level eight zero"


@pytest.mark.parametrize(
    ("recognition", "kind", "flown"),
    [
        (
            {"alternatives": [SAID.replace("descend", "descend to")], "confidence": 0.8},
            "readback",
            ["heading", "level"],
        ),
        ({"alternatives": [SAID.replace("two five", "two nine")]}, "say_again", ["level"]),
        ({"alternatives": [SAID.replace("left", "right")]}, "say_again", ["level"]),
        ({"alternatives": [f"{SAID} squawk four six two one"]}, "say_again", ["heading", "level"]),
        ({"alternatives": [SAID.replace("nine five", "nine nine")]}, "say_again", []),
        ({"confidence": 0.1}, "say_again", []),
    ],
)
def test_the_pilot_asks_again_for_what_may_have_been_otherwise(recognition, kind, flown, listener):
    reply = reply_to(parse_request({"text": SAID, "traffic": TRAFFIC, **recognition}), listener)
    assert (reply.callsign, reply.kind, [command.action for command in reply.commands]) == ("KLM95", kind, flown)


def test_a_doubtful_digit_is_asked_for_over_the_wire_and_then_given(tmp_path, listener):
    with in_thread(tmp_path / "a.db", listener=listener) as daemon, daemon.client() as client:
        client.traffic(0, TRAFFIC)
        client.say(SAID, alternatives=[SAID.replace("two five", "two nine")])
        assert "say again the heading" in client.receive(60).text
        assert [command.value for command in client.ask("KLM nine five heading two five zero").commands] == [250]
