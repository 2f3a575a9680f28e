"""Likely slips in an exercise's file, and the words that they get."""

import tomllib
from pathlib import Path

import pytest

from bridge.errors import PilotseatError
from bridge.flying.exercise import exercise_of


def exercise(flight="altitude_ft = 9000", leg="MARLO 4000", ground_ft=300, marlo="[52, -0.7]", end=""):
    text = f"""flights = [{{ callsign = "A1", type = "A320", route = "MARLO NORBO", {flight} }}]
    [chart]
    runways.27 = {{ lat = 52, lon = -1.2, course_deg = 270, elevation_ft = {ground_ft} }}
    stars.NORBO1A.route = "NORBO, {leg}"
    [chart.fixes]
    NORBO = [52.4, -0.7]
    MARLO = {marlo}
    {end}"""
    return exercise_of(tomllib.loads(text), Path("a.toml"))


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ({"leg": "MARLO 4000 210"}, "has two levels; write a speed as 210kt,"),
        ({"leg": "MARLO 230- FL80"}, "write a speed as 230kt-,"),
        ({"leg": "MARLO 210kt 250kt"}, "has two speeds"),
        ({"leg": "MARLO 210"}, "NORBO1A: 210 ft at MARLO is below the chart's runways; is it 210kt or FL210?"),
        ({"leg": "MARLO 210", "ground_ft": 10}, "210 ft at MARLO is too near the ground"),
        ({"flight": "altitude_ft = 110"}, "A1, altitude_ft: 110 ft is below the chart's runways"),
        ({"flight": "altitude_ft = 9000, cleared_level_ft = 80"}, 'is it "FL080"?'),
        ({"flight": "altitude_ft = 9000, position = [-1.3, 52.6]"}, "so is it [52.6, -1.3]?"),
        ({"flight": "altitude_ft = 9000, position = [-52, -1]"}, "A1, position: it is 6,2"),
        ({"marlo": "[-0.7, 52]"}, "from the rest of the chart; the latitude comes first"),
        ({"flight": "altitude_ft = 9000, altitude_m = 3000"}, "A1, altitude_m: altitude_ft is there too"),
        ({"flight": "altitude_m = 36000"}, "A1, altitude_m: 36000 must be 18288 or less"),
        ({"flight": "altitud_m = 3000"}, "is it altitude_m?"),
        ({"end": "flights = [{ callsign = 'A2' }]"}, "above the first heading, or write each as a [[flights]] table"),
        ({"end": "[pilot]\ndifficulty = 'hard'"}, "pilot.difficulty: below a table's heading"),
    ],
)
def test_a_slip_is_refused_once_and_by_name(slip, words):
    with pytest.raises(PilotseatError, match="has a mistake") as raised:
        exercise(**slip)
    assert words in str(raised.value)


def test_what_may_be_meant_loads():
    assert not exercise(leg="MARLO 4000+ 6000- 210kt+ 250kt-", marlo="[50, -60]").doubts()
    assert not exercise("altitude_ft = 35000, position = [55, -30]").doubts()
    for low in (exercise("altitude_ft = 200, speed_kt = 90"), exercise("altitude_ft = 350", ground_ft=10)):
        assert low.doubts() == ["these flights start very low, so check their altitude_ft: A1"]
