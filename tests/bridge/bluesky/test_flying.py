"""Readbacks flown in the real BlueSky."""

from itertools import pairwise

import pytest

from agent.phraseology.phrases import read
from bridge.aviation.commands import Command
from bridge.aviation.geometry import along_and_right, distance_nm, turn_to
from bridge.flying.exercise import Exercise
from bridge.flying.notices import notice
from tools.flying import Flights

CHART = {
    "variation_deg": -7,
    "fixes": {"WESKO": (52, -2), "MARLO": (52, -0.72), "ESTRA": (52, 1), "KELDA": (52.3, -1.5)},
    "runways": {"27": {"lat": 52, "lon": -1.2, "course_deg": 270, "elevation_ft": 200}},
}
CRUISING = {"position": "WESKO", "altitude_ft": 20000, "speed_kt": 280, "route": ["MARLO", "ESTRA"]}
ON_BASE = {"position": (52.07, -0.8), "altitude_ft": 3000, "speed_kt": 200, "heading_deg": 187}


class Sky(Flights):
    @property
    def notices(self):
        return [told.english for told in map(notice, self.events) if told]

    def say(self, callsign, text):
        self.fleet.obey(callsign, read(text))


def flown(seconds, start, *setup, **clearances):
    """One aircraft for each clearance, all flown at once, as a step costs the same for one as for twenty."""
    sky = Sky(Exercise(chart=CHART, flights=[{"callsign": n, "type": "A320"} | start for n in clearances]), setup)
    for callsign, text in clearances.items():
        sky.say(callsign, text)
    sky.fly(seconds)
    assert sky.refusals == []
    return sky


def turned(track):
    return sum(turn_to(one.track_deg, other.track_deg) for one, other in pairwise(track))


def nearest_nm(track, fix):
    return min(distance_nm(state.position, CHART["fixes"][fix]) for state in track)


def test_levels_rates_and_speeds_are_reached():
    sky = flown(
        760,
        CRUISING,
        METRIC="下到4500",
        HIGH="climb to FL390, Mach 0.78",
        RATE="500 feet per minute, descend to FL100",
        SLOW="descend to 6000 feet, then speed 160 knots",
        WAITS="in 2 minutes climb to FL210",
        FURTHER="in 20 miles climb to FL210",
        LATER="after MARLO climb to FL220",
        CROSS="cross KELDA at FL110, direct KELDA",
    )
    now, tracks = sky.states, sky.tracks
    assert now["METRIC"].altitude_ft == pytest.approx(14800, abs=1)
    assert (now["HIGH"].altitude_ft, now["HIGH"].groundspeed_kt) == pytest.approx((39000, 0.78 * 573.6), abs=2)
    assert now["RATE"].vertical_rate_fpm == pytest.approx(-500, abs=1)
    assert now["SLOW"].airspeed_kt == pytest.approx(160, abs=1)
    assert all(state.airspeed_kt > 245 for state in tracks["SLOW"] if state.altitude_ft > 6100)
    assert all(state.altitude_ft < 20001 for state in tracks["LATER"] if state.position[1] < -0.75)
    assert now["LATER"].altitude_ft == pytest.approx(22000, abs=1)
    levels = ("WAITS", "FURTHER")
    waited, further = ([state for state in tracks[name] if state.altitude_ft < 20001] for name in levels)
    assert len(waited) == pytest.approx(123, abs=3)
    assert distance_nm(further[0].position, further[-1].position) == pytest.approx(20, abs=0.6)
    assert [now[name].altitude_ft for name in levels] == pytest.approx([21000, 21000], abs=1)
    at_fix = min(tracks["CROSS"], key=lambda state: distance_nm(state.position, CHART["fixes"]["KELDA"]))
    assert at_fix.altitude_ft == pytest.approx(11000, abs=100)


@pytest.mark.parametrize("wind", [[], ["WIND 52,-1,360,40"]])
def test_lateral_clearances_are_flown_to_the_side_that_was_said(wind):
    sky = flown(
        800,
        CRUISING,
        *wind,
        SHORT="heading 140",
        LONG="turn left heading 140",
        BY="turn right 30 degrees",
        DIRECT="direct KELDA",
        OFFSET="offset 5 miles right",
        HOLD="hold at KELDA",
        ORBIT="orbit left",
    )
    now, tracks = sky.states, sky.tracks
    assert (now["SHORT"].heading_deg, now["LONG"].heading_deg) == pytest.approx((133, 133), abs=1)
    assert turned(tracks["LONG"]) == pytest.approx(turned(tracks["SHORT"]) - 360, abs=1)
    assert turned(tracks["BY"][2:]) == pytest.approx(30, abs=5)
    assert nearest_nm(tracks["DIRECT"], "KELDA") < 0.3
    assert along_and_right((52, -2), 90, now["OFFSET"].position)[1] == pytest.approx(5, abs=0.3)
    assert nearest_nm(tracks["HOLD"][330:], "KELDA") < 1
    assert turned(tracks["HOLD"]) > 300
    assert turned(tracks["ORBIT"]) < -720


