import pytest

JET = {"callsign": "FIN62", "type": "A320", "altitude_ft": 24000, "heading_deg": 75}


def after(radio, *steps, **settings):
    on = radio(JET, **settings)
    for step in steps:
        on.wait(step) if isinstance(step, int) else on.say("FIN62", step)
    return on


@pytest.mark.parametrize(
    ("steps", "withdrawal", "flown"),
    [
        (["heading 090", "descend to FL180, heading 020"], "disregard the heading", [("heading", 90)]),
        (["descend to FL180", "say heading", "heading 020"], "disregard the level", [("level", 24000)]),
        (["heading 090", "heading 110", "negative, heading 120"], "disregard", [("heading", 90)]),
        (["descend to FL180", 600, "negative, descend to FL160"], "disregard", [("level", 18000)]),
        (["descend to FL180, 1000 feet per minute", "2000 feet per minute"], "disregard", [("vertical_rate", 1000)]),
        (["descend to FL180"], "do not descend", [("level", 24000)]),
        (["descend to FL180", "descend to FL120"], "do not descend", [("level_off", None)]),
        (["descend to FL180", 500], "do not descend", [("level_off", None)]),
        (["descend to FL180"], "do not climb", []),
        (["heading 090", "heading 020"], "do not turn", [("heading", 90)]),
        (["descend to FL180"], "do not descend, maintain FL240", [("level", 24000)]),
    ],
)
def test_just_what_is_named_is_taken_back(radio, steps, withdrawal, flown):
    assert after(radio, *steps).flown("FIN62", withdrawal) == flown


@pytest.mark.parametrize("since", ["say heading", 200])
def test_what_is_not_undone_is_said_to_stand(radio, since):
    reply = after(radio, "descend to FL180", since).say("FIN62", "disregard")
    assert (reply.text, reply.commands) == ("Our clearance stands, descend to FL180, Finnair 62", [])


def test_a_stop_is_never_undone_by_a_word(radio):
    on = radio({"callsign": "FIN62", "on_ground": True})
    on.say("FIN62", "cleared for take-off")
    on.say("FIN62", "hold position")
    assert on.say("FIN62", "disregard").text == "Our clearance stands, holding position, Finnair 62"


def test_what_has_nothing_to_fly_leaves_the_scope(radio):
    on = after(radio, "heading 090", "QNH 1011", "disregard")
    assert set(on.last.status["cleared"]["FIN62"]) == {"heading", "frequency"}


def test_a_misheard_value_is_never_gone_back_to(radio):
    on = after(radio, "heading 090")
    on.control({"next_error": "wrong_digit"})
    on.say("FIN62", "heading 150")
    on.say("FIN62", "heading 300")
    assert on.flown("FIN62", "disregard") == [("heading", 150)]


def test_a_clearance_that_was_waiting_comes_back_with_what_was_flown_meanwhile(radio):
    on = after(radio, "heading 090", "after TULPO heading 180", "heading 270")
    assert on.say("FIN62", "disregard").text == "Disregarding, heading 090, after TULPO heading 180, Finnair 62"


def test_saying_it_twice_takes_back_once(radio):
    reply = after(radio, "descend to FL180").say("FIN62", "disregard, that was not for you")
    assert reply.text == "Disregarding, maintain FL240, Finnair 62"


def test_the_rest_of_a_clearance_can_be_taken_back_after_a_part(radio):
    on = after(radio, "descend to FL180, speed 250", "disregard the speed")
    assert on.flown("FIN62", "disregard") == [("level", 24000)]


def test_do_not_turn_brings_back_no_turn_that_was_waiting(radio):
    on = after(radio, "heading 090", "passing FL200, turn left heading 040", "heading 120")
    assert on.flown("FIN62", "do not turn") == [("heading", 90)]


def test_an_item_that_was_left_out_on_purpose_is_disregarded_with_the_rest(radio):
    on = after(radio)
    on.control({"next_error": "missing_item"})
    on.say("FIN62", "descend to FL180, heading 040")
    on.say("FIN62", "disregard")
    assert len(on.notes("error_corrected")) == 1
    assert 40 not in [each.get("value") for each in on.last.status["cleared"]["FIN62"].values() if each]


@pytest.mark.parametrize("withdrawal", ["disregard", "do not descend"])
@pytest.mark.parametrize(
    ("instead", "kind", "levels_ft"),
    [
        ("descend to FL160", "readback", [16000]),
        ("descend to FL260", "query", [24000]),
        ("climb to FL600", "unable", [24000]),
        ("after TULPO descend to FL160", "readback", [24000, 16000]),
    ],
)
def test_what_is_withdrawn_ends_even_if_nothing_takes_its_place_at_once(radio, withdrawal, instead, kind, levels_ft):
    reply = after(radio, "descend to FL180").say("FIN62", f"{withdrawal}, {instead}")
    assert (reply.kind, [command.value for command in reply.commands]) == (kind, levels_ft)


def test_a_disregarded_value_is_never_gone_back_to(radio):
    on = after(radio, "descend to FL180", "disregard, descend to FL160")
    assert on.flown("FIN62", "disregard") == [("level", 24000)]


@pytest.mark.parametrize("between", ["request", "descend to FL260", "climb to FL600"])
def test_negative_to_a_request_a_query_or_a_refusal_corrects_no_clearance(radio, between):
    on = after(radio, "descend to FL180")
    if between == "request":
        on.control({"request": {"callsign": "FIN62", "kind": "descend"}})
    else:
        on.say("FIN62", between)
    on.say("FIN62", "negative, descend to FL160")
    assert on.flown("FIN62", "disregard") == [("level", 18000)]
