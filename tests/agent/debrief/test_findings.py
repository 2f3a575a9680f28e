import pytest

from agent.debrief import Options
from agent.debrief.corroboration import borne_out
from agent.phraseology.phrases import read
from agent.phraseology.words import Words
from agent.readback.heard import Addressee, Heard
from bridge.aviation.levels import METRIC_FEET, is_eastbound
from bridge.traffic import Aircraft


def test_a_landing_and_two_take_offs_on_one_runway(run):
    waiting = [run.on_ground(callsign, aside_nm=0.06) for callsign in ("RYR8", "EZY4")]
    run.show(0, 5, run.on_final("BAW12", 5), *waiting)
    run.say("Speedbird 12, runway 27, cleared to land")
    run.say("Ryanair 8, runway 27, cleared for take-off")
    run.say("Easy 4, runway 27, cleared for take-off")
    assert run.faults() == [
        ("runway_conflict", "cleared_to_land", "RYR8", "BAW12"),
        ("runway_conflict", "cleared_to_land", "EZY4", "BAW12"),
        ("runway_conflict", "cleared_for_takeoff", "EZY4", "RYR8"),
    ]
    assert not run.debrief().review.result.passed


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [
        ({"lat": 50.02, "lon": 0, "course_deg": 270}, 0),  # parallel
        ({"lat": 49.99, "lon": -0.02, "course_deg": 360}, 1),  # crossing
        ({"lat": 50, "lon": -0.042, "course_deg": 90}, 1),  # the other end
    ],
)
def test_runways_conflict_where_they_share_ground(run, other, conflicts):
    run.chart(runways={"27": {"lat": 50, "lon": 0, "course_deg": 270}, "09": other})
    run.show(0, 5, run.on_final("BAW12", 5), run.on_ground("RYR8", aside_nm=0.06))
    run.say("Speedbird 12, runway 27, cleared to land")
    run.say("Ryanair 8, runway 09, cleared for take-off")
    assert len(run.faults()) == conflicts


def test_a_runway_used_in_turn_is_no_conflict(run):
    run.show(0, 5, run.on_final("BAW12", 6), run.on_ground("RYR8"))
    run.say("Ryanair 8, runway 27, cleared for take-off")
    run.show(10, 15, run.on_final("BAW12", 4), run.on_ground("RYR8", 0.5, knots=100))
    run.say("Speedbird 12, runway 27, cleared to land")
    run.show(20, 25, run.on_ground("BAW12", 0.6, knots=60), run.on_ground("EZY4", aside_nm=0.06))
    run.say("Easy 4, line up and wait runway 27")
    assert run.faults() == []


@pytest.mark.parametrize(("leader", "miles", "found"), [("B744", 4, 1), ("B744", 5, 0), ("A320", 4, 0), ("A388", 6, 1)])
def test_wake_spacing_on_final(run, leader, miles, found):
    run.client.control(settings={"separation_nm": 3})
    run.show(0, 10, run.on_final("BAW12", 3, type=leader), run.on_final("DLH4", 3 + miles))
    assert run.faults() == [("wake_spacing", "final", "DLH4", "BAW12")] * found


@pytest.mark.parametrize(("apart_s", "found"), [(60, 1), (120, 0)])
def test_wake_spacing_between_departures(run, apart_s, found):
    for start_s, callsign, name, kind in (
        (0, "BAW12", "Speedbird 12", "B744"),
        (apart_s, "DLH4", "Lufthansa 4", "A320"),
    ):
        run.show(start_s, start_s, run.on_ground(callsign, type=kind))
        run.say(f"{name}, runway 27, cleared for take-off")
        run.show(start_s + 5, start_s + 5, run.on_ground(callsign, 0.5, knots=120, type=kind))
        run.show(start_s + 10, start_s + 10, run.on_final(callsign, -1.5, type=kind))
    assert run.faults() == [("wake_spacing", "departure", "DLH4", "BAW12")] * found


def test_a_descent_to_300_metres_far_from_the_airport_is_told_in_metres(run):
    run.chart(language="zh")
    run.show(0, 40, run.flying("CES5424", altitude_ft=3900))
    run.say("东方5424，下到300")
    run.show(45, 50, run.flying("CES5424", altitude_ft=1000))
    assert run.faults() == [("below_minimum", "flown", "CES5424")]
    page = run.debrief(language="en").html()
    assert "Flew at 300 m" in page and " km" in page
    assert " NM" not in page and " ft" not in page


