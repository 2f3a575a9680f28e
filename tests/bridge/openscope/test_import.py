"""An invented airport in openScope's format, read whole, in its older forms and damaged."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.cli.importing import import_airport
from bridge.errors import PilotseatError
from bridge.flying.exercise import exercise_of, load_exercise
from bridge.flying.fleet import Fleet
from bridge.flying.simulator import Update
from bridge.flying.writing import exercise_text
from bridge.openscope import read_airport
from bridge.traffic import Aircraft

SAMPLE = Path(__file__).with_name("xmpl.json")


def changed(tmp_path, **parts):
    airport = {
        key: value for key, value in (json.loads(SAMPLE.read_text("utf-8")) | parts).items() if value is not None
    }
    (tmp_path / "a.json").write_text(json.dumps(airport))
    return load_exercise(tmp_path / "a.json")


def first_traffic(exercise):
    fleet = Fleet(exercise)
    fleet.fly(Update(0, []))
    return [Aircraft(**fields) for fields in fleet.traffic()]


def test_an_airport_becomes_an_exercise_that_reads_the_same_as_the_airport(tmp_path, capsys):
    import_airport(SAMPLE, tmp_path / "out.toml")
    written, direct = load_exercise(tmp_path / "out.toml"), load_exercise(SAMPLE)
    assert (written.flows, written.chart.model_copy(update={"name": "xmpl"})) == (direct.flows, direct.chart)
    chart, printed = written.chart, capsys.readouterr().out
    assert chart.fixes["BASIN"] == pytest.approx((45.075, 10 + 20 / 60 + 10 / 3600), abs=1e-5)
    assert (chart.fix_names, chart.station("tower").name) == ({"Ostrava": "OSTRA"}, "Sample Tower")
    assert (chart.runways["09"].course_deg, chart.runways["27"].elevation_ft) == (90, 320)
    assert (chart.airspace[0].ceiling_ft, chart.restricted[0].ceiling_ft) == (15000, 6000)
    assert (chart.holds["BASIN"].inbound_deg, chart.holds["BASIN"].leg_nm) == (270, 4)
    assert [(each.hidden, each.lines.count(",")) for each in chart.maps] == [(False, 2), (True, 1)]
    assert [", ".join(map(str, flow.routing(chart).legs)) for flow in written.flows] == [
        "_D25 800+ over, WESTA 5000+ 250kt-, FARWE",
        "OSTRA, MIDEL, GATEE 7000+ 10000- 250kt, BASIN 4000 hold",
        "NORDA, SUDAR",
    ]
    assert written.flows[1].airlines == {"DLH": 3, "UAE/A388": 1}
    for left_out in ("LOSTT of the STAR GATE2A", "NOWHERE is left out", "line of the map Coast", "waves", "60 or more"):
        assert left_out in printed
        assert left_out in (tmp_path / "out.toml").read_text("utf-8")
    with pytest.raises(PilotseatError, match="already exists"):
        import_airport(SAMPLE, tmp_path / "out.toml", seed=1)


def test_the_notes_name_what_they_are_about(tmp_path):
    exercise = changed(
        tmp_path,
        runways=[
            {"name": ["9", "27"], "end": [[45.0, 9.96, "320ft"], ["N44d60m00", "E10d00m00"]], "ils": [True, False]}
        ],
        stars={"LOW1": {"body": ["GATEE", ["BASIN", "A2|S210"]]}},
    )
    notes = "\n".join(exercise.left_out)
    for named in ("runway 27 has no ILS", "the runway 09/27 has 60 or more", "STAR LOW1 is left out: 200 ft at BASIN"):
        assert named in notes
    assert str(exercise.chart.stars["LOW1"].route[1]) == "BASIN 210kt"


def test_comments_last_commas_and_a_windows_encoding_change_nothing(tmp_path):
    text = SAMPLE.read_text("utf-8").replace('"XMPL",', '"XMPL", // "a note"\n /* more */').replace("]\n}", "],\n}")
    (tmp_path / "xmpl.json").write_text(text.replace("\n", "\r\n"), "utf-16")
    assert load_exercise(tmp_path / "xmpl.json").chart == load_exercise(SAMPLE).chart


def test_an_old_file_keeps_its_traffic_and_its_map(tmp_path):
    exercise = changed(
        tmp_path,
        spawnPatterns=None,
        arrivalRunway=None,
        airspace=[{"floor": 0, "ceiling": 21000, "poly": [[44, 9], [46, 9], [46, 11]]}],
        departures={"destinations": ["WEST1"], "frequency": 9, "airlines": [["baw", 1]]},
        arrivals=[{"route": "MIDEL.GATE2A.XMPL", "frequency": 5, "altitude": 12000, "airlines": [["dlh", 1]]}],
        magnetic_north="east",
        maps={"base": [[44.6, 9.4, 44.7, 9.9]]},
    )
    assert [(flow.route, flow.rate_per_hour) for flow in exercise.flows] == [(("MIDEL", "GATE2A"), 5), (("WEST1",), 9)]
    chart = exercise.chart
    assert (chart.arrival_runway, chart.airspace[0].ceiling_ft, chart.maps[0].name) == ("27", 21000, "base")


def test_holds_in_any_order_a_sid_of_vectors_and_traffic_below_the_ground(tmp_path):
    exercise = changed(
        tmp_path,
        holds={"BASIN": "LEFT|1.5min|090|A50+", "GATEE": "010", "MIDEL": "soon"},
        sids={"RADAR1": {"rwy": {"XMPL27": []}, "body": [], "exitPoints": {"WESTA": []}}},
        spawnPatterns=[
            {"category": "departure", "route": "XMPL27.RADAR1.WESTA", "rate": 5},
            {"category": "arrival", "route": "NORDA..SUDAR", "altitude": [700, 9000], "rate": 5},
        ],
    )
    chart, (departure, arrival) = exercise.chart, exercise.flows
    holds = {fix: (hold.inbound_deg, hold.turns, hold.minutes) for fix, hold in chart.holds.items()}
    assert holds == {"BASIN": (270, "left", 1.5), "GATEE": (190, "right", None)}
    assert (departure.routing(chart).sid, departure.routing(chart).fixes) == ("RADAR1", ["WESTA"])
    assert arrival.altitude_ft == (9000,)
    for left_out in ("a50+ is left out", "hold at MIDEL is left out", "starts higher"):
        assert any(left_out in note for note in exercise.left_out)


@pytest.mark.parametrize(
    ("missing", "note"),
    [
        (("spawnPatterns",), "no usable departures, so some are made up"),
        (("stars", "airspace"), "GATE2A is left out of the route"),
        (("sids", "stars", "spawnPatterns", "fixes"), "no usable arrivals, so some are made up"),
        (("runways",), "no usable runway"),
    ],
)
def test_an_airport_that_lacks_parts_still_has_traffic_and_says_so(tmp_path, missing, note):
    exercise = changed(tmp_path, **dict.fromkeys(missing))
    assert first_traffic(exercise)
    assert note in "\n".join(exercise.left_out)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not JSON"), ("[" * 100_000, "not JSON"), ("[1]", "one JSON object"), ("{}", "no runways")],
)
def test_what_is_no_airport_is_refused_by_its_cause(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(PilotseatError, match=cause):
        read_airport(tmp_path / "a.json")


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [*([path] if path else []), *(found for key, each in inner for found in places(each, (*path, key)))]


JUNK = [None, "", "x;QUIT", "'''\n", -1, 0, 1e99, True, [], [[]], {}, {"a": 1}, ["GATEE"], "#999", "@", "N99", "名"]
DAMAGE = st.tuples(st.sampled_from(places(json.loads(SAMPLE.read_text("utf-8")))), st.sampled_from(JUNK))


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(DAMAGE, min_size=1, max_size=6))
def test_a_damaged_airport_gives_an_exercise_with_traffic(tmp_path, damage):
    airport = json.loads(SAMPLE.read_text("utf-8"))
    for (*path, last), junk in sorted(damage, key=lambda each: -len(each[0])):
        part = airport
        for key in path:
            part = part[key]
        part[last] = junk
    (tmp_path / "a.json").write_text(json.dumps(airport))
    fields, left_out = read_airport(tmp_path / "a.json")
    assert tomllib.loads(exercise_text(fields, left_out)) == fields
    assert first_traffic(exercise_of(fields, tmp_path / "a.toml"))
