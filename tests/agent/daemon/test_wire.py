"""The protocol, as a client in another language meets it."""

import re
from pathlib import Path

import msgpack
import zmq

from bridge import messages
from bridge.messages import MAX_MESSAGE_BYTES
from bridge.recording import Recording
from bridge.wire.sockets import DEFAULT_IN, DEFAULT_OUT, free_endpoints, open_socket
from tools.check_malformed import bombard
from tools.workload import Sky

DESCEND = "Speedbird 12, descend flight level 120"
TURN = "Speedbird 12, turn left heading 270"
SPEEDBIRD = {"callsign": "BAW12", "altitude_ft": 20000}


def test_an_instruction_is_read_back_in_either_language(wire):
    english, chinese = wire.ask("a", DESCEND), wire.ask("b", "东方五四两四，下到拐五保持")
    assert (english["id"], english["seq"], english["callsign"], english["delay_s"]) == ("a", 1, "BAW12", 0)
    assert [(each["action"], each["value"]) for each in english["commands"]] == [("level", 12000)]
    assert (chinese["seq"], chinese["commands"][0]["value"]) == (2, 7500)
    assert chinese["text"].endswith("东方5424")


def test_a_repeated_id_gets_the_same_reply_and_a_reused_one_an_error(wire):
    first = wire.ask("a", DESCEND)
    assert wire.ask("b", TURN)["seq"] == 2
    assert wire.ask("a", DESCEND) == first
    error = wire.ask("a", TURN)
    assert (error["id"], error["code"]) == ("a", "id_reused")


def test_a_reset_forgets_ids_and_traffic_but_not_seq(wire):
    wire.send("traffic", time=0, aircraft=[{"callsign": "DLH4"}])
    assert wire.ask("a", DESCEND)["kind"] == "silence"
    wire.send("reset")
    reply = wire.ask("a", TURN)
    assert (reply["kind"], reply["seq"]) == ("readback", 2)


def test_exercises_share_nothing(wire):
    wire.send("traffic", exercise="empty", time=0, aircraft=[])
    replies = [wire.ask("a", DESCEND, exercise=name) for name in ("empty", "other")]
    assert [(reply["kind"], reply["seq"]) for reply in replies] == [("silence", 1), ("readback", 1)]
    while (seq := wire.next("heartbeat")["seq"]) != {"empty": 1, "other": 1}:
        assert len(seq) < 2 or 0 in seq.values()


def test_resend_publishes_replies_and_calls_again_in_order(wire, monkeypatch):
    monkeypatch.setattr("agent.daemon.dispatcher.RESEND_PAGE", 2)
    wire.send("traffic", time=0, aircraft=[SPEEDBIRD])
    said = [wire.ask(str(n), TURN) for n in range(4)]
    wire.send("control", emergency={"callsign": "BAW12", "kind": "medical"})
    said.append(wire.next("call"))
    wire.send("resend", from_seq=2)
    assert [wire.next("reply", "call") for _ in range(4)] == said[1:]


def test_each_limit_has_a_named_refusal(start, bare):
    with start(limits={"exercises": 1}) as daemon, bare(daemon) as wire:
        assert "at most 10000 characters" in wire.ask("long", "a" * 10_001)["message"]
        huge = wire.ask("huge", "a" * MAX_MESSAGE_BYTES)
        assert (huge["id"], huge["code"]) == ("huge", "too_large")
        wire.send("traffic", time=0, aircraft=[SPEEDBIRD] * 2001)
        assert "at most 2000" in wire.next("error")["message"]
        wire.send("control", id="c", settings={"error_rate": 2})
        assert "error_rate" in wire.next("error")["message"]
        assert wire.ask("a", DESCEND)["kind"] == "readback"
        assert wire.ask("a", DESCEND, exercise="second")["code"] == "too_many_exercises"
        wire.out.send_multipart([b"instruction", msgpack.packb({"id": "old", "text": DESCEND})])
        assert wire.next("error")["code"] == "bad_version"


def test_malformed_messages_each_get_one_error(start):
    with start() as daemon:
        result = bombard(daemon, 1000)
    assert (result["errors"], result["failures"], result["then"]) == (1000, 0, "BAW12")


