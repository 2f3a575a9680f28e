"""A moment of a recording keeps its flights' plans and clearances, in BlueSky."""

from types import SimpleNamespace

import pytest

from agent.launch.spawn import in_thread
from agent.practice import exercise_of_moment, of_recording
from bridge.aviation.commands import Command, Condition
from bridge.aviation.geometry import distance_nm
from bridge.flying.events import Cleared, Landed, Refused
from bridge.flying.exercise import load_exercise
from bridge.flying.fleet import Fleet
from tools.flying import Flights

MOMENT_S, END_S = 135, 300
SAID = {
    15: "Speedbird 12A descend to 3000 feet",
    20: "Ryanair 82 runway 27 cleared for take-off",
    25: "Easy 45 hold at TIMBA",
    95: "Speedbird 12A turn right heading 240 cleared ILS approach runway 27",
    150: "Ryanair 82 climb FL100",
    200: "Lufthansa 9CK descend FL90",
}


@pytest.fixture(scope="module")
def again(tmp_path_factory, listener):
    """The exercise that is made of a lesson, and the lesson's aircraft when it ended."""
    folder, exercise = tmp_path_factory.mktemp("lesson"), load_exercise("approach-en")
    flights, told = Flights(exercise, fleet=Fleet), 0
    with in_thread(folder / "lesson.db", listener=listener) as daemon, daemon.client() as client:
        client.wait_ready()
        client.control(chart=exercise.chart)
        for seconds in range(5, END_S + 1, 5):
            client.traffic(flights.time, flights.fleet.traffic())
            client.control(cockpit=flights.fleet.feedback(flights.events[told:]))
            told = len(flights.events)
            if seconds in SAID:
                reply = client.ask(SAID[seconds])
                flights.fleet.obey(reply.callsign, reply.commands, seq=reply.seq)
            flights.fly(5)
        client.ask("Easy 45 say again")
    (folder / "again.toml").write_bytes(exercise_of_moment(of_recording(folder / "lesson.db", None, None, MOMENT_S)))
    return SimpleNamespace(exercise=load_exercise(folder / "again.toml"), last=flights.states)


def cleared(flights, callsign):
    told = (event for event in flights.events if isinstance(event, Cleared) and event.callsign == callsign)
    return [(command.action, command.value) for event in told for command in event.commands]


def test_left_alone_they_fly_their_clearances_also_after_the_recording_ends(again):
    flights = Flights(again.exercise, fleet=Fleet)
    flights.fly(END_S - MOMENT_S - 1)
    for callsign, then in again.last.items():
        assert distance_nm(flights.states[callsign].position, then.position) < 0.5
        assert flights.states[callsign].altitude_ft == pytest.approx(then.altitude_ft, abs=300)
    flights.fly(280)
    assert Landed("BAW12A", "27") in flights.events
    assert flights.fleet.cockpits["EZY45"].nav.holding_at is not None
    assert cleared(flights, "RYR82")[0] == ("level", 6_000)
    assert cleared(flights, "RYR82")[-1] == ("level", 10_000)
    assert ("approach", "27") in cleared(flights, "BAW12A")
    assert not [event for event in flights.events if isinstance(event, Refused)]


def test_they_are_on_their_procedures_and_the_trainee_comes_before_the_recording(again):
    flights = Flights(again.exercise, fleet=Fleet)
    level = {"action": "level", "value": 8_000, "unit": "ft", "feet": 8_000}
    flights.fleet.obey("DLH9CK", [Command(action="procedure", value="NORBO1A", direction="descend")])
    flights.fleet.obey("RYR82", [Command(**level, when=Condition(event="minutes", value=1))])
    flights.fly(80)
    cockpits = flights.fleet.cockpits
    assert cockpits["DLH9CK"].nav.fixes_ahead == ["KELDA", "MARLO"]
    assert cockpits["RYR82"].routing.procedures["SID"] == "WESKO1D"
    assert [cockpits[name].autopilot.vertical.level_ft for name in ("DLH9CK", "RYR82")] == [4_000, 8_000]
    assert ("level", 10_000) not in cleared(flights, "RYR82")
