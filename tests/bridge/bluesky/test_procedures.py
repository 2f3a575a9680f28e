"""Procedures, circuits and the runway, flown in the real BlueSky."""

import random
from itertools import combinations

import pytest

from agent.phraseology.phrases import read
from bridge.aviation.geometry import distance_nm, moved
from bridge.flying import events
from bridge.flying.exercise import Exercise, load_exercise
from bridge.flying.fleet import Fleet
from bridge.flying.notices import notice
from tools.bench_clearances import clearances, published
from tools.clearances import KINDS
from tools.flying import Apart, Flights

MIDLAND, TOWER = (load_exercise(name).chart for name in ("approach-en", "tower-en"))
ON_FINAL = {"position": (52, -1.06), "altitude_ft": 1800, "speed_kt": 150, "heading_deg": 270, "cleared_approach": True}


def flying(chart, fleet=Apart, **flights):
    plans = [{"callsign": callsign, "type": "A320"} | fields for callsign, fields in flights.items()]
    return Flights(Exercise(chart=chart, flights=plans), fleet=fleet)


def say(sky, **clearances):
    for callsign, text in clearances.items():
        sky.fleet.obey(callsign, read(text))


def told(sky):
    return [each.english for each in map(notice, sky.events) if each]


def test_a_clearance_of_every_kind_is_flown():
    more = {
        "airways": {"L1": ("NORBO", "KELDA", "MARLO", "TIMBA")},
        "runways": MIDLAND.runways | {"09": {"lat": 52, "lon": -1.28, "course_deg": 90, "elevation_ft": 200}},
    }
    chart = MIDLAND.model_validate(MIDLAND.model_dump() | more)
    verdicts = list(clearances(chart, 1, None, random.Random(1)))
    assert {kind for kind, *_ in verdicts} == set(KINDS)
    assert [account for _, flown, account in verdicts if not flown] == []


def test_published_restrictions_are_met():
    verdicts = list(published(MIDLAND, None, random.Random(0)))
    assert len(verdicts) > 10
    assert [account for _, met, account in verdicts if not met] == []


def test_a_crossing_with_a_level_and_a_time_meets_both():
    fix = MIDLAND.fixes["MARLO"]
    start = {"position": moved(fix, 90, 30), "altitude_ft": 13000, "speed_kt": 290, "route": "MARLO"}
    sky = flying(MIDLAND, BOTH=start)
    sky.fleet.obey("BOTH", [read("cross MARLO at FL110")[0].changed(time="06")])
    sky.fly(400)
    seconds, over = min(enumerate(sky.tracks["BOTH"]), key=lambda entry: distance_nm(entry[1].position, fix))
    assert (seconds, over.altitude_ft) == (pytest.approx(360, abs=20), pytest.approx(11000, abs=100))


def test_a_crossing_with_a_speed_and_a_time_meets_both():
    fix = MIDLAND.fixes["MARLO"]
    start = {"position": moved(fix, 90, 35), "altitude_ft": 13000, "speed_kt": 270, "route": "MARLO"}
    wanted = {"SLOWS": (250, 6), "HURRIES": (290, 7)}
    sky = flying(MIDLAND, **dict.fromkeys(wanted, start))
    say(sky, **{name: f"cross MARLO at {knots} knots at time 0{minute}" for name, (knots, minute) in wanted.items()})
    sky.fly(450)
    for name, (knots, minute) in wanted.items():
        seconds, over = min(enumerate(sky.tracks[name]), key=lambda entry: distance_nm(entry[1].position, fix))
        assert (seconds, over.airspeed_kt) == (pytest.approx(60 * minute, abs=15), pytest.approx(knots, abs=5))
    assert told(sky) == []


def test_cancelling_lifts_the_speed_of_the_fix_that_it_is_turning_at():
    fields = MIDLAND.model_dump()
    fields["fixes"] |= {"BEND": (53, 0), "FIRST": moved((53, 0), 270, 10), "LAST": moved((53, 0), 0, 40)}
    fields["stars"]["BEND1"] = {"route": [{"fix": "FIRST"}, {"fix": "BEND", "max_kt": 230}, {"fix": "LAST"}]}
    arrival = {"route": "FIRST BEND1", "altitude_ft": 13000, "speed_kt": 270}
    sky = flying(MIDLAND.model_validate(fields), **dict.fromkeys(("ALL", "NAMED", "KEPT"), arrival))
    sky.fly(1)
    while "BEND" in sky.states["ALL"].route:
        sky.fly(1)
    sky.fly(2)
    say(sky, ALL="cancel speed restrictions")
    sky.fleet.obey("NAMED", [read("cancel speed restrictions")[0].changed(fix="BEND")])
    sky.fly(120)
    assert {name: round(state.airspeed_kt) for name, state in sky.states.items()} == {
        "ALL": 270,
        "NAMED": 270,
        "KEPT": 230,
    }
    assert told(sky) == []


