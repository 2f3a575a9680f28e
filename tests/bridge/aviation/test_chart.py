"""The chart, what is published on it, and the ways that people write its positions, levels and routes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from bridge.aviation.chart import Chart
from bridge.aviation.notation import position
from bridge.aviation.procedures import Leg
from bridge.aviation.routes import read_route, route_words

quick = settings(max_examples=60, derandomize=True, deadline=None)
SQUARE = [[52, -1], [52, 1], [53, 1], [53, -1]]
CHART = Chart(
    fixes=dict.fromkeys(["AAA", "BBB", "CCC", "DDD", "EEE", "FFF", "GGG", "_D5"], (52, 0)),
    airport="EGXX",
    arrival_runway="27",
    airways={"L1": "BBB CCC DDD EEE"},
    sids={"BBB1A": {"runways": {"27": "_D5 over"}, "route": "AAA 3000+", "transitions": {"BBB": "BBB FL100-"}}},
    stars={
        "FFF2B": {
            "transitions": {"NORTH": "DDD, EEE FL120", "CCC": "CCC"},
            "route": "FFF 1800m 220kt-",
            "runways": {"09": "GGG", "27": "heading 090"},
        }
    },
)


@pytest.mark.parametrize(
    "written",
    [
        [52.65, -1.3],
        "52.65, -1.3",
        "N52 39 00 W001 18 00",
        "523900N 0011800W",
        "5239N00118W",
        "52°39'00\"N, 1°18'00\"W",
        "52°39′00″N 001°18′00″W",
        "N52°39.0' W1°18.0'",
        ["N52d39m00s", "W1.3"],
        "北纬52度39分 西经1度18分",
    ],
)
def test_a_position_reads_the_same_however_it_is_written(written):
    assert position(written) == pytest.approx((52.65, -1.3))


@pytest.mark.parametrize("written", ["N52 61 W001 18", ["W1.3", "N52.65"], "52,65 1,3", [52], "N52x39 W1", [True, 1]])
def test_a_doubtful_position_is_refused(written):
    with pytest.raises(ValueError, match=r"is not a|60 or more"):
        position(written)


@quick
@given(st.integers(0, 88), st.integers(0, 179), st.integers(0, 59), st.integers(0, 599), st.sampled_from(["NE", "SW"]))
def test_digits_run_together_are_degrees_minutes_and_seconds(lat, lon, minutes, tenths, sides):
    rest, sign = f"{minutes:02d}{tenths / 10:04.1f}", 1 if sides == "NE" else -1
    expected = [sign * (whole + minutes / 60 + tenths / 36000) for whole in (lat, lon)]
    assert position(f"{lat:02d}{rest}{sides[0]}{lon:03d}{rest}{sides[1]}") == pytest.approx(expected)


@quick
@given(st.lists(st.sampled_from(["AAA", "heading", "090", "FL90+", "9000-", "600m", "210kt", "over", "+", "x"])))
def test_a_leg_is_refused_or_reads_back_from_its_own_text(words):
    try:
        leg = Leg.model_validate(" ".join(words))
    except ValidationError:
        return
    assert Leg.model_validate(str(leg)) == Leg.model_validate(leg.model_dump()) == leg


@pytest.mark.parametrize(
    ("text", "runways", "legs"),
    [
        ("BBB1A BBB L1 DDD", ("27", None), "_D5 over, AAA 3000+, BBB 10000-, CCC, DDD"),
        ("EGXX.BBB1A.AAA..GGG", ("27", None), "_D5 over, AAA 3000+, GGG"),
        ("N0450F350 EEE/N0440F370 L1 BBB DCT AAA", (None, None), "EEE, DDD, CCC, BBB, AAA"),
        ("BBB L1 EEE FFF2B", (None, None), "BBB, CCC, DDD, EEE 12000, FFF 5900 220kt-, heading 090"),
        ("NORTH FFF2B", (None, "09"), "DDD, EEE 12000, FFF 5900 220kt-, GGG"),
    ],
)
def test_a_flight_plans_route_gives_its_legs(text, runways, legs):
    route = read_route(CHART, route_words(text), *runways)
    assert (", ".join(map(str, route.legs)), route.faults) == (legs, [])
    assert route.level_ft == (35000 if "F350" in text else None)


def test_every_fault_of_a_route_is_found():
    route = read_route(CHART, route_words("BBB1A AAA L1 DDD EEEE FFF2B"), "09", "36")
    assert {fault.cause for fault in route.faults} == {
        "BBB1A is for runway 27, not 09",
        "FFF2B is for runway 09, 27, not 36",
        "AAA is not on L1",
        "EEEE is not among the chart's fixes, airways or procedures; is it EEE?",
    }


def test_minimum_altitudes_areas_and_stations_are_looked_up_also_after_the_wire():
    chart = Chart(
        minimum_altitudes=[{"altitude_m": 900}, {"altitude_ft": 2000, "outline": SQUARE}],
        restricted=[{"name": "R1", "outline": SQUARE, "ceiling_ft": "FL50"}],
        stations=[{"name": "Midland Tower", "role": "tower", "frequency": 118.3}],
        maps=[{"name": "Coast", "lines": "52 -1, 52.5 -1.25\n"}],
        sids=CHART.sids,
        atis="k",
    )
    assert Chart.model_validate(chart.model_dump(mode="json")) == chart
    assert (chart.minimum_ft((52.5, 0)), chart.minimum_ft((52.5, 2))) == (2000, 3000)
    assert [chart.restricted[0].holds((52.5, 0), feet) for feet in (4000, 6000)] == [True, False]
    assert (chart.station("tower").frequency, chart.station("ground"), chart.atis) == ("118.3", None, "K")
