"""Simulators that start again, share a name, or send a faulty picture."""

import math

import pytest

from bridge.recording import Recording, runs_of

TURN = "Speedbird 12, turn left heading 270"
HAND_OFF = "Speedbird 12, contact tower 119.2"
SPEEDBIRD = {"callsign": "BAW12", "frequency": "118.1"}


def test_a_clock_that_goes_back_begins_a_new_run(start, bare):
    with start() as daemon, bare(daemon) as wire:
        wire.send("control", settings={"emergencies": [{"callsign": "BAW12", "kind": "medical", "time_s": 5}]})
        for run in range(3):
            for time in (0, 60):
                wire.send("traffic", time=time, aircraft=[SPEEDBIRD])
            assert wire.next("call")["seq"] == 2 * run + 1
            reply = wire.ask("1", HAND_OFF, frequency="118.1")
            assert (reply["kind"], reply["seq"]) == ("readback", 2 * run + 2)
        wire.send("traffic", time=59.5, aircraft=[SPEEDBIRD])  # only a jitter
        assert wire.ask("1", HAND_OFF, frequency="118.1") == reply
    with Recording(daemon.record) as recording:
        assert [(run.number, run.instructions) for run in runs_of(recording)] == [(1, 1), (2, 1), (3, 1)]


@pytest.mark.parametrize("pictures", [False, True])
@pytest.mark.parametrize(
    ("time", "text", "new"),
    [(5, TURN, True), (30, TURN, True), (20, HAND_OFF, True), (20, TURN, False), (100, TURN, False)],
)
def test_an_id_counted_from_1_again_is_told_from_a_repeat_by_its_time(wire, pictures, time, text, new):
    if pictures:
        wire.send("traffic", time=10, aircraft=[SPEEDBIRD])
    wire.ask("1", TURN, time=20), wire.ask("2", TURN, time=100)
    assert wire.ask("1", text, time=time)["seq"] == (3 if new else 1)


@pytest.mark.parametrize(
    ("own_connection", "offset_s", "callsign"),
    [(True, -500, "BAW12"), (True, 500, "BAW12"), (True, 0, "DLH4"), (False, -500, "BAW12")],
)
def test_the_second_of_two_simulators_on_one_name_is_told_and_the_first_goes_on(
    start, bare, own_connection, offset_s, callsign
):
    with start() as daemon, bare(daemon) as first, bare(daemon) as other:
        second, codes = other if own_connection else first, []
        for time in range(1000, 1004):
            for sender, fields in ((first, (time, SPEEDBIRD)), (second, (time + offset_s, {"callsign": callsign}))):
                sender.send("traffic", time=fields[0], aircraft=[fields[1]])
                sender.send("resend", id="done")  # its error shows that the picture has been dealt with
                while (error := first.next("error")).get("id") != "done":
                    codes.append((sender is second, error["code"]))
        assert codes == [(True, "two_simulators")] * (4 if own_connection else 3)
        assert first.ask("a", TURN)["kind"] == "readback"
        assert "two simulators" in first.next("heartbeat")["warnings"][0]
    with Recording(daemon.record) as recording:
        assert len(runs_of(recording)) == 1 or not own_connection


def test_a_simulator_that_hangs_up_and_starts_again_is_no_rival(start, bare):
    with start() as daemon:
        for time in (500, 0):
            with bare(daemon) as simulator:
                simulator.send("traffic", time=time, aircraft=[SPEEDBIRD])
                assert simulator.ask("1", HAND_OFF, frequency="118.1")["kind"] == "readback"


def test_two_senders_of_one_story_are_not_two_simulators(start, bare):
    with start() as daemon, bare(daemon) as first, bare(daemon) as second:
        for time in range(6):
            sender = (first, second)[time % 2]
            sender.send("traffic", time=10 * time, aircraft=[SPEEDBIRD])
            sender.send("resend", id="done")
            assert first.next("error")["id"] == "done"


def test_a_fault_in_one_aircraft_spares_the_picture_and_is_reported(start, bare):
    aircraft = [SPEEDBIRD | {"lat": math.nan, "lon": 1}, {"lat": 1}, {"callsign": "DLH4"}, {"callsign": "DLH4"}, 7]
    with start() as daemon, bare(daemon) as wire:
        wire.send("traffic", time=0, aircraft=aircraft)
        bad, shared = wire.next("error"), wire.next("error")
        wire.send("traffic", time=1, aircraft=[SPEEDBIRD, *aircraft[2:4]])  # it is said once
        assert wire.ask("a", TURN)["kind"] == "readback"
    assert (bad["code"], shared["code"]) == ("bad_aircraft", "duplicate_callsign")
    assert all(part in bad["message"] for part in ("BAW12: lat", "aircraft.1: callsign", "aircraft.4"))
    assert "DLH4" in shared["message"]
    with Recording(daemon.record) as recording:
        assert next(recording.events(topics=["traffic"])).fields["aircraft"] == [SPEEDBIRD | {"lon": 1}, *aircraft[2:4]]