def test_a_procedures_levels_hold_only_while_it_is_cleared_via_them():
    arrival = {"route": "NORBO NORBO1A", "altitude_ft": 11000, "speed_kt": 270}
    sky = flying(MIDLAND, **dict.fromkeys(("SILENT", "PLAIN", "VECTOR", "WRONG", "FAST"), arrival))
    say(
        sky,
        PLAIN="descend via STAR",
        VECTOR="descend via STAR",
        WRONG="descend via the OTHER9 STAR",
        FAST="speed 300 knots",
    )
    sky.fly(20)
    say(sky, PLAIN="descend to 5000 feet", VECTOR="heading 090", FAST="descend to FL80")
    sky.fly(420)
    levels = {callsign: round(state.altitude_ft) for callsign, state in sky.states.items()}
    assert levels == {"SILENT": 11000, "PLAIN": 5000, "VECTOR": 7000, "WRONG": 11000, "FAST": 8000}
    assert max(state.airspeed_kt for state in sky.tracks["FAST"] if state.altitude_ft < 9950) < 255
    assert told(sky) == [
        'WRONG does not fly "procedure OTHER9": the chart has no such procedure for it',
        "FAST slows from its assigned speed to 250 kt, to descend below 10,000 ft",
    ]
    assert events.Completed("PLAIN", read("descend to 5000 feet")[0]) in sky.events


def test_no_speed_restriction_ends_an_assigned_speed_or_else_the_standing_ones():
    arrival = {"route": "NORBO NORBO1A", "altitude_ft": 11000, "speed_kt": 280}
    sky = flying(MIDLAND, **dict.fromkeys(("FREE", "ASSIGNED", "LAPSED", "WAITING"), arrival))
    say(sky, ASSIGNED="speed 260 knots", LAPSED="speed 260 knots until passing FL100, descend via STAR")
    say(sky, WAITING="after KELDA speed 220 knots")
    sky.fly(5)
    say(sky, **dict.fromkeys(("FREE", "ASSIGNED", "WAITING"), "descend via STAR, no speed restriction"))
    sky.fly(420)
    assert all(state.altitude_ft < 8000 for state in sky.states.values())
    speeds = {callsign: round(state.airspeed_kt) for callsign, state in sky.states.items()}
    assert speeds == {"FREE": 280, "ASSIGNED": 250, "LAPSED": 250, "WAITING": 250}


def test_another_star_is_flown_from_its_start_and_another_runway_by_its_own_part():
    fields = MIDLAND.model_dump()
    fields["runways"]["09"] = {"lat": 52, "lon": -1.28, "course_deg": 90}
    fields["stars"]["NORBO2B"] = {"route": "NORBO, KELDA", "runways": {"27": "MARLO, TIMBA", "09": "BRINK"}}
    two_ways = {"route": "NORBO NORBO2B", "altitude_ft": 11000}
    sky = flying(
        MIDLAND.model_validate(fields),
        OTHER=two_ways | {"route": "NORBO NORBO1A"},
        LATE=two_ways | {"position": "KELDA"},
        **dict.fromkeys(("GIVEN", "EXPECTS", "ALIKE"), two_ways),
    )
    say(sky, OTHER="ESTRA1A arrival", ALIKE="NORBO1A arrival", EXPECTS="expect ILS approach runway 09")
    say(sky, GIVEN="runway 09", LATE="runway 09")
    sky.fly(2)
    assert {each["callsign"]: " ".join(each["route"]) for each in sky.fleet.traffic()} == {
        "OTHER": "ESTRA MARLO",
        "ALIKE": "KELDA MARLO",
        "GIVEN": "KELDA BRINK",
        "EXPECTS": "KELDA MARLO TIMBA",
        "LATE": "MARLO TIMBA",
    }
    assert told(sky) == ['LATE does not fly "runway": it is too late']


