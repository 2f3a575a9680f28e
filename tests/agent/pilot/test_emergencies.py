import pytest

from bridge.errors import PilotseatError

JET = {"callsign": "FIN62", "type": "A320", "altitude_ft": 17400, "vertical_rate_fpm": 0, "squawk": "4417"}


def declare(on, kind, **more):
    return on.control({"emergency": {"callsign": "FIN62", "kind": kind, **more}})


def flown(outcome):
    return [(command.action, command.value) for call in outcome.calls for command in call.reply.commands]


@pytest.mark.parametrize(
    ("kind", "altitude_ft", "cleared", "level"),
    [
        ("engine_failure", 17400, "climb to FL250", 18000),
        ("engine_failure", 600, "climb to FL250", 3000),
        ("engine_failure", 17400, "descend to 8000 feet", None),
        ("depressurisation", 17400, "climb to FL250", 10000),
        ("depressurisation", 7600, "climb to FL250", 8000),
        ("depressurisation", 17400, "descend to 6000 feet", 6000),
    ],
)
def test_an_emergency_ends_a_climb_and_keeps_a_descent(radio, kind, altitude_ft, cleared, level):
    on = radio(JET | {"altitude_ft": altitude_ft})
    on.say("FIN62", cleared)
    outcome = declare(on, kind)
    assert outcome.calls[0].type == "distress"
    assert dict(flown(outcome)).get("level") == level
    assert outcome.status["cleared"]["FIN62"]["level"]["value"] == (level or 8000)
    assert on.say("FIN62", "climb to FL300").kind == "unable"


def test_the_answers_of_a_story_agree_and_the_instructor_can_end_it(radio):
    on = radio(JET)
    declare(on, "engine_failure")
    engine = on.say("FIN62", "which engine").text.split(",")[0].lower()
    assert engine in on.say("FIN62", "say nature of emergency").text
    assert "fire service" in on.say("FIN62", "do you need assistance").text
    ended = on.control({"end_emergency": "FIN62"})
    assert (ended.notes[0]["event"], flown(ended)) == ("emergency_ended", [("squawk", "4417")])
    assert on.say("FIN62", "are operations normal").text.startswith("Affirm")
    assert on.say("FIN62", "climb to FL300").kind == "readback"
    with pytest.raises(PilotseatError, match="has no emergency"):
        on.control({"end_emergency": "FIN62"})


def test_a_fuel_emergency_has_little_fuel_and_cannot_hold(radio):
    on = radio(JET | {"endurance_min": 240})
    declare(on, "low_fuel")
    on.wait(300)
    assert on.say("FIN62", "how long can you hold").text.startswith("We cannot hold, endurance 23 minutes")


def test_no_routine_check_in_follows_a_mayday(radio):
    on = radio(JET, check_in=True)
    declare(on, "low_fuel")
    assert on.calls_in(60) == []


def test_a_radio_failure_silences_everything_until_it_ends(radio):
    on = radio(JET, check_in=True)
    failed = declare(on, "radio_failure", lasts_s=100)
    assert ([call.reply.text for call in failed.calls], flown(failed)) == ([""], [("squawk", "7600")])
    assert [call.reply.text for call in declare(on, "medical").calls] == []
    with pytest.raises(PilotseatError, match="cannot transmit"):
        on.control({"say": {"callsign": "FIN62", "text": "hello"}})
    assert (on.say("FIN62", "heading 100").kind, on.last.calls, on.wait(99).calls) == ("silence", [], [])
    assert flown(on.wait(1)) == [("squawk", "4417")]
    assert on.say("FIN62", "heading 100").kind == "readback"


def test_with_only_the_transmitter_failed_it_flies_without_a_word(radio):
    on = radio(JET)
    declare(on, "transmitter_failure")
    reply = on.say("FIN62", "turn left heading 040")
    assert (reply.kind, reply.callsign, reply.commands) == ("silence", None, [])
    assert (flown(on.last), on.last.calls[0].reply.text) == ([("heading", 40)], "")


