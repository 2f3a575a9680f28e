import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from agent.cli.practise import app
from agent.launch.spawn import in_thread
from agent.practice import Moment, exercise_of_moment, hardest
from agent.practice.briefings import Briefing
from agent.scenes import DEFAULT_LIBRARY, Library
from agent.scenes.tracks import Track, corners
from bridge.aviation.chart import Chart
from bridge.aviation.commands import Command
from bridge.errors import PilotseatError
from bridge.flying.exercise import load_exercise, shipped_exercises
from bridge.traffic import Aircraft

RELEASED = Path(__file__).parents[2] / "released" / "v1"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pilotseat(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def east(callsign, knots=400):
    states = [[10, 10 + minute * knots / 3540, 9_000, 90, knots, 0] for minute in range(3)]
    return Track(callsign, 60.0 * np.arange(3), np.array(states))


@pytest.mark.parametrize("folder", [DEFAULT_LIBRARY, RELEASED / "scenes"], ids=["simulated", "version 1"])
def test_a_scenes_exercise_begins_with_its_aircraft_and_brings_in_the_later_ones(folder):
    scenes = Library.load(folder).scenes
    id, picture = scenes.id(10), scenes.picture(10)
    assert f"pilotseat exercise {id}.toml" in pilotseat("practise", id, "--scenes", folder)
    exercise = load_exercise(f"{id}.toml")
    first = {flight.callsign: flight for flight in exercise.flights if flight.at_s == 0}
    assert (set(first), exercise.chart.language) == (set(picture.callsigns), "en")
    for callsign, (lat, lon, feet) in zip(picture.callsigns, picture.states[:, :3], strict=True):
        assert first[callsign].position == pytest.approx((lat, lon), abs=0.004)
        assert first[callsign].altitude_ft == pytest.approx(feet, abs=150)
    assert 0 < max(flight.at_s for flight in exercise.flights) <= 900
    assert all(flight.leaves_at_s for flight in exercise.flights)
    assert exercise.doubts() == []


@pytest.mark.parametrize(
    ("language", "levels_ft"), [("en", [11_000, 23_000, 19_000]), ("zh", [10_800, 22_600, 19_700])]
)
def test_aircraft_are_cleared_to_levels_that_a_controller_gives(language, levels_ft):
    feet = [11_200, 11_200, 17_000, 22_800, 22_800, 21_000, 19_700]  # its track ends on the way down
    states = [[10, 10 + step / 5, level, 90, 360, 0] for step, level in enumerate(feet)]
    moment = Moment("a test", Chart(language=language), [Track("A", 120.0 * np.arange(7), np.array(states))], {})
    Path("again.toml").write_bytes(exercise_of_moment(moment))
    (flight,) = load_exercise("again.toml").flights
    flown = [flight.altitude_ft, *(step.level_ft for step in flight.profile if step.level_ft)]
    assert list(dict.fromkeys(flown)) == levels_ft


def test_an_aircraft_that_does_not_move_is_not_flown_whatever_its_speed():
    parked = Track("B", 60.0 * np.arange(3), np.array([[10, 10 + step / 1e4, -100, 90, 103, 0] for step in range(3)]))
    Path("again.toml").write_bytes(exercise_of_moment(Moment("a test", Chart(), [east("A"), parked], {})))
    assert [flight.callsign for flight in load_exercise("again.toml").flights] == ["A"]


def test_a_moment_of_a_recording_is_an_exercise():
    shutil.copy(RELEASED / "class" / "anna.db", "anna.db")
    pilotseat("practise", "anna.db", "--at", "3:20", "--out", "again.toml")
    flights = load_exercise("again.toml").flights
    assert [(flight.callsign, flight.altitude_ft) for flight in flights][:2] == [("TST1", 33_000), ("TST2", 34_000)]
    assert flights[0].position[0] == pytest.approx(50 + (50 - 197 * 0.11) * 0.9397 / 60, abs=1e-3)
    for arguments, cause in [
        (["anna.db"], "say which moment with --at"),
        (["anna.db", "--at", "1:00:00"], "lasts 0:19:22, so it has no 1:00:00"),
        (["anna.db", "--at", "0", "--language", "zh"], "a recording keeps its own language"),
        (["20240314T080500Z-5f0c21ab", "--scenes", DEFAULT_LIBRARY], "no scene .*; check the id"),
        (["anna.db", "--at", "0", "--out", "again.toml"], "never replaced"),
        (["anna.db", "--at", "0", "--out", "again.json"], "end it in .toml"),
        (["20240314T080500Z-5f0c21ab"], "no scene .* in the library 'simulated'"),
    ]:
        with pytest.raises(PilotseatError, match=cause):
            pilotseat("practise", *arguments)


@pytest.mark.parametrize("at", [0, 30])
def test_what_a_crew_announced_in_a_call_is_flown_again(listener, at):
    jet = {"callsign": "FIN62", "lat": 10, "altitude_ft": 17_000, "track_deg": 90, "groundspeed_kt": 360}
    with in_thread(Path("r.db"), listener=listener, scene_period_s=0) as daemon, daemon.client() as client:
        for second in range(0, 70, 10):
            client.traffic(second, [jet | {"lon": second / 590}])
            if second == 0:
                client.ask("Finnair 62, climb flight level 250")
            elif second == 10:
                client.control(emergency={"callsign": "FIN62", "kind": "depressurisation"})
        client.control(wait=True)
    pilotseat("practise", "r.db", "--at", at, "--out", "again.toml")
    (flight,) = load_exercise("again.toml").flights
    levels_ft = [command.feet for step in flight.profile for command in step.clearance if command.action == "level"]
    assert levels_ft == ([10_000] if at else [25_000, 10_000])


@pytest.mark.parametrize("name", shipped_exercises())
def test_the_exercise_keeps_the_whole_chart(name):
    chart = load_exercise(name).chart
    Path("again.toml").write_bytes(exercise_of_moment(Moment("a test", chart, [east("A1")], {"separation_nm": 4})))
    again = load_exercise("again.toml")
    assert again.chart.model_copy(update={"fixes": chart.fixes}) == chart
    assert (again.chart.fixes.items() > chart.fixes.items(), again.pilot.separation_nm) == (True, 4)


def test_any_callsign_is_made_one_that_a_simulator_takes():
    tracks = [east("A1/3C66B1"), east("a1"), east("东方;"), east("TUG", knots=10)]
    chart = load_exercise("area-zh").chart
    Path("again.toml").write_bytes(exercise_of_moment(Moment("a test", chart, tracks, {})))
    assert [flight.callsign for flight in load_exercise("again.toml").flights] == ["A1", "A12", "UNKNOWN"]
    with pytest.raises(PilotseatError, match="no aircraft is in the air"):
        exercise_of_moment(Moment("a test", chart, tracks[-1:], {}))


def test_the_hardest_moments_are_apart_and_become_exercises():
    scenes, chosen = (library := Library.load()).scenes, hardest(library, 10)
    pairs = scenes.outcome[chosen].tolist()
    assert (len(chosen), pairs[0], pairs) == (10, np.nanmax(scenes.outcome), sorted(pairs, reverse=True))
    assert all(abs(one - other) >= 900 for one, other in itertools.combinations(scenes.timeline_s[chosen], 2))
    assert f"{pairs[0]:.0f} pairs came close" in pilotseat("hardest", DEFAULT_LIBRARY, "--count", 2, "--out", "hard")
    assert [load_exercise(path).chart.name for path in sorted(Path("hard").iterdir())] == list(
        map(scenes.id, chosen[:2])
    )
    assert "  1  2025" in pilotseat("hardest", RELEASED / "scenes")


def test_corners_give_every_point_to_within_one():
    along = np.arange(300.0)
    values = np.random.default_rng(0).normal(size=(300, 1)).cumsum(axis=0).cumsum(axis=0) / 50
    rows = corners(along, values)
    assert len(rows) < 30
    assert np.abs(np.interp(along, along[rows], values[rows, 0]) - values[:, 0]).max() <= 1


def test_the_track_stands_in_for_a_clearance_that_the_chart_cannot_fly():
    briefing = Briefing()
    briefing.cleared(-9, [Command(action="direct", value="KELDA"), Command(action="speed", value=220, unit="kt")])
    briefing.aircraft = Aircraft(callsign="A", squawk="STBY", destination="EGZM", route=["KELDA"])
    briefing.cleared(30, [Command(action="approach", value="27")])
    Path("again.toml").write_bytes(exercise_of_moment(Moment("a test", Chart(), [east("A")], {}, {"A": briefing})))
    (flight,) = load_exercise("again.toml").flights
    assert [command.action for step in flight.profile for command in step.clearance] == ["speed"]
    assert (flight.route, flight.heading_deg, flight.squawk, flight.destination) == (("_1",), None, None, "EGZM")
