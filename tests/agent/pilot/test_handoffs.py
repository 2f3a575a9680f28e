import pytest

from agent.phraseology.words import Words
from agent.readback.heard import Addressee, Heard
from bridge.aviation.commands import Command
from bridge.traffic import Aircraft

JET = {"callsign": "FIN62", "type": "A359", "altitude_ft": 6000, "frequency": "124.35"}
STATIONS = [
    {"name": "Vantaa Radar", "role": "approach", "frequency": "124.35"},
    {"name": "Vantaa Tower", "role": "tower", "frequency": "118.6"},
]


def charted(radio, **settings):
    on = radio(JET, **settings)
    on.control({"chart": {"stations": STATIONS}})
    return on


@pytest.mark.parametrize("moved", [{}, {"frequency": "118.6"}])
def test_remain_this_frequency_keeps_the_aircraft(radio, moved):
    on = radio(JET)
    on.say("FIN62", "contact tower 118.6", on="124.35")
    on.wait(3, "FIN62", **moved)
    assert on.flown("FIN62", "remain this frequency", on="124.35") == [("remain", None), ("contact", "124.35")]
    assert on.last.reply.text == "Remain this frequency, 124.35, Finnair 62"
    on.wait(60)
    assert on.say("FIN62", "heading 100", on="124.35").kind == "readback"


def test_restating_the_frequency_at_once_corrects_it(radio):
    on = charted(radio)
    on.say("FIN62", "contact tower 118.1", on="124.35")
    assert on.flown("FIN62", "contact tower 118.6", on="124.35") == [("contact", "118.6")]
    assert on.calls_in(60) == []


def test_an_aircraft_sent_where_nobody_answers_comes_back(radio):
    on = charted(radio, check_in=True)
    on.say("FIN62", "contact tower 118.1", on="124.35")
    (call,) = on.calls_in(90)
    assert (call.frequency, call.reply.text) == ("124.35", "No contact on 118.1, back with you, Finnair 62 heavy")
    assert on.say("FIN62", "heading 100", on="124.35").kind == "readback"


def test_somebody_calling_it_there_keeps_it_there(radio):
    on = charted(radio)
    on.say("FIN62", "contact tower 118.1", on="124.35")
    on.say("FIN62", "heading 100", on="118.1")
    assert on.calls_in(90) == []


@pytest.mark.parametrize(
    ("text", "kind", "flown"),
    [
        ("contact tower", "readback", [("contact", "118.6")]),
        ("联系塔台", "readback", [("contact", "118.6")]),
        ("contact ground", "say_again", []),
        ("contact ground, then squawk 4521", "query", []),
    ],
)
def test_a_station_without_a_frequency_has_the_charts_or_is_asked_about(radio, text, kind, flown):
    on = charted(radio)
    assert (on.flown("FIN62", text), on.last.reply.kind) == (flown, kind)


def test_a_check_in_gives_the_assigned_heading(radio):
    on = charted(radio, check_in=True)
    on.say("FIN62", "heading 060, contact tower 118.6", on="124.35")
    (call,) = on.calls_in(60)
    assert (call.type, call.frequency) == ("check_in", "118.6")
    assert call.reply.text == "Good day, maintaining 6000 feet, assigned heading 060, Finnair 62 heavy"


def test_the_second_aircraft_of_a_transmission_answers_in_a_call(radio):
    on = radio(JET, JET | {"callsign": "DLH9CK"})
    name = on.say("DLH9CK", "roger").text.split(", ")[1]
    second = Addressee(Aircraft(**on.traffic["DLH9CK"]), Words(name, name))
    more = Heard("en", (second,), commands=(Command(action="heading", value=200),))
    assert on.flown("FIN62", "heading 100", others=(more,)) == [("heading", 100)]
    (call,) = on.last.calls
    assert (call.type, call.reply.text) == ("readback", "Heading 200, Lufthansa 9CK")
    assert set(on.last.status["cleared"]) == {"FIN62", "DLH9CK"}


def test_a_hand_off_with_a_condition_is_followed_on_the_scope_and_may_find_nobody(radio):
    on = charted(radio)
    on.say("FIN62", "passing 4000 feet contact tower 118.1", on="124.35")
    assert on.calls_in(60) == []
    assert on.wait(1, "FIN62", frequency="118.1").status["cleared"]["FIN62"]["frequency"] == "118.1"
    assert [call.reply.text[:19] for call in on.calls_in(60)] == ["No contact on 118.1"]


def test_the_scope_follows_an_aircraft_that_the_simulator_retunes(radio):
    on = radio(JET)
    on.say("FIN62", "contact tower 118.6")
    on.wait(1, "FIN62", frequency="118.6")
    assert on.wait(1, "FIN62", frequency="121.9").status["cleared"]["FIN62"] == {"frequency": "121.9"}


def test_it_can_be_kept_after_a_transmission_that_it_did_not_answer(radio):
    on = radio({"callsign": "FIN62", "frequency": "124.35"})
    on.say("FIN62", "contact 127.1", "124.35")
    assert on.say("FIN62", "descend to FL100", "124.35").kind == "silence"
    assert on.flown("FIN62", "remain this frequency", "124.35") == [("remain", None), ("contact", "124.35")]
