import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.errors import PilotseatError
from bridge.files.settings import read_toml
from bridge.flying.exercise import SHIPPED, exercise_of, load_exercise, shipped_exercises
from bridge.flying.fleet import Fleet
from bridge.flying.flows import Flows
from bridge.flying.simulator import Update
from bridge.traffic import Aircraft

GOOD = """flights = [{ callsign = "baw12a", type = "A320", position = "WESKO", altitude_ft = 9000, route = ["ESTRA"] }]
chart.fixes = { WESKO = [52, -2], ESTRA = [52, 1] }
"""


@pytest.mark.parametrize("name", ["area-zh", "approach-zh", "approach-en", "tower-en"])
def test_a_shipped_exercise_gives_valid_traffic(name):
    assert name in shipped_exercises()
    exercise = load_exercise(name)
    assert exercise.pilot_settings.language == name[-2:]
    fleet = Fleet(exercise)
    fleet.fly(Update(3600, []))
    listed = [each.callsign for each in exercise.flights]
    assert [Aircraft(**fields).callsign for fields in fleet.traffic()][: len(listed)] == listed
    assert exercise.chart.sids or exercise.chart.stars


def test_the_traffic_has_what_the_crew_knows(tmp_path):
    crew = 'squawk = 421, origin = "EGLL", endurance_min = 90, persons_on_board = 143, altitude_ft'
    (tmp_path / "a.toml").write_text(GOOD.replace("altitude_ft", crew))
    fleet = Fleet(load_exercise(tmp_path / "a.toml"))
    fleet.fly(Update(600, []))
    aircraft = Aircraft(**fleet.traffic()[0])
    assert (aircraft.squawk, aircraft.origin, aircraft.persons_on_board) == ("0421", "EGLL", 143)
    assert (aircraft.endurance_min, aircraft.route, aircraft.on_ground) == (80, ["ESTRA"], False)
    assert aircraft.mach == pytest.approx(0.444, abs=0.002)


def test_degrees_minutes_metres_and_a_filed_route_are_read(tmp_path):
    (tmp_path / "a.toml").write_text(
        """flights = [{ callsign = "A1", type = "F100", altitude_m = 8900, route = "N0450F350 WESKO L9 ESTRA" }]
        chart.fixes = { WESKO = "523000N 0021500W", MIDDL = ["N52 30", "W1"], ESTRA = [52, 1] }
        chart.airways.L9 = "ESTRA MIDDL WESKO"
        """
    )
    exercise = load_exercise(tmp_path / "a.toml")
    fleet = Fleet(exercise)
    fleet.fly(Update(0, []))
    aircraft = Aircraft(**fleet.traffic()[0])
    assert (aircraft.lat, aircraft.lon, aircraft.altitude_ft) == (52.5, -2.25, 29100)
    assert (aircraft.route, aircraft.requested_level_ft) == (["MIDDL", "ESTRA"], 35000)
    assert "F100" in exercise.doubts()[0]


def test_a_seed_fixes_a_flows_flights_and_a_difficulty_their_number():
    def made(**settings):
        flows = Flows(load_exercise("tower-en").model_copy(update=settings))
        return [(flight.plan.callsign, flight.plan.at_s) for _, flight in flows.until(36_000)]

    assert made(seed=4) == made(seed=4) != made(seed=5)
    assert [len(made(difficulty=each)) for each in ("easy", "normal", "hard")] == pytest.approx(
        [84, 140, 210], rel=0.08
    )


