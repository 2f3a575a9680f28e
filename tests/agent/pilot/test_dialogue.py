import json
import re

import pytest

from agent.pilot import Pilot
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft

CES = {"callsign": "CES5424", "altitude_ft": 27600, "track_deg": 90, "groundspeed_kt": 440}
BAW = {"callsign": "BAW12A", "altitude_ft": 24000, "frequency": "124.350"}


def test_a_readback_ends_with_the_callsign_in_both_forms(radio):
    reply = radio(CES).say("CES5424", "下到7500保持，联系北京120.35")
    assert (reply.kind, reply.text) == ("readback", "下到7500保持，联系北京120.35，东方5424")
    assert reply.spoken == "下到拐五保持，联系北京幺两洞点三五，东方五四两四"
    assert [command.action for command in reply.commands] == ["level", "contact"]


def test_an_informational_call_is_acknowledged(radio):
    reply = radio(BAW).say("BAW12A", "roger")
    assert (reply.kind, reply.text, reply.commands) == ("readback", "Roger, Speedbird 12A", [])


def test_a_doubtful_item_is_asked_for_and_the_rest_is_flown(radio):
    on = radio(BAW)
    reply = on.say("BAW12A", "descend to FL120", doubts=("heading",))
    assert (reply.kind, reply.text) == ("say_again", "Descend to FL120, say again the heading, Speedbird 12A")
    assert on.pilot.transmission("two seven zero").asked_for == "heading"
    assert on.flown(None, "heading 270") == [("heading", 270)]
    assert on.pilot.transmission("two seven zero").asked_for is None


def test_with_no_callsign_nobody_flies_unless_a_dialogue_continues(radio):
    on = radio(BAW, CES)
    assert on.say(None, "negative, heading 270").kind == "silence"
    on.say("BAW12A", "heading 260")
    assert on.flown(None, "negative, heading 270") == [("heading", 270)]
    assert on.say(None, "heading 280").kind == "silence"


@pytest.mark.parametrize("between", ["time", "stranger"])
def test_a_dialogue_lapses(radio, between):
    on = radio(BAW)
    on.say("BAW12A", "heading 260")
    on.wait(300) if between == "time" else on.say(None, "heading 100", for_others=True)
    assert on.say(None, "negative, heading 270").kind == "silence"


def test_each_frequency_has_its_own_dialogue(radio):
    on = radio(BAW, CES | {"frequency": "118.1"})
    on.say("BAW12A", "heading 260", on="124.35")
    on.say("CES5424", "航向100", on="118.1")
    assert on.say(None, "negative, heading 270", on="124.35").callsign == "BAW12A"


def test_disregard_restores_what_was_cleared_before(radio):
    on = radio(BAW)
    on.say("BAW12A", "heading 100")
    on.say("BAW12A", "descend to FL120, turn left heading 020, speed 250 knots")
    assert on.flown(None, "disregard") == [("level", 24000), ("heading", 100), ("resume_speed", None)]
    assert on.last.reply.text.startswith("Disregarding, maintain FL240, heading 100")
    assert on.flown(None, "disregard") == []


def test_say_again_repeats_the_words_but_not_the_turn(radio):
    on = radio(BAW)
    first = on.say("BAW12A", "turn left 20 degrees")
    again = on.say(None, "I say again")
    assert (again.text, again.commands) == (first.text, [])


@pytest.mark.parametrize(
    ("aircraft", "question", "said"),
    [
        (CES, "报告高度", "高度8400保持"),
        (BAW, "say level", "Maintaining FL240"),
        (CES, "say heading", "Track 090"),
        (CES | {"heading_deg": 0.2}, "say heading", "Heading 360"),
        (CES | {"airspeed_kt": 280}, "say speed", "Speed 280 knots"),
        (CES, "报告速度", "地速440"),
        (BAW, "say speed", "Speed not available"),
        ({"callsign": "CCA1501"}, "报告高度", "暂时无法提供高度"),
    ],
)
def test_questions_are_answered(radio, aircraft, question, said):
    reply = radio(aircraft).say(aircraft["callsign"], question)
    assert (reply.kind, reply.commands) == ("answer", [])
    assert reply.text.startswith(said)
    assert not re.search(r"\d", reply.spoken)


def test_the_level_answer_names_the_cleared_level(radio):
    on = radio(BAW)
    on.say("BAW12A", "descend to FL120")
    on.wait(60, "BAW12A", altitude_ft=22030, vertical_rate_fpm=-2000)
    assert on.say("BAW12A", "say level").text == "Passing FL220, descending to FL120, Speedbird 12A"
    on.say("BAW12A", "descend to 3000 feet, cleared ILS runway 27")
    on.wait(600, "BAW12A", altitude_ft=2000, vertical_rate_fpm=-700)
    assert on.say("BAW12A", "say level").text == "Passing 2000 feet, Speedbird 12A"


@pytest.mark.parametrize("traffic", [[BAW], []])
def test_after_a_handoff_it_answers_on_the_new_frequency_only(radio, traffic):
    on = radio(*traffic)
    on.say("BAW12A", "contact tower 118.1", on="124.35")
    assert on.say("BAW12A", "heading 100", on="124.35").kind == "silence"
    assert on.say("BAW12A", "heading 100", on="118.100").kind == "readback"
    assert on.say("BAW12A", "heading 110").kind == "readback"


