"""The Python client as it starts, and while the daemon is away or held up."""

import time

import pytest

from bridge.client import Client
from bridge.messages import RefusedError
from bridge.wire.sockets import free_endpoints

TURN = "Speedbird 12, turn left heading 270"


def test_a_new_client_that_speaks_at_once_gets_its_reply(start, monkeypatch):
    # So that the first heartbeat is not hurried, and would come after a reply.
    monkeypatch.setattr("agent.daemon.ports.Ports.newcomer", property(lambda _: False, lambda *_: None), raising=False)
    monkeypatch.setattr("agent.daemon.loop.HEARTBEAT_S", 0.1)
    with start() as daemon:
        for _ in range(5):
            with daemon.client() as client:
                id = client.say(TURN)
                assert client.receive(10).id == id


def test_closing_first_sends_what_is_queued(start):
    with start() as daemon:
        with daemon.client() as client:
            for _ in range(3):
                client.say(TURN)
        with daemon.client() as client:
            assert client.ask(TURN).seq == 4


def test_instructions_given_in_an_outage_time_out_together_and_none_is_flown_later(start, monkeypatch):
    endpoints = free_endpoints()
    with Client(*endpoints) as client:
        with monkeypatch.context() as impatient:
            impatient.setattr("bridge.client.GIVE_UP_S", 0.2)
            ids = [client.say(TURN) for _ in range(5)]
        time.sleep(0.25)
        errors = [client.receive(0) for _ in ids]
        assert [(error.id, error.code) for error in errors] == [(id, "timeout") for id in ids]
        assert "never sent" in errors[0].message
        with start(*endpoints):
            assert client.ask(TURN).seq == 1


def test_what_lay_unread_for_longer_than_a_sender_waits_is_not_flown(start, bare, monkeypatch):
    held_up = []
    monkeypatch.setattr("agent.daemon.archive.Archive.tend", lambda _: held_up and time.sleep(held_up.pop()))
    with start() as daemon, bare(daemon) as wire:
        monkeypatch.setattr("agent.daemon.loop.GIVE_UP_S", 0.4)
        held_up.append(0.5)
        while held_up:
            time.sleep(0.001)
        wire.send("instruction", id="given up", text=TURN)
        wire.send("control", status=True)
        wire.next("status")
        monkeypatch.setattr("agent.daemon.loop.GIVE_UP_S", 60)
        reply = wire.ask("next", TURN)
    assert (reply["id"], reply["seq"]) == ("next", 1)


def test_a_control_is_acknowledged_and_carried_out_once_also_across_a_restart(start, bare):
    order = {"id": "c1", "say": {"callsign": "BAW12", "text": "Bird strike"}}
    with start() as daemon, bare(daemon) as wire:
        wire.send("traffic", time=0, aircraft=[{"callsign": "BAW12"}])
        wire.send("control", **order)
        assert [wire.next("call", "ack").get("id") for _ in range(2)] == [None, "c1"]
    with start() as daemon, bare(daemon) as wire:
        wire.send("control", **order)
        assert wire.next("call", "ack") == {"exercise": "default", "id": "c1"}
        wire.send("control", id="c1", say={"callsign": "BAW12", "text": "Another"})
        assert wire.next("call", "ack")["seq"] == 2


def test_the_client_repeats_a_control_until_it_is_acknowledged(start, monkeypatch):
    take, lost = Client._take, []

    def lose_the_first_ack(client, frames):
        lost.append(frames) if frames[0] == b"ack" and not lost else take(client, frames)

    monkeypatch.setattr(Client, "_take", lose_the_first_ack)
    with start() as daemon, daemon.client() as client:
        client.traffic(0, [{"callsign": "BAW12"}])
        client.control(emergency={"callsign": "BAW12", "kind": "medical"}, wait=True)
        assert lost and client.ask(TURN).seq == 2
        with pytest.raises(RefusedError, match="DLH4 is not in the traffic"):
            client.control(end_emergency="DLH4", wait=True)