def test_a_resolution_advisory_goes_away_from_the_traffic_and_returns(radio):
    here = {"lat": 50, "lon": 0, "altitude_ft": 24000}
    on = radio(JET | here, here | {"callsign": "DLH9CK", "lon": 0.05, "altitude_ft": 24300})
    on.say("FIN62", "maintain FL240")
    assert flown(declare(on, "tcas")) == [("level", 23300), ("vertical_rate", 1500)]
    assert on.say("FIN62", "climb to FL260").text.startswith("Unable climb to FL260, TCAS RA")
    over = on.wait(30)
    assert (over.calls[0].reply.text.split(",")[0], flown(over)) == ("Clear of conflict", [("level", 24000)])


def test_an_emergency_that_ends_by_itself_leaves_the_others(radio):
    on = radio(JET)
    declare(on, "engine_failure")
    declare(on, "medical")
    assert flown(declare(on, "radio_failure", lasts_s=100)) == [("squawk", "7700")]
    declare(on, "tcas")
    assert [note["kind"] for note in on.wait(30).notes] == ["tcas"]
    assert on.say("FIN62", "heading 100").kind == "silence"
    assert [call.reply.text for call in on.wait(70).calls] == ["Our radio is working again, Finnair 62"]
    assert "engine out" in on.say("FIN62", "climb to FL300").text
    assert flown(on.control({"end_emergency": "FIN62"})) == [("squawk", "4417")]


def test_fuel_never_comes_back(radio):
    on, left = radio(JET), []
    on.control({"request": {"callsign": "FIN62", "kind": "fuel"}})
    for kind in ("medical", "low_fuel", None):
        on.wait(720)
        declare(on, kind) if kind else on.control({"end_emergency": "FIN62"})
        left.append(on.say("FIN62", "say endurance").text.split()[1])
    assert left == ["38", "26", "14"]


@pytest.mark.parametrize(
    ("kind", "state", "clearance"),
    [
        ("engine_failure", {"on_ground": True}, "cleared for take-off"),
        ("engine_failure", {}, "climb via SID"),
        ("depressurisation", {}, "maintain FL170"),
        ("tcas", {}, "descend via STAR"),
    ],
)
def test_a_crew_in_trouble_refuses_what_its_trouble_rules_out(radio, kind, state, clearance):
    on = radio(JET | state)
    declare(on, kind)
    assert on.say("FIN62", clearance).kind == "unable"


def test_an_engine_failure_stops_a_climb_that_a_later_descent_waits_behind(radio):
    on = radio(JET)
    on.say("FIN62", "climb to FL250")
    on.say("FIN62", "after TULPO descend to FL120")
    assert dict(flown(declare(on, "engine_failure")))["level"] == 18000


def test_an_ident_shows_that_it_hears_and_soon_goes(radio):
    on = radio(JET)
    declare(on, "transmitter_failure")
    on.say("FIN62", "squawk ident")
    assert "ident" in on.last.status["cleared"]["FIN62"]
    assert "ident" not in on.wait(20).status["cleared"]["FIN62"]


def test_the_instructor_is_told_once_of_a_scripted_emergency_with_no_aircraft(radio):
    on = radio(JET, emergencies=[{"callsign": "FIN26", "kind": "medical"}])
    (note,) = [note for _ in range(5) for note in on.wait(10).notes]
    assert "FIN26 is not in the traffic" in note["message"]


def test_a_crew_that_is_short_of_fuel_refuses_to_hold(radio):
    on = radio({"callsign": "FIN62", "altitude_ft": 14000})
    on.control({"emergency": {"callsign": "FIN62", "kind": "low_fuel"}})
    reply = on.say("FIN62", "hold at present position")
    assert (reply.kind, reply.commands) == ("unable", [])
