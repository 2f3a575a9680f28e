import pytest

from bridge.errors import PilotseatError

JET = {"callsign": "FIN62", "altitude_ft": 24000, "groundspeed_kt": 400, "fixes": ["TULPO"]}


def requesting(radio, kind, aircraft=JET):
    on = radio(aircraft)
    (on.call,) = on.control({"request": {"callsign": "FIN62", "kind": kind}}).calls
    return on


@pytest.mark.parametrize("callsign", ["FIN62", None])
@pytest.mark.parametrize("answer", ["approved", "descent approved", "affirm", "同意"])
@pytest.mark.parametrize("between", [None, "standing by"])
def test_an_approval_flies_the_request_once(radio, callsign, answer, between):
    on = requesting(radio, "descend")
    if between:
        on.say(callsign, between)
    assert on.flown(callsign, answer) == [("level", 22000)]
    assert on.flown("FIN62", answer) == []


@pytest.mark.parametrize("closing", ["unable", "negative", "descend to FL200"])
def test_a_request_that_is_refused_or_overtaken_is_closed(radio, closing):
    on = requesting(radio, "climb")
    on.say("FIN62", closing)
    assert on.flown("FIN62", "affirm") == on.flown("FIN62", "approved") == []


def test_after_other_talk_only_approved_flies_it(radio):
    on = requesting(radio, "climb")
    on.say("FIN62", "heading 100")
    assert on.flown("FIN62", "affirm") == []
    assert on.flown("FIN62", "approved") == [("level", 26000)]


def test_an_approval_of_something_else_flies_nothing(radio):
    on = requesting(radio, "climb")
    assert on.flown("FIN62", "descent approved") == []
    assert "no such request, request climb to FL260" in on.last.reply.text


@pytest.mark.parametrize(
    ("kind", "answer", "action"),
    [
        ("deviation", "deviation approved", "deviation"),
        ("delay", "approved", "hold_here"),
        ("fuel", "approved", "direct"),
    ],
)
def test_weather_delay_and_fuel(radio, kind, answer, action):
    on = requesting(radio, kind)
    assert (on.call.type, on.call.reply.commands) == ("request", [])
    (flown,) = on.say("FIN62", answer).commands
    assert flown.action == action
    assert kind != "deviation" or f"{flown.value} miles {flown.direction}" in on.call.reply.text


def test_a_parked_aircraft_requests_no_direct(radio):
    with pytest.raises(PilotseatError, match="cannot request direct"):
        requesting(radio, "direct", JET | {"on_ground": True})


def test_the_last_caller_answers_station_calling(radio):
    on = requesting(radio, "direct")
    assert on.say(None, "say again your callsign").text == "Request direct TULPO, Finnair 62"


@pytest.mark.parametrize("text", ["request heading 200 due weather", "芬兰62，申请航向200"])
def test_a_request_that_the_instructor_dictates_can_be_approved(radio, text):
    on = radio(JET)
    assert on.control({"say": {"callsign": "FIN62", "text": text}}).calls[0].reply.commands == []
    assert on.flown("FIN62", "approved") == [("heading", 200)]


def test_a_dictated_go_around_is_flown_and_has_a_reason(radio):
    on = radio(JET)
    (call,) = on.control({"say": {"callsign": "FIN62", "text": "going around"}}).calls
    assert [command.action for command in call.reply.commands] == ["go_around"]
    assert on.say("FIN62", "say reason, say intentions").text.count("approach") + ("shear" in on.last.reply.text) == 2


def test_a_crew_that_asked_for_time_is_ready_when_it_has_passed(radio):
    on = radio({"callsign": "FIN62", "on_ground": True})
    on.control({"request": {"callsign": "FIN62", "kind": "delay"}})
    minutes = int(on.say("FIN62", "how long do you need").text.split()[1])
    assert on.say("FIN62", "are you ready").text.startswith("Negative")
    on.wait(60 * minutes)
    assert on.say("FIN62", "are you ready").text.startswith("Affirm")


@pytest.mark.parametrize(
    ("answer", "flown"),
    [
        ("speed 250, approved", [("speed", None)]),
        ("approved, speed 250", [("level", None), ("speed", None)]),
        ("in 2 minutes, approved", [("level", "minutes")]),
    ],
)
def test_an_approval_grants_only_what_it_is_about_and_when(radio, answer, flown):
    on = radio({"callsign": "FIN62", "altitude_ft": 14000})
    on.control({"request": {"callsign": "FIN62", "kind": "climb"}})
    assert [(each.action, each.when and each.when.event) for each in on.say("FIN62", answer).commands] == flown
