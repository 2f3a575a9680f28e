"""Users' BlueSky scenarios, with the habits of older ones."""

import pytest

from agent.phraseology.phrases import read
from bridge.aviation.commands import Command
from bridge.aviation.geometry import distance_nm, turn_to
from bridge.errors import PilotseatError
from bridge.flying.events import Strayed
from bridge.flying.exercise import load_exercise
from bridge.flying.fleet import Fleet
from tools.flying import Flights


def scenario(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" if ">" in line else f"00:00:00.00>{line}\n" for line in lines), "utf-8-sig")
    return path


def test_old_habits_subfolders_routes_and_runways_are_all_taken(tmp_path):
    scenario(tmp_path / "Parts" / "second.scn", "CRE KLM206,B738,52,3,0.,FL140,250.")
    scenario(tmp_path / "Parts" / "First.scn", "CRE %0,B738,52,3.5,90,FL120,250", "PCALL second")
    path = scenario(
        tmp_path / "lessons" / "my scenario.scn",
        "DEFWPT ZL006,52.2,3.9",
        "CRE KLM204,B738,52,3.5,90,FL100,250",
        "ADDWPT KLM204,52.1,3.7",
        "ADDWPT KLM204,SPY",
        "DEST KLM204,EHAM",
        "CRE KLM207 B738 EHAM RWY27 * 3000 200",
        r"PCALL parts\first.scn KLM205",
        "ALT NOBODY,FL100",
    )
    sky = Flights(load_exercise(path), fleet=Fleet)
    assert set(sky.states) == {"KLM204", "KLM205", "KLM206", "KLM207"}
    assert (sky.states["KLM206"].track_deg, sky.states["KLM207"].track_deg) == pytest.approx((0, 267), abs=1)
    assert (set(sky.fleet.chart.fixes), "27" in sky.fleet.chart.runways) == ({"ZL006", "SPY", "EHAM"}, True)
    assert ["NOBODY" in refusal for refusal in sky.refusals] == [True]
    sky.fleet.obey("KLM204", read("climb to FL120, direct SPY"))
    sky.fleet.obey("KLM205", read("direct ZL006"))
    sky.fly(700)
    assert sky.states["KLM204"].altitude_ft == pytest.approx(12000, abs=1)
    for callsign, fix, miles in (("KLM204", "SPY", 5), ("KLM205", "ZL006", 0.3)):  # BlueSky cuts the corner at SPY
        assert min(distance_nm(state.position, sky.fleet.chart.fixes[fix]) for state in sky.tracks[callsign]) < miles


def test_nothing_takes_an_aircraft_off_its_clearance_without_a_word(tmp_path):
    meeting = ("CRE A1,B738,52,3,90,FL100,250", "CRE A2,B738,52,3.4,270,FL100,250", "CRE A3,B738,54,3,90,FL100,250")
    path = scenario(tmp_path / "a.scn", "ASAS ON", "RESO MVP", *meeting, "00:00:30.00>HDG A3,180")
    sky = Flights(load_exercise(path), fleet=Fleet)
    for callsign in ("A1", "A3"):
        sky.fleet.obey(callsign, read("heading 090"))
    sky.fly(100)
    assert all(abs(state.track_deg - 90) < 0.1 for state in sky.tracks["A1"])
    assert sky.refusals == ["RESO MVP is left out, since it would turn aircraft off their clearances"]
    assert [event for event in sky.events if isinstance(event, Strayed)] == [Strayed("A3", "heading")]


def test_a_scenario_that_makes_no_aircraft_stops_with_the_cause(tmp_path):
    path = scenario(tmp_path / "a.scn", "CRE KLM204,B738,NOPLACE,90,FL100,250", "PCALL gone", "01:00:00.00>HOLD")
    with pytest.raises(PilotseatError, match=r"makes no aircraft.*NOPLACE.*gone"):
        Flights(load_exercise(path), fleet=Fleet)


def test_a_turn_after_a_fix_begins_over_it_and_not_with_the_turn_of_the_old_route(tmp_path):
    points = ("DEFWPT AB123,52,4.2", "DEFWPT SOUTH,51.8,4.15", "DEFWPT LAST,51.5,4.15")
    route = ("CRE {},B738,52,4,90,FL100,250", "ADDWPT {} AB123", "ADDWPT {} SOUTH", "ADDWPT {} LAST")
    lines = [line.format(callsign) for callsign in ("TURNS", "STAYS") for line in route]
    sky = Flights(load_exercise(scenario(tmp_path / "a.scn", *points, *lines)), fleet=Fleet)

    def turn_after(fix):
        return [Command(action="heading", value=360, when={"event": "fix", "value": fix})]

    for callsign in ("TURNS", "STAYS"):
        sky.fleet.obey(callsign, turn_after("AB123"))
    sky.fly(75)
    sky.fleet.obey("STAYS", turn_after("SOUTH"))
    sky.fly(250)
    fixes = sky.fleet.chart.fixes
    assert max(state.track_deg % 359 for state in sky.tracks["TURNS"]) < 91
    assert abs(turn_to(sky.states["TURNS"].track_deg, 0)) < 1
    for callsign, fix in (("TURNS", "AB123"), ("STAYS", "SOUTH")):
        assert min(distance_nm(state.position, fixes[fix]) for state in sky.tracks[callsign]) < 0.2