def test_a_flood_is_refused_and_holds_up_no_other_exercise(start, bare):
    with start(limits={"queue": 100}) as daemon, bare(daemon) as wire:
        for n in range(600):
            wire.send("instruction", exercise="flood", id=str(n), text=DESCEND)
        wire.send("instruction", exercise="quiet", id="mine", text=TURN)
        outcomes = [wire.next("reply", "error") for _ in range(601)]
    mine = next(place for place, each in enumerate(outcomes) if each["id"] == "mine")
    assert outcomes[mine]["kind"] == "readback"
    assert sum("kind" in each for each in outcomes[mine:]) > 90  # it went ahead of the flood's whole queue
    assert {each["code"] for each in outcomes if "code" in each} == {"queue_full"}


def test_scenes_are_tagged_and_traffic_is_echoed_to_whoever_asks(start):
    with start() as daemon, daemon.client(topics=["scene", "echo.traffic"]) as client:
        client.traffic(0, Sky(12).picture(0), weather="fine")
        echo, scene = client.receive(60), client.receive(60)
    assert (len(echo.aircraft), echo.weather) == (12, "fine")
    assert (scene.time, scene.aircraft_count) == (0, 12)
    assert scene.similar[0]["distance"] <= scene.similar[-1]["distance"]


def test_every_message_is_recorded_in_order_on_a_clock_that_never_goes_back(start, bare):
    with start(scene_period_s=0) as daemon, bare(daemon) as wire:
        for time in (500, 510, 0, 7):  # the simulator restarts
            wire.send("traffic", time=time, aircraft=[SPEEDBIRD])
        wire.ask("a", DESCEND), wire.ask("a", DESCEND), wire.ask("a", TURN)
    with Recording(daemon.record) as recording:
        begin, *events = (event for event in recording.events() if event.topic != "status")
    assert begin.fields["settings"]["pilot"]["seed"] == 0
    assert begin.fields["model"]["device"]
    assert [event.topic for event in events[5:]] == ["instruction", "heard", "reply", "repeat", "refused", "error"]
    assert [event.elapsed_s for event in events[:6]] == [0, 10, 10, 10, 17, 17]
    assert (events[2].topic, events[2].fields["cause"]) == ("reset", "clock")


def test_the_daemon_connects_to_a_simulator_that_binds_later(start):
    with start(*free_endpoints(), connect=True) as daemon, daemon.client(bind=True) as client:
        assert client.ask(DESCEND).kind == "readback"


def test_the_client_repeats_what_was_lost_and_fills_the_gap(start):
    """A relay in front of the daemon drops the first copy of each reply."""
    with start() as daemon, zmq.Context() as context:
        lossy = type(daemon)(daemon.inbound, free_endpoints()[0], daemon.record)
        with (
            open_socket(context, zmq.SUB, daemon.outbound) as source,
            open_socket(context, zmq.PUB, lossy.outbound, bind=True) as relay,
            lossy.client(from_seq=1) as client,
        ):
            source.subscribe("")
            seen, flown = set(), []
            while len(flown) < 3:
                if source.poll(10):
                    frames = source.recv_multipart()
                    if frames[0] != b"reply" or frames[1] in seen:
                        relay.send_multipart(frames)
                    seen.add(frames[1])
                if client.ready and b"asked" not in seen:
                    seen.add(b"asked")
                    ids = [client.say(TURN) for _ in range(3)]
                if isinstance(message := client.receive(0), messages.Call):
                    flown.append((message.seq, message.id))
    assert flown == list(enumerate(ids, start=1))


def test_the_protocol_pages_clients_work(start, capsys):
    page = (Path(__file__).parents[3] / "docs" / "protocol.md").read_text(encoding="utf-8")
    with start() as daemon:
        for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            example = example.replace(DEFAULT_IN, daemon.inbound).replace(DEFAULT_OUT, daemon.outbound)
            exec(example.replace("Client(exercise", f"Client({daemon.inbound!r}, {daemon.outbound!r}, exercise"), {})
    printed = capsys.readouterr().out
    assert "'value': 12000" in printed
    assert "1 CES5424" in printed