def test_an_approach_ends_in_a_landing_or_a_go_around():
    sky = flown(
        220,
        ON_BASE,
        ILS="turn right heading 245, cleared ILS runway 27, when established contact tower 118.3",
        VISUAL="cleared visual approach runway 27",
        JOIN="turn right heading 245, intercept the localizer runway 27",
        AROUND="turn right heading 245, cleared ILS runway 27",
    )
    assert sky.fleet.cockpits["ILS"].frequency == "118.3"
    assert sky.states["AROUND"].altitude_ft < 2500
    sky.say("AROUND", "go around")
    sky.fly(220)
    assert sorted(sky.notices) == [
        "ILS has landed",
        "JOIN goes around: not cleared for the approach",
        "VISUAL has landed",
    ]
    sky.fly(90)
    assert set(sky.states) == {entry["callsign"] for entry in sky.fleet.traffic()} == {"JOIN", "AROUND"}
    touchdown = [state for state in sky.tracks["ILS"] if state.vertical_rate_fpm < 0][-1]
    assert distance_nm(touchdown.position, (52, -1.2)) < 0.1
    assert (touchdown.altitude_ft, touchdown.airspeed_kt) == pytest.approx((250, 135), abs=30)
    assert min(state.altitude_ft for state in sky.tracks["JOIN"]) > 2990
    assert sky.states["AROUND"].altitude_ft == pytest.approx(3000, abs=1)


def test_missed_approach_instructions_wait_for_a_go_around():
    missed = "in case of missed approach climb to 5000 feet, then turn left heading 180"
    sky = flown(220, ON_BASE, **dict.fromkeys("ABCD", f"turn right heading 245, cleared ILS runway 27, {missed}"))
    assert all(state.altitude_ft < 3001 for track in sky.tracks.values() for state in track)
    sky.say("A", "go around")
    sky.say("B", "climb to 4000 feet, go around")
    sky.say("C", "cancel landing clearance")
    sky.say("D", "cleared touch and go")
    sky.fly(400)
    assert [sky.states[name].altitude_ft for name in "ABC"] == pytest.approx([5000, 4000, 5000], abs=1)
    assert sky.states["A"].heading_deg == pytest.approx(173, abs=1)
    assert all(abs(turn_to(state.track_deg, 270)) < 5 for state in sky.tracks["A"][220:] if state.altitude_ft < 4800)
    assert sky.notices == ["C goes around: its landing clearance was cancelled"]
    assert min(state.altitude_ft for state in sky.tracks["D"]) == 200 < sky.states["D"].altitude_ft


def test_a_limit_stops_a_climb_that_would_go_through_it():
    sky = flown(5, CRUISING, CLIMBS="climb to FL300", STAYS="maintain FL200")
    for callsign in sky.states:
        sky.say(callsign, "cross ESTRA at FL220 or below")
    sky.fly(200)
    assert [state.altitude_ft for state in sky.states.values()] == pytest.approx([22000, 20000], abs=1)


def test_a_departure_waits_for_its_take_off_clearance():
    sky = flown(
        35,
        {"runway": "27", "route": ["KELDA"]},
        GOES="initial level 5000 feet, runway 27, cleared for take-off",
        STOPS="cleared for take-off",
        WAITS="taxi via A, climb to 5000 feet",
    )
    sky.say("STOPS", "cancel take-off")
    sky.fly(400)
    assert sky.notices == ['WAITS does not fly "taxi": it is read back, but not simulated']
    assert max(state.groundspeed_kt for state in sky.tracks["STOPS"]) > 30
    assert [entry["on_ground"] for entry in sky.fleet.traffic()] == [False, True, True]
    assert sky.states["GOES"].altitude_ft == pytest.approx(5000, abs=1)
    assert nearest_nm(sky.tracks["GOES"], "KELDA") < 0.3


def test_what_cannot_be_flown_is_told_and_not_guessed():
    sky = flown(30, CRUISING, A="behind the traffic descend to FL100", B="hold at NOFIX", C="cleared ILS runway 09")
    assert [notice.split(":")[0] for notice in sky.notices] == [
        'A does not fly "level"',
        'B does not fly "hold NOFIX"',
        'C does not fly "approach"',
    ]
    chinese = [told.chinese for told in map(notice, sky.events) if told]
    assert chinese[1] == "B 不执行“等待点 NOFIX”：航图上没有定位点 NOFIX"
    assert sky.states["A"].altitude_ft == pytest.approx(20000)
    sky.fleet.obey("A", [Command(action="circuit", value="join overhead")])
    sky.fly(2)
    assert sky.notices[-1] == 'A does not fly "join overhead": it is read back, but not simulated'
    sky.say("A", "direct NOFIX")
    sky.fly(2)
    assert sky.notices[-1] == 'A does not fly "direct NOFIX": the fix NOFIX is not on the chart'
