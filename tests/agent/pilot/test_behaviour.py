import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.phraseology.phrases import read
from bridge.errors import PilotseatError

BAW = {"callsign": "BAW12A", "altitude_ft": 24000, "frequency": "124.35", "type": "A320"}
TWIN = BAW | {"callsign": "BAW21A"}


def test_by_default_pilots_are_silent_prompt_and_right(radio):
    on = radio(BAW)
    assert on.flown("BAW12A", "maintain FL240, will report reaching")[0] == ("level", 24000)
    assert (on.last.delay_s, on.last.notes, on.calls_in(100)) == (0, [], [])


def test_an_aircraft_checks_in_on_appearing_and_after_a_handoff(radio):
    on = radio(BAW, check_in=True)
    (call,) = on.calls_in(30)
    assert (call.reply.text, call.frequency) == ("Good day, maintaining FL240, Speedbird 12A", "124.35")
    on.say("BAW12A", "contact tower 118.1", on="124.35")
    assert [call.frequency for call in on.calls_in(30)] == ["118.1"]


def test_a_correction_after_another_aircraft_has_called_needs_a_callsign(radio):
    on = radio(BAW, TWIN)
    on.say("BAW12A", "heading 100")
    on.control({"request": {"callsign": "BAW21A", "kind": "climb"}})
    assert on.say(None, "negative, heading 110").kind == "silence"


def test_reports_come_once_and_when_they_are_true(radio):
    on = radio(BAW | {"lat": 50.1, "lon": -0.3, "track_deg": 120}, reports=True)
    on.control({"chart": {"runways": {"09": {"lat": 50, "lon": 0, "course_deg": 90}}}})
    on.say("BAW12A", "descend to FL120, will report reaching, will report established")
    assert on.calls_in(30) == []
    assert on.wait(1, "BAW12A", altitude_ft=12020).calls[0].reply.text == "Reaching FL120, Speedbird 12A"
    assert on.wait(20, "BAW12A", lat=50, track_deg=90).calls[0].reply.text == "Established, Speedbird 12A"
    assert on.calls_in(30) == []


def test_a_request_is_flown_only_once_approved(radio):
    on = radio(BAW, requests_per_hour=60, language="zh")
    call = next(call for _ in range(600) for call in on.wait(1).calls)
    assert call.reply.text.startswith("申请")
    assert call.reply.commands == []
    assert on.flown(None, "是的")[0][0] == "level"


def test_a_scripted_depressurisation_descends_once(radio):
    on = radio(BAW, emergencies=[{"callsign": "BAW12A", "kind": "depressurisation", "time_s": 10}])
    (call,) = on.calls_in(30)
    assert call.reply.text.startswith("MAYDAY")
    assert [(c.action, c.value) for c in call.reply.commands] == [
        ("level", 10000),
        ("expedite", None),
        ("squawk", "7700"),
    ]


@pytest.mark.parametrize(("kind", "answer"), [("engine_failure", "unable"), ("radio_failure", "silence")])
def test_an_emergency_changes_what_the_aircraft_does(radio, kind, answer):
    on = radio(BAW)
    assert on.control({"emergency": {"callsign": "BAW12A", "kind": kind}}).notes[0]["kind"] == kind
    assert on.say("BAW12A", "climb to FL300").kind == answer


def test_a_wrong_digit_is_flown_marked_for_the_instructor_alone_and_timed(radio):
    on = radio(BAW, error_rate=1, errors=["wrong_digit"])
    reply = on.say("BAW12A", "descend to FL120")
    (flown,), (note,) = reply.commands, on.notes("error_injected")
    assert flown.value == flown.feet != 12000
    assert f"FL{flown.feet // 100}" in reply.text
    assert (note["cleared"][0]["value"], note["flown"][0]["value"]) == (12000, flown.value)
    assert on.last.status["cleared"]["BAW12A"]["level"]["value"] == 12000
    on.wait(7)
    assert on.flown(None, "negative, descend to FL120") == [("level", 12000)]
    assert [(n["error_id"], n["after_s"]) for n in on.notes("error_corrected")] == [(note["error_id"], 7)]


def test_an_error_replaced_by_a_later_clearance_was_not_caught(radio):
    on = radio(BAW)
    on.control({"next_error": "wrong_digit"})
    on.say("BAW12A", "descend to FL120")
    assert on.flown("BAW12A", "descend to FL080") == [("level", 8000)]
    assert [note["event"] for note in on.last.notes] == ["error_missed"]


@pytest.mark.parametrize(("then", "errs"), [("heading 100", False), ("descend to FL120", True)])
def test_an_ordered_error_waits_only_for_the_item_that_was_asked_for_again(then, errs, radio):
    on = radio(BAW)
    assert on.say("BAW12A", "", doubts=("heading",)).kind == "say_again"
    on.control({"next_error": "wrong_digit"})
    on.say("BAW12A", then)
    assert bool(on.notes("error_injected")) == errs


def test_a_missing_item_is_not_flown_until_it_is_said_again(radio):
    on = radio(BAW, error_rate=1, errors=["missing_item"])
    assert len(on.flown("BAW12A", "descend to FL120, heading 100")) == 1
    assert len(on.flown("BAW12A", "descend to FL120, heading 100")) == 2
    assert on.notes("error_corrected")


def test_the_similar_callsign_takes_the_clearance_until_it_is_stopped(radio):
    on = radio(BAW, TWIN, error_rate=1, errors=["similar_callsign"])
    assert on.say("BAW12A", "descend to FL120").callsign == "BAW21A"
    assert on.flown("BAW21A", "negative") == [("level", 24000)]
    assert on.notes("error_corrected")