def test_higher_ground_ahead_is_found_and_a_climb_out_is_not(run):
    run.chart(minimum_altitudes=[{"altitude_ft": 5000, "outline": [[50.2, 0], [50.2, 0.4], [50.4, 0.4], [50.4, 0]]}])
    for first_s, lon in ((0, 0.5), (10, 0.3)):
        climbing = run.flying("DLH4", altitude_ft=1200, lat=49.7, vertical_rate_fpm=2000)
        run.show(first_s, first_s + 5, run.flying("BAW12", altitude_ft=4000, lon=lon), climbing)
    (found,) = run.debrief().review.findings
    assert (found.at_s, found.facts) == (10, {"level_ft": 4000, "minimum_ft": 5000})


def test_the_tables_of_cruising_levels():
    east = [metres for metres, feet in METRIC_FEET.items() if metres > 7800 and is_eastbound(feet, metric=True)]
    assert east == [8100, 8900, 9500, 10100, 10700, 11300, 11900, 12500, 13700, 14900]
    assert [level for level in range(370, 500, 5) if is_eastbound(100 * level, metric=False)] == [
        370,
        390,
        410,
        450,
        490,
    ]


def test_a_mayday_left_waiting_and_what_was_asked_at_last(run):
    run.show(0, 10, run.flying("BAW12"))
    run.client.control(emergency={"callsign": "BAW12", "kind": "low_fuel"})
    run.show(15, 310, run.flying("BAW12"))
    run.say("Speedbird 12, say level")
    assert run.faults() == [("slow_to_emergency", "", "BAW12")]
    debrief = run.debrief()
    (handling,) = debrief.review.emergencies
    assert (handling.answered_after_s, [each.value for each in handling.asked]) == (300, ["level"])
    assert "Low fuel: answered after 5 min." in debrief.html() and "say persons on board" in debrief.html()


def test_go_arounds_have_their_causes_and_only_a_forced_one_counts(run):
    run.show(0, 5, run.on_final("BAW12", 1), run.on_final("DLH4", 9))
    run.client.control(cockpit=[{"callsign": "BAW12", "event": "went_around", "reason": "too_high"}])
    run.say("Lufthansa 4, go around")
    found = [(each.kind, each.form, each.excuse) for each in run.debrief().review.findings]
    assert found == [("go_around", "too_high", None), ("go_around", "", "instructed")]


def test_delay_and_extra_miles_are_against_the_filed_route(run):
    for step in range(41):  # 3 NM north for each 4 west, and back again
        dog_leg = run.flying("BAW12", lat=50.3 + min(step, 40 - step) * 0.3 / 60, lon=0.5 - step * 0.4 / 38.3)
        straight = run.flying("DLH4", altitude_ft=30000, lon=0.5 - step / 100)
        run.client.traffic(6 * step, [one | {"route": ["WEST"]} for one in (dog_leg, straight)])
    costs = [(round(each.extra_nm), round(each.delay_s)) for each in run.debrief().review.costs]
    assert costs == [(4, 48), (0, 0)]


def test_what_is_not_the_trainees_fault(run):
    run.show(0, 5, run.flying("BAW12"), run.flying("DLH4", altitude_ft=30000))
    run.client.control(emergency={"callsign": "BAW12", "kind": "radio_failure"})
    run.say("Speedbird 12, turn left heading 080")
    run.client.control(next_error="wrong_digit")
    run.say("Lufthansa 4, descend flight level 260")
    assert run.say("Negative").kind == "say_again"
    run.say("Lufthansa 4, descend flight level 260")
    run.show(10, 200, run.flying("BAW12"), run.flying("DLH4", altitude_ft=30000))
    review = run.debrief().review
    assert review.findings == [] and not any(each.misheard for each in review.exchanges)
    assert review.result.total == 100


def test_a_radio_failure_is_no_unanswered_call(run):
    run.show(0, 5, run.flying("BAW12"))
    run.client.control(emergency={"callsign": "BAW12", "kind": "radio_failure"})
    page = run.debrief().html()
    assert "it made no call" in page and ">never" not in page


