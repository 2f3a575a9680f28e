import pytest

JET = {"callsign": "FIN62", "altitude_ft": 6000}
DIRECT = {"action": "direct", "value": "TULPO"}


def report(on, event, *commands, **fields):
    outcome = on.control({"cockpit": [{"callsign": "FIN62", "event": event, "commands": list(commands), **fields}]})
    return [call.reply.text for call in outcome.calls], set(outcome.status["cleared"]["FIN62"]) - {"frequency"}


def test_an_initial_clearance_is_known_even_before_the_first_picture(radio):
    on = radio()
    assert report(on, "cleared", {"action": "level", "value": 4000, "unit": "ft", "feet": 4000}) == ([], {"level"})
    on.wait(1, "FIN62", altitude_ft=6000, vertical_rate_fpm=-1000)
    assert "descending to 4000 feet" in on.say("FIN62", "say level").text


def test_a_refusal_is_said_and_the_earlier_clearance_is_shown_again(radio):
    on = radio(JET)
    on.say("FIN62", "heading 100")
    on.say("FIN62", "direct TULPO")
    said = ["Unable direct TULPO, we cannot find that point, Finnair 62"]
    assert report(on, "refused", DIRECT, reason="unknown_fix") == (said, {"heading"})


@pytest.mark.parametrize(("event", "left"), [("complete", {"speed"}), ("taken_over", set())])
def test_what_is_no_longer_flown_leaves_the_scope(radio, event, left):
    on = radio(JET)
    on.say("FIN62", "direct TULPO, speed 220 knots")
    assert report(on, event, DIRECT, {"action": "speed", "value": 220, "unit": "kt"}) == ([], left)


def test_a_late_report_leaves_a_newer_clearance_alone(radio):
    on = radio(JET)
    on.say("FIN62", "direct TULPO")
    on.say("FIN62", "heading 100")
    assert report(on, "complete", DIRECT) == ([], {"heading"})


def test_a_go_around_is_announced_and_explained(radio):
    on = radio(JET)
    on.say("FIN62", "cleared ILS runway 09, cleared to land")
    said = ["Going around, due to being too high, Finnair 62"]
    assert report(on, "went_around", reason="too_high") == (said, {"go_around"})
    assert "too high" in on.say("FIN62", "say reason").text


@pytest.mark.parametrize(("event", "words"), [("will_not_intercept", "not intercept"), ("too_fast", "too fast")])
def test_the_crew_speaks_up(radio, event, words):
    assert words in report(radio(JET), event)[0][0]


def test_a_crew_that_is_too_fast_can_be_let_slow_down(radio):
    on = radio(JET)
    report(on, "too_fast")
    assert on.flown("FIN62", "approved") == [("resume_speed", None)]


def test_a_crossing_on_the_way_leaves_the_cleared_level_alone(radio):
    on = radio(JET)
    on.say("FIN62", "descend to 3000 feet, cross TULPO at 5000 feet or above")
    assert "3000 feet" in on.say("FIN62", "say cleared level").text


def test_a_report_that_crosses_a_newer_clearance_does_not_undo_it(radio):
    on = radio(JET)
    on.pilot.numbered(1, on.say("FIN62", "after TULPO heading 100, speed 220 knots"))
    on.pilot.numbered(2, on.say("FIN62", "direct TULPO"))
    met = {"action": "heading", "value": 100}
    assert report(on, "cleared", met, channels=["lateral", "speed"], seq=1) == ([], {"direct"})
    assert report(on, "complete", DIRECT, seq=1) == ([], {"direct"})
    assert report(on, "complete", DIRECT, seq=2) == ([], set())


def test_a_refused_hand_off_keeps_the_aircraft(radio):
    on = radio(JET | {"frequency": "124.35"})
    (sent,) = on.say("FIN62", "when advised contact tower 118.1").commands
    report(on, "refused", sent.model_dump(), reason="unknown_condition")
    assert on.say("FIN62", "heading 100", on="118.1").kind == "silence"
