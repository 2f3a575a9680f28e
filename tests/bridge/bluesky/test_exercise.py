import pytest

from bridge.errors import PilotseatError
from bridge.flying.exercise import load_exercise, shipped_exercises
from bridge.flying.fleet import Fleet
from bridge.flying.simulator import Update
from bridge.traffic import Aircraft

GOOD = """flights = [{ callsign = "baw12a", type = "A320", position = "WESKO", altitude_ft = 9000, route = ["ESTRA"] }]
chart.fixes = { WESKO = [52, -2], ESTRA = [52, 1] }
"""


@pytest.mark.parametrize("name", ["area-zh", "approach-zh", "approach-en"])
def test_a_shipped_exercise_gives_valid_traffic(name):
    assert name in shipped_exercises()
    exercise = load_exercise(name)
    assert exercise.pilot_settings.language == name[-2:]
    fleet = Fleet(exercise)
    fleet.fly(Update(3600, []))
    assert [Aircraft(**fields).callsign for fields in fleet.traffic()] == [each.callsign for each in exercise.flights]


def test_the_traffic_has_what_the_crew_knows(tmp_path):
    crew = 'squawk = 421, origin = "EGLL", endurance_min = 90, persons_on_board = 143, altitude_ft'
    (tmp_path / "a.toml").write_text(GOOD.replace("altitude_ft", crew))
    fleet = Fleet(load_exercise(tmp_path / "a.toml"))
    fleet.fly(Update(600, []))
    aircraft = Aircraft(**fleet.traffic()[0])
    assert (aircraft.squawk, aircraft.origin, aircraft.persons_on_board) == ("0421", "EGLL", 143)
    assert (aircraft.endurance_min, aircraft.route, aircraft.on_ground) == (80, ["ESTRA"], False)
    assert aircraft.mach == pytest.approx(0.444, abs=0.002)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.toml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_exercise(tmp_path / "a.toml").flights[0].callsign == "BAW12A"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2\n" + GOOD, "version 2"),
        (GOOD.replace('["ESTRA"]', '["ESTRO"]'), "BAW12A: ESTRO is not among the chart's fixes"),
        (GOOD.replace("altitude_ft = 9000, ", ""), "BAW12A needs altitude_ft"),
        (GOOD.replace("altitude_ft", "altitude"), "flights.0.altitude"),
        (GOOD.replace("baw12a", "A;QUIT"), "flights.0.callsign"),
        (GOOD.replace("WESKO = ", '"A;QUIT" = [1, 1], WESKO = '), "capital letters and digits"),
        (GOOD.replace("[52, 1]", "[152, 1]"), "chart.fixes.ESTRA"),
        (GOOD + 'scenario = "gone.scn"', "no scenario file"),
        (GOOD[:-5], "not TOML"),
        ("", "neither flights nor a scenario"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(PilotseatError, match=cause):
        load_exercise(tmp_path / "a.toml")