def test_an_error_caught_and_a_call_answered_after_the_span_are_not_missed(run):
    run.show(0, 100, run.flying("BAW12"))
    run.client.control(next_error="wrong_digit")
    run.say("Speedbird 12, descend flight level 120")
    run.client.control(say={"callsign": "BAW12", "text": "request lower"})
    run.show(105, 110, run.flying("BAW12"))
    run.say("Speedbird 12, negative, descend flight level 120")
    run.show(115, 300, run.flying("BAW12"))
    review = run.debrief(span_s=(0, 102)).review
    assert (review.findings, review.exchanges[0].caught_after_s) == ([], 10)


@pytest.mark.parametrize(("answer", "faults"), [("Speedbird 12, heading 040", []), (None, ["unanswered_query"])])
def test_a_pilot_who_asks_again_is_owed_an_answer(run, answer, faults):
    run.show(0, 10, run.flying("BAW12"))
    assert run.say("Speedbird 12, turn left heading 400").kind == "say_again"
    if answer:
        run.say(answer)
    run.show(15, 200, run.flying("BAW12"))
    assert [fault[0] for fault in run.faults()] == faults


@pytest.mark.parametrize(
    ("kind", "said", "answered"),
    [
        ("direct", ["descend flight level 120"], False),
        ("direct", ["descend flight level 120", "negative, descend flight level 110"], False),
        ("direct", ["turn left heading 400", "affirm"], False),
        ("direct", ["descend flight level 120", "proceed direct WEST"], True),
        ("direct", ["turn left heading 240"], True),
        ("direct", ["approved"], True),
        ("direct", ["negative"], True),
        ("climb", ["turn left heading 240"], False),
        ("climb", ["maintain flight level 200"], True),
        ("deviation", ["squawk 4521"], False),
        ("deviation", ["deviation approved"], True),
    ],
)
def test_a_request_is_answered_only_on_its_own_subject(run, kind, said, answered):
    run.show(0, 5, flight := run.flying("BAW12", route=["WEST"]))
    run.client.control(request={"callsign": "BAW12", "kind": kind}, wait=True)
    for words in said:
        run.say(f"Speedbird 12, {words}")
    run.show(10, 80, flight)
    assert (("unanswered_request", "", "BAW12") not in run.faults()) == answered


@pytest.mark.parametrize("other", ["affirm", "descend flight level 120"])
def test_a_say_again_is_not_answered_by_something_else(run, other):
    run.show(0, 10, run.flying("BAW12"))
    assert run.say("Speedbird 12, turn left heading 400").kind == "say_again"
    run.say(f"Speedbird 12, {other}")
    run.show(15, 80, run.flying("BAW12"))
    assert run.faults() == [("unanswered_query", "", "BAW12")]


@pytest.mark.parametrize(("again_s", "slow"), [(45, False), (60, True)])
def test_a_mayday_is_answered_when_the_crew_understands(run, again_s, slow):
    run.show(0, 0, run.flying("BAW12"))
    run.client.control(emergency={"callsign": "BAW12", "kind": "low_fuel"})
    run.show(5, 20, run.flying("BAW12"))
    assert run.say("Speedbird 12, turn left heading 400").kind == "say_again"
    run.say("Speedbird 12, affirm")
    run.show(25, again_s, run.flying("BAW12"))
    run.say("Speedbird 12, turn left heading 040")
    assert run.faults() == [("slow_to_emergency", "", "BAW12")] * slow
    assert run.debrief().review.emergencies[0].answered_after_s == again_s


def test_a_low_clearance_is_told_as_it_stood_at_its_time(run):
    run.show(0, 40, run.flying("BAW12", altitude_ft=4000))
    run.say("Speedbird 12, descend to altitude 1200 feet")
    run.say("Speedbird 12, affirm")
    run.show(45, 100, run.flying("BAW12", altitude_ft=4000))
    run.show(105, 120, run.flying("BAW12", altitude_ft=1000))
    (found,) = (each for each in run.debrief().moments() if each["kind"] == "below_minimum")
    assert found["at"] == 45
    assert found["text"] == "Cleared down to 1200 ft, where the minimum is 1500 ft. It was down to 1000 ft at 0:01:45."


