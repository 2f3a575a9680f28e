"""A past scene's aircraft fly as they did, in BlueSky, until they are told otherwise."""

from types import SimpleNamespace

import numpy as np
import pytest

from agent.practice import Moment, exercise_of_moment
from agent.scenes.tracks import Track
from bridge.aviation.chart import Chart, Wind
from bridge.aviation.commands import Command
from bridge.aviation.geometry import distance_nm, moved
from bridge.flying.events import Cleared
from bridge.flying.exercise import load_exercise
from bridge.flying.fleet import Fleet
from tools.flying import Flights


def recorded(callsign, start, course_deg, knots, levels_ft, first_s=0, last_s=420):
    """It turns right by 60 degrees after two minutes, and has those levels at even times."""
    times_s, rows = np.arange(first_s, last_s + 1, 5.0), []
    for at_s, feet in zip(times_s, np.interp(times_s, np.linspace(0, 420, len(levels_ft)), levels_ft), strict=True):
        track_deg = course_deg + float(np.clip(at_s - 120, 0, 60))
        rows.append([*start, feet, track_deg, knots, 0])
        start = moved(start, track_deg, knots * 5 / 3600)
    return Track(callsign, times_s, np.array(rows))


TRACKS = [
    recorded("DLH1", (50, 179.7), 80, 510, [35_000, 35_000, 33_000, 31_000, 31_000]),
    recorded("BAW2", (50.4, 179.5), 170, 310, [12_000, 10_000, 8_000, 8_000, 9_000], first_s=30),
    *(
        recorded(f"AFR{n}", (49.6, 179 + n / 10), 0, 170, [5_500, 4_000, 2_500, 1_000, 500], last_s=320)
        for n in (3, 7, 8)
    ),
    *(recorded(f"KLM{n}", (49 + n / 10, 179), 90, 440, [30_000] * 3 + [28_000] * 2, last_s=360) for n in (4, 5, 6)),
]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    chart = Chart(wind=Wind(from_deg=270, speed_kt=30))
    (path := tmp_path_factory.mktemp("practice") / "past.toml").write_bytes(
        exercise_of_moment(Moment("a test", chart, TRACKS, {}))
    )
    flights, places = Flights(load_exercise(path), fleet=Fleet), {}
    for seconds in range(400):
        if seconds == 60:
            flights.fleet.obey("KLM4", [Command(action="heading", value=100)])
            flights.fleet.obey("KLM5", [Command(action="level", value=30_000, unit="ft", feet=30_000)])
            flights.fleet.obey("KLM6", [Command(action="squawk", value="1234")])
        if seconds == 255:
            flights.fleet.obey("AFR7", [Command(action="speed", value=150, unit="kt")])
            flights.fleet.obey("AFR8", [Command(action="heading", value=100)])
        flights.fly(1)
        places[flights.time] = flights.states
    assert not flights.refusals
    return SimpleNamespace(places=places, last=flights.states, events=flights.events)


@pytest.mark.parametrize("track", [*TRACKS[:3], TRACKS[-1]], ids=lambda track: track.callsign)
def test_left_alone_it_flies_as_it_did(track, flown):
    seen = {at_s: states[track.callsign] for at_s, states in flown.places.items() if track.callsign in states}
    assert (min(seen), max(seen)) == pytest.approx((track.time_s[0], min(track.time_s[-1], 401)), abs=4)
    for at_s, state in seen.items():
        lat, lon, feet = (np.interp(at_s, track.time_s, column) for column in track.path.states.T[:3])
        assert distance_nm(state.position, (lat, lon)) < 1
        assert state.altitude_ft == pytest.approx(feet, abs=300)


def test_a_clearance_ends_what_was_recorded(flown):
    assert [round(flown.last[callsign].altitude_ft, -2) for callsign in ("KLM4", "KLM5")] == [30_000, 30_000]
    assert flown.last["KLM4"].heading_deg == pytest.approx(100, abs=1)
    assert flown.last["KLM5"].track_deg == pytest.approx(150, abs=5)  # still on its route


def test_its_pilot_knows_each_level_that_it_goes_to(flown):
    told = [event for event in flown.events if isinstance(event, Cleared) and event.callsign == "AFR3"]
    levels = [[command.feet for command in event.commands] for event in told if "level" in event.channels]
    assert levels == [[4_000], []]  # the rest of the way to the runway is no clearance


def test_a_landing_goes_on_with_another_speed_and_ends_with_a_heading(flown):
    assert "AFR7" not in flown.last
    assert flown.last["AFR8"].altitude_ft == pytest.approx(2_000, abs=50)