def test_errors_come_at_the_set_rate_and_replay_with_the_seed(radio):
    def run(seed):
        on, heard = radio(BAW, error_rate=0.2, seed=seed, human_delay=True), []
        for n in range(300):
            on.say("BAW12A", f"heading {n + 1:03d}")
            heard.append((on.last.reply.text, on.last.delay_s, bool(on.notes("error_injected"))))
        return heard

    assert run(1) == run(1) != run(2)
    assert 35 < sum(wrong for *_, wrong in run(1)) < 80
    assert all(0.5 <= delay_s <= 1 for _, delay_s, _ in run(1))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"settings": {"error_rate": 2}}, "error_rate"),
        ({"settings": {"check_in": True}, "paws": True}, "paws"),
        ({"simulator": {"pace": 0}}, "pace"),
        (
            {"settings": {"check_in": True}, "emergency": {"callsign": "X", "kind": "medical"}},
            "X is not in the traffic",
        ),
    ],
)
def test_a_bad_control_is_named_and_changes_nothing(radio, fields, cause):
    on = radio(BAW)
    before = on.pilot.snapshot()
    with pytest.raises(PilotseatError, match=cause):
        on.control(fields)
    assert on.pilot.snapshot() == before


PHRASES = [
    "descend to FL120",
    "climb to FL450",
    "descend to FL300",
    "turn left heading 020",
    "turn right 30 degrees",
    "speed 250 knots",
    "Mach 0.78",
    "direct DOGAR",
    "offset 5 miles left",
    "squawk 4321",
    "QNH 1013",
    "contact tower 118.1",
    "cleared ILS runway 09",
    "taxi via A",
    "cleared for take-off",
    "negative",
    "affirm",
    "disregard",
    "I say again",
    "standing by",
    "say level",
    "say speed",
    "say heading",
    "say position",
    "say squawk",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["zh", "en"]),
    st.lists(st.tuples(st.sampled_from(["BAW12A", None]), st.lists(st.sampled_from(PHRASES), min_size=1, max_size=3))),
)
def test_in_any_dialogue_a_readback_says_what_it_flies(radio, language, dialogue):
    on = radio(BAW, TWIN, error_rate=0.3)
    for callsign, phrases in dialogue:
        reply = on.say(callsign, ", ".join(phrases), language=language)
        assert not re.search(r"\d", reply.spoken)
        assert reply.kind == "silence" or reply.text.endswith(reply.callsign[3:])
        if reply.kind == "readback":
            said = [(c.action, c.value) for c in read(re.sub("[,，][^,，]*$", "", reply.text))]
            assert all((c.action, c.value) in said for c in reply.commands), reply


def test_a_routine_call_to_the_aircraft_that_took_a_clearance_is_no_catch(radio):
    on = radio(BAW, TWIN)
    on.control({"next_error": "similar_callsign"})
    on.say("BAW12A", "descend to FL120")
    assert "BAW21A" in (message := on.notes("error_injected")[0]["message"])
    assert "BAW12A" in message
    on.say("BAW21A", "climb to FL300")
    assert (on.notes("error_corrected"), len(on.notes("error_missed"))) == ([], 1)


def test_restating_it_to_the_right_aircraft_is_a_catch_and_the_other_goes_back(radio):
    on = radio(BAW, TWIN)
    on.control({"next_error": "similar_callsign"})
    on.say("BAW12A", "descend to FL120")
    assert on.flown("BAW12A", "descend to FL120") == [("level", 12000)]
    (call,) = on.last.calls
    assert (call.reply.callsign, [each.value for each in call.reply.commands]) == ("BAW21A", [24000])
    assert on.notes("error_corrected")


def test_an_open_error_blocks_no_other_and_leaves_with_its_aircraft(radio):
    on = radio(BAW, error_rate=1, errors=["wrong_digit"])
    for text in ("descend to FL120", "heading 100"):
        on.say("BAW12A", text)
        assert on.notes("error_injected")
    on.traffic.clear()
    on.wait(1)
    assert [note["event"] for note in on.wait(100).notes] == ["error_missed"] * 2


def test_an_ordered_error_is_shown_leaves_the_rate_alone_and_can_be_cancelled(radio):
    on = radio(BAW, error_rate=1, errors=["wrong_digit"])
    on.control({"next_error": "similar_callsign"})
    on.say("BAW12A", "descend to FL120")
    assert on.notes("error_injected")[0]["error"] == "wrong_digit"
    assert on.control({"status": True}).notes[0]["next_error"] == "similar_callsign"
    assert on.control({"cancel_error": True}).notes[0]["next_error"] is None


def test_an_error_that_the_crew_itself_overtakes_is_missed(radio):
    on = radio(BAW)
    on.control({"next_error": "wrong_digit"})
    on.say("BAW12A", "descend to FL200")
    notes = on.control({"emergency": {"callsign": "BAW12A", "kind": "depressurisation"}}).notes
    assert [note["event"] for note in notes] == ["emergency", "error_missed"]


def test_a_clearance_that_another_took_leaves_the_scope_when_that_one_is_stopped(radio):
    on = radio(BAW, TWIN)
    on.control({"next_error": "similar_callsign"})
    on.say("BAW12A", "descend to FL120, heading 100")
    on.say("BAW21A", "heading 200")
    assert on.last.notes == []
    on.say("BAW21A", "that was not for you")
    assert on.notes("error_corrected")
    assert on.last.status["cleared"]["BAW12A"] == {"frequency": "124.35"}