def test_what_the_instructor_says_is_shown_as_such_and_not_counted(run, tmp_path):
    run.show(0, 40, flight := run.flying("BAW12", altitude_ft=4000))
    run.say("Speedbird 12, squawk 4521")
    for words in (
        "please climb to flight level 600",
        "descend to altitude 1200 feet",
        "affirm",
        "turn left heading 400",
    ):
        run.say_as_instructor(f"Speedbird 12, {words}")
    run.show(45, 120, flight)
    debrief = run.debrief()
    review = debrief.review
    assert {"bad_clearance", "below_minimum", "unanswered_query"} == {each.kind for each in review.findings}
    assert (review.faults, len(review.instructions), review.result.total) == ([], 1, 100)
    page, table = debrief.write(tmp_path / "out.html")
    assert page.read_text("utf-8").count('"tag">Instructor<') == 4
    speakers = [line.rpartition(",")[2] for line in table.read_text("utf-8-sig").splitlines()]
    assert speakers == ["speaker", "trainee", *["instructor"] * 4]


def test_a_notice_is_in_the_language_of_the_debrief(run):
    run.chart(language="zh")
    run.show(0, 5, run.flying("CES5424"))
    run.client.control(notice="CES5424 has landed", notice_zh="CES5424 已落地", wait=True)
    run.client.control(notice="BlueSky: no such command", wait=True)
    run.client.control(settings={"emergencies": [{"callsign": "CCA1", "kind": "low_fuel"}]}, wait=True)
    run.show(10, 15, run.flying("CES5424"))
    page = run.debrief().html()
    assert "预设的低油量暂缓：CCA1 不在当前航迹中" in page
    assert "CES5424 已落地" in page and "has landed" not in page and "no such command" in page


def test_each_of_two_trainees_answers_for_one_frequency(run):
    pair = [run.flying(callsign, frequency="130.1", lat=51) for callsign in ("BAW12", "DLH4")]
    run.show(0, 40, pair[0], pair[1] | {"lon": 3}, run.flying("EZY4"))
    run.say("Easy 4, turn left heading 080")
    run.say("Easy 4, turn left heading 070")
    run.say("Speedbird 12, please turn left heading 080", "130.1")
    run.show(45, 50, *pair)
    assert [each.excuse for each in run.debrief().review.findings] == ["other_controller"]
    assert [kind for kind, *_ in run.faults(options=Options(frequency="130.10"))] == [
        "non_standard",
        "loss_of_separation",
    ]


@pytest.mark.parametrize(
    ("text", "understood", "confirmed"),
    [
        ("Speedbird 12, go down to one two zero", "descend to FL120", True),
        ("Speedbird 12, descend to three thousand five hundred feet", "descend to 3500 feet", True),
        ("东方5424，那个，下到拐五", "下到7500", True),
        ("Speedbird 12, wind 260 at 8, land runway 27", "runway 27, cleared to land", True),
        ("Speedbird 12, please go faster", "going around", False),
        ("Speedbird 12, please descend flight level 210", "descend to FL120", False),
        ("Speedbird 12, please turn right heading 080", "turn left heading 080", False),
        ("Speedbird 12, please make it 250", "heading 250", False),
        ("Speedbird 12, please turn left heading 080, squawk 4521", "turn left heading 080", False),
    ],
)
def test_a_reading_counts_only_where_the_words_bear_it_out(text, understood, confirmed):
    name = "Speedbird 12" if text.isascii() else "东方5424"
    addressee = Addressee(Aircraft(callsign="BAW12"), Words.plain(name))
    heard = Heard("en" if text.isascii() else "zh", (addressee,), commands=tuple(read(understood)))
    assert heard.commands and borne_out(text, heard) == confirmed


def test_the_map_of_the_tracks_leaves_out_hidden_fixes(run):
    run.chart(fixes={"NEARO": [50.3, 0.5], "_TURN1": [50.3, 0.5]})
    run.show(0, 10, run.flying("SAS41"))
    page = run.debrief().html()
    assert ("NEARO" in page, "_TURN1" in page) == (True, False)