def test_a_frequency_can_be_corrected_on_the_old_one(radio):
    on = radio(BAW)
    on.say("BAW12A", "contact tower 118.1", on="124.35")
    assert on.flown("BAW12A", "negative, contact tower 118.7", on="124.35") == [("contact", "118.7")]
    assert on.say("BAW12A", "roger", on="118.1").kind == "silence"
    assert on.say("BAW12A", "roger", on="118.7").kind == "readback"


def test_a_conditional_handoff_stays_until_the_simulator_moves_it(radio):
    on = radio(BAW)
    on.say("BAW12A", "when established contact tower 118.1", on="124.35")
    assert on.say("BAW12A", "speed 180 knots", on="124.35").kind == "readback"
    on.wait(5, "BAW12A", frequency="118.1")
    assert on.say("BAW12A", "speed 160 knots", on="124.35").kind == "silence"


def test_two_equal_callsigns_both_stay_silent_unless_one_is_elsewhere(radio):
    on = radio(CES | {"frequency": "120.35"}, {"callsign": "CSN5424", "frequency": "118.1"})
    assert on.say("CES5424 CSN5424", "上到8900").kind == "silence"
    assert on.notes("ambiguous_callsign")[0]["callsigns"] == ["CES5424", "CSN5424"]
    assert on.say("CES5424 CSN5424", "上到8900", on="118.1").callsign == "CSN5424"


@pytest.mark.parametrize(
    ("first", "second", "readback"),
    [
        ("东方5424，下降到", "7500", "7500，东方5424"),
        ("东方5424，下到9200", "是的", "保持9200，东方5424"),
        ("东方5424，左转航向090", "更正，左转航向080", "左转航向080，东方5424"),
        ("Speedbird 12A, descend flight level 120", "disregard", "Disregarding, maintain FL240, Speedbird 12A"),
    ],
)
def test_dialogues_through_the_real_listener(listener, first, second, readback):
    pilot = Pilot(airlines=listener.airlines)
    pilot.see(0, [Aircraft(**CES), Aircraft(**BAW)])
    for text in (first, second):
        reply = pilot.answer(listener.hear([pilot.transmission(text)])[0]).reply
    assert reply.kind == "readback"
    assert reply.text.endswith(readback)


def test_a_snapshot_carries_an_open_query(radio):
    on = radio(BAW, CES, error_rate=0.3, human_delay=True)
    on.say("CES5424", "联系北京120.35")
    on.say("BAW12A", "descend to FL300")
    original, on.pilot = on.pilot, Pilot()
    on.pilot.restore(json.loads(json.dumps(original.snapshot())))
    assert on.pilot.snapshot() == original.snapshot()
    assert on.flown(None, "affirm") == [("level", 30000)]
    with pytest.raises(PilotseatError, match="version 99"):
        on.pilot.restore({"version": 99})


def test_reset_keeps_the_settings_and_a_departed_flight_is_forgotten(radio):
    on = radio(BAW, CES, conflicts="off")
    on.say("BAW12A", "heading 100")
    on.say("CES5424", "航向100")
    del on.traffic["BAW12A"]
    on.wait(1)
    assert on.wait(100).status == {"cleared": {"BAW12A": {}}}
    assert on.pilot.reset().status["cleared"] == {}
    assert on.pilot.settings.conflicts == "off"
    assert on.pilot.transmission("roger").traffic is None


def test_a_contingency_replaces_no_clearance_and_no_frequency(radio):
    on = radio({"callsign": "FIN62", "altitude_ft": 4000, "frequency": "119.1"})
    on.say("FIN62", "descend to 3000 feet", on="119.1")
    reply = on.say(
        "FIN62", "in case of missed approach climb to 5000 feet, then heading 090, contact 124.2", on="119.1"
    )
    assert [command.when.event for command in reply.commands] == ["missed_approach", "previous", "missed_approach"]
    assert set(on.last.status["cleared"]["FIN62"]) == {"level", "frequency"}
    assert "descending to 3000 feet" in on.say("FIN62", "say level", on="119.1").text


@pytest.mark.parametrize(
    ("withdrawal", "restored"), [("go around", ["approach", "land"]), ("cancel landing clearance", ["land"])]
)
def test_a_withdrawn_landing_clearance_leaves_the_scope_and_disregard_brings_it_back(radio, withdrawal, restored):
    on = radio(BAW)
    on.say("BAW12A", "cleared ILS runway 27")
    on.say("BAW12A", "runway 27, cleared to land")
    on.say("BAW12A", withdrawal)
    assert "land" not in on.last.status["cleared"]["BAW12A"]
    assert on.flown("BAW12A", "disregard") == [(action, "27") for action in restored]
    assert set(on.last.status["cleared"]["BAW12A"]) == {"approach", "land", "frequency"}


def test_a_disregarded_landing_clearance_is_cancelled(radio):
    on = radio(BAW)
    on.say("BAW12A", "runway 27, cleared to land")
    assert on.flown("BAW12A", "disregard") == [("cancel_landing", None)]


def test_a_heading_that_is_said_again_keeps_its_side(radio):
    on = radio({"callsign": "FIN62"})
    on.say("FIN62", "", doubts=("heading",), side="left")
    assert [(command.value, command.direction) for command in on.say(None, "heading 200").commands] == [(200, "left")]
    assert on.say("FIN62", "heading 240").commands[0].direction is None