def test_every_mistake_is_listed_at_once_and_none_that_only_follows_from_another(tmp_path):
    (tmp_path / "a.toml").write_text(
        """flights = [
            { callsign = "BAW1", type = "A32O", position = [52, "W1 75"], altitude_ft = 9000, route = "ESTRO" },
            { callsign = "BAW2", type = "A320", position = "WESKO", altitud_ft = 9000, route = "ESTRA", squawk = 1298 },
            { type = "B738", runway = "09", speed_kt = 2500 },
            { callsign = "BAW2", type = "A320", altitude_m = "high", route = "WESKO ESTRA", frequency = "118,3" },
        ]
        flows = [{ route = "ESTRA BADDY", altitude_ft = 9000, rate_per_hour = "many", airlines = ["Speedbird"] }]
        pilot.check_in = "perhaps"
        [chart]
        frequency = "124,35"
        fixes = { WESKO = [52, -2], ESTRA = [52, 1], BADDY = "somewhere" }
        stars.ESTRA1 = { route = "ESTRA 9000+ 7000-" }
        """
    )
    with pytest.raises(PilotseatError) as raised:
        load_exercise(tmp_path / "a.toml")
    listed = dict(line.strip().split(": ", 1) for line in str(raised.value).splitlines()[1:])
    assert list(listed) == [
        *("chart.fixes.BADDY", "chart.stars.ESTRA1.route (item 1)", "chart.frequency"),
        *("flight BAW1, type", "flight BAW1, position", "flight BAW1, route"),
        *("flight BAW2, squawk", "flight BAW2, altitud_ft"),
        *("flight 3, speed_kt", "flight 3, callsign", "flight 3, runway"),
        *("flight BAW2, altitude_m", "flight BAW2, callsign", "flight BAW2, frequency"),
        *("flow 1, rate_per_hour", "flow 1, airlines.Speedbird", "pilot.check_in"),
    ]
    assert listed["chart.frequency"] == "'124,35' is not a frequency; is it 124.35?"
    assert listed["flight BAW1, type"] == "A32O is not an aircraft type; is it A320?"
    assert listed["flight BAW1, route"] == "ESTRO is not among the chart's fixes; is it ESTRA?"
    assert listed["flight BAW2, altitud_ft"] == "there is no such field; is it altitude_ft?"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_any_wrong_value_anywhere_gives_an_exercise_or_plain_words(data):
    part = fields = read_toml(SHIPPED / "tower-en.toml")
    key = data.draw(st.sampled_from(sorted(fields)))
    while part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 4)):
        part = part[key]
        key = data.draw(st.sampled_from(sorted(part) if isinstance(part, dict) else range(len(part))))
    part[key] = data.draw(st.sampled_from(["", "x y", -5, 1e99, True, [], [[1]], {}, {"a": 1}]))
    try:
        Fleet(exercise_of(fields, SHIPPED / "a.toml")).fly(Update(900, []))
    except PilotseatError as error:
        assert re.search(r"mistakes?:\n  \w|no flights", str(error))
        assert not re.search(r"lambda|function-|Input should|Value error", str(error))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a.toml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_exercise(tmp_path / "a.toml").flights[0].callsign == "BAW12A"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 3\n" + GOOD, "version 3"),
        (GOOD.replace("altitude_ft = 9000, ", ""), "flight BAW12A, altitude_ft: it is missing"),
        (GOOD.replace("baw12a", "A;QUIT"), "flight A;QUIT, callsign: .* letters and digits"),
        (GOOD.replace("WESKO = ", '"A;QUIT" = [1, 1], WESKO = '), "capital letters and digits"),
        (GOOD.replace("[52, 1]", "[152, 1]"), "a mistake:\n  chart.fixes.ESTRA: the latitude 152 is beyond 89"),
        (GOOD + 'scenario = "gone.scn"', "no scenario file"),
        (
            GOOD + 'pilot.emergencies = [{ callsign = "BAW21A", kind = "medical" }]',
            r"pilot.emergencies .item 1.: 'BAW21A' is not among the exercise's flights; is it BAW12A",
        ),
        (
            GOOD + 'script = [{ at_s = 1, control.emergency = { callsign = "KLM1", kind = "tcas" } }]',
            "script step 1, control: 'KLM1' is not among",
        ),
        (GOOD[:-5], "not TOML"),
        ("", "no flights, no flows and no scenario"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(PilotseatError, match=cause):
        load_exercise(tmp_path / "a.toml")