def test_the_crew_tells_what_will_not_work():
    far = {"position": (52, -0.9), "altitude_ft": 3000, "speed_kt": 250, "heading_deg": 270}
    sky = flying(
        MIDLAND, AWAY=far | {"position": (52.1, -0.9)}, FAST=far, HIGH={"route": "TIMBA MARLO", "altitude_ft": 30000}
    )
    say(sky, AWAY="heading 300, cleared ILS runway 27", HIGH="cross MARLO at 4000 feet")
    say(sky, FAST="cleared ILS runway 27, speed 250 knots until 1 miles final")
    say(sky, AWAY="after ESTRA descend to 2000 feet")
    sky.fly(200)
    assert "AWAY is not on its way to ESTRA, so its level has to wait" in told(sky)
    kinds = {(type(event), event.callsign) for event in sky.events}
    assert {(events.WillNotIntercept, "AWAY"), (events.WillNotMeet, "HIGH"), (events.TooFastOnFinal, "FAST")} <= kinds
    assert events.WentAround("FAST", "too_fast") in sky.events


def test_what_is_given_for_after_a_touch_and_go_waits_for_it():
    sky = flying(TOWER, ONE=ON_FINAL)
    say(sky, ONE="after departure heading 360, cleared touch and go")
    sky.fly(260)
    assert min(state.altitude_ft for state in sky.tracks["ONE"]) == 200
    assert sky.states["ONE"].heading_deg % 360 == pytest.approx(0, abs=1)


def test_the_side_of_a_circuit_can_be_given_on_the_runway_on_final_or_on_the_way_in():
    inbound = {"position": (52.06, -1.1), "altitude_ft": 1700, "speed_kt": 170, "heading_deg": 200}
    sky = flying(TOWER, OUT={"runway": "27", "route": "WESKO1D"}, AGAIN=ON_FINAL, PLAIN=ON_FINAL, IN=inbound)
    say(
        sky,
        OUT="make left traffic, cleared for take-off",
        AGAIN="make left traffic, cleared touch and go",
        PLAIN="cleared touch and go",
        IN="make left traffic",
    )
    sky.fly(330)

    def downwind_side(callsign):
        downwind = [state for state in sky.tracks[callsign] if abs(state.track_deg - 90) < 10]
        return "right" if TOWER.runways["27"].final(downwind[-1].position)[1] > 0 else "left"

    assert [*map(downwind_side, ("OUT", "AGAIN", "PLAIN", "IN"))] == ["left", "left", "right", "left"]


def test_one_runway_is_used_by_one_aircraft_at_a_time():
    later = {"FIRST": ON_FINAL, "SECOND": ON_FINAL | {"at_s": 120}, "THIRD": ON_FINAL | {"at_s": 300}}
    sky = flying(TOWER, Fleet, OUT={"runway": "27", "route": "WESKO1D"}, **later)
    say(sky, FIRST="cleared to land, when vacated contact ground 121.8", OUT="behind the traffic line up runway 27")
    sky.fly(120)
    assert abs(TOWER.runways["27"].final(sky.states["OUT"].position)[1]) > 0.05
    say(sky, SECOND="cleared to land")
    sky.fly(75)
    assert [(each["frequency"], each["on_ground"]) for each in sky.fleet.traffic() if each["callsign"] == "FIRST"] == [
        ("121.8", True)
    ]
    sky.fly(75)
    say(sky, OUT="cleared for take-off")
    sky.fly(400)
    assert told(sky) == [
        "FIRST has landed",
        "SECOND goes around: the runway is occupied",
        "THIRD goes around: it has no landing clearance",
    ]
    assert (sky.states["OUT"].altitude_ft, "FIRST" in sky.states) == (pytest.approx(6000), False)


def test_flows_come_at_their_rate_and_never_in_conflict():
    flows = [
        {"route": "NORBO NORBO1A", "altitude_ft": 11000, "rate_per_hour": 120, "airlines": "BAW"},
        {
            "route": "NORBO MARLO",
            "altitude_ft": [11000, 12000],
            "rate_per_hour": 60,
            "airlines": ["G"],
            "types": "BE20",
        },
        {"route": "WESKO1D", "runway": "27", "released": True, "rate_per_hour": 20, "airlines": {"RYR/B738": 1}},
    ]
    sky, known = Flights(Exercise(chart=MIDLAND, flows=flows), fleet=Fleet), set()
    for _ in range(900):
        sky.fly(1)
        for one, other in combinations(sky.fleet.traffic(), 2):
            if not {one["callsign"], other["callsign"]} <= known:
                apart_nm = distance_nm((one["lat"], one["lon"]), (other["lat"], other["lon"]))
                assert apart_nm >= 5 or abs(one["altitude_ft"] - other["altitude_ft"]) > 900
        known |= {each["callsign"] for each in sky.fleet.traffic()}
    assert {callsign[0] for callsign in known} == {"B", "G", "R"}
    assert 4 <= sum(callsign.startswith("RYR") for callsign in known) <= 6
    assert max(track[-1].altitude_ft for name, track in sky.tracks.items() if name[:3] == "RYR") == pytest.approx(6000)
