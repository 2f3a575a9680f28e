"""Sends a daemon of its own malformed messages, and checks that each gets one error and that the daemon goes on.

Among them go messages that are well formed but absurd, on which the daemon must not fail either.

python -m tools.check_malformed [MESSAGES]
"""

import copy
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgpack
import zmq

from agent.daemon.dispatcher import IN_TOPICS
from agent.launch.spawn import Running, spawn
from bridge import messages
from bridge.wire.sockets import open_socket
from tools.workload import Sky

BATCH = 200
ABSURD_PER_BATCH = 10
ODD_VALUES = [
    *(None, True, 0, -1, 2**63, -(2**63), 1e308, -1e308, 1e-308, float("nan"), float("inf"), 89.99, -90),
    *("", " ", "\0", "\n", "x" * 5000, "9" * 900, "東方" * 400, "'; --", "%s {0}", "\u202e🛫", b"\xff\xfe"),
    *([], [[]], [None], {}, {1: 2}, {"callsign": {}}, msgpack.ExtType(1, b"x"), msgpack.Timestamp(0)),
]


def _well_formed(dice: random.Random, sky: Sky) -> tuple[str, dict]:
    fields = {
        "instruction": {
            "id": f"{dice.getrandbits(64):x}",
            "text": sky.instruction(),
            "time": 1.0,
            "frequency": "120.35",
        },
        "traffic": {"time": dice.uniform(0, 600), "aircraft": sky.picture(0)},
        "resend": {"from_seq": 10**9, "to_seq": 10**9},
        "reset": {},
        "control": {"settings": {"error_rate": 0.5, "check_in": True}, "simulator": {"pace": 2}},
    }
    topic = dice.choices(list(fields), [4, 4, 1, 1, 2])[0]
    return topic, {"v": 1, "exercise": "odd", **copy.deepcopy(fields[topic])}


def _spoil_value(dice: random.Random, holder: dict | list) -> None:
    key = dice.choice(list(holder)) if isinstance(holder, dict) else dice.randrange(len(holder))
    if isinstance(holder[key], dict | list) and holder[key] and dice.random() < 0.8:
        _spoil_value(dice, holder[key])
    elif dice.random() < 0.15:
        del holder[key]
    else:
        holder[key] = dice.choice(ODD_VALUES)


def spoilt(seed: int) -> Iterator[list[bytes]]:
    """Good messages, each with one thing done to it."""
    dice, sky = random.Random(seed), Sky(3, seed)
    while True:
        topic, fields = _well_formed(dice, sky)
        if dice.random() < 0.6:
            _spoil_value(dice, fields)
            yield [topic.encode(), msgpack.packb(fields)]
            continue
        name, body = topic.encode(), msgpack.packb(fields)
        at = dice.randrange(len(body))
        yield dice.choice(
            [
                [name, body[:at]],
                [name, body[:at] + dice.randbytes(1) + body[at + 1 :]],
                [name, body + dice.randbytes(3)],
                [name, dice.randbytes(dice.randrange(200))],
                [name, msgpack.packb(dice.choice(ODD_VALUES))],
                [name, b"\x91" * dice.randrange(1, 5000) + b"\0"],
                [name, dice.choice([b"\xdd", b"\xdf", b"\xdb"]) + b"\xff\xff\xff\xff"],
                [dice.randbytes(dice.randrange(20)), body],
                [name.upper(), body],
                [name + body],
                [name, body, body],
            ]
        )


def _is_malformed(frames: list[bytes]) -> bool:
    try:
        topic, fields = messages.decode(frames)
        messages.validate(topic, fields)
    except messages.RefusedError:
        return True
    return topic not in IN_TOPICS


def bombard(daemon: Running, count: int, seed: int = 0) -> dict:
    source, codes, absurd_codes, absurd_sent = spoilt(seed), Counter(), Counter(), 0
    with (
        zmq.Context() as context,
        open_socket(context, zmq.XPUB, daemon.inbound) as out,
        open_socket(context, zmq.SUB, daemon.outbound) as back,
        daemon.client("odd") as client,
    ):
        back.rcvtimeo = out.rcvtimeo = 30_000
        back.subscribe("error")
        back.subscribe("heartbeat")
        out.recv()  # the daemon's subscription
        back.recv_multipart()
        back.unsubscribe("heartbeat")

        def errors() -> Iterator[dict]:
            while True:
                topic, fields = messages.decode(back.recv_multipart())
                if topic == "error":
                    yield fields

        for done in range(0, count, BATCH):
            malformed, absurd = [], []
            while len(malformed) < min(BATCH, count - done):
                frames = next(source)
                if _is_malformed(frames):
                    malformed.append(frames)
                elif messages.peek(frames[1])[0] == "odd":
                    absurd.append(frames)
            for frames in malformed:
                out.send_multipart(frames)
            codes.update(error["code"] for _, error in zip(malformed, errors(), strict=False))
            # The exercise's messages are taken in order, so the error for the last shows that all have been.
            for frames in [*absurd[:ABSURD_PER_BATCH], messages.encode("resend", exercise="odd", id="last")]:
                out.send_multipart(frames)
            absurd_sent += len(absurd[:ABSURD_PER_BATCH])
            while (error := next(errors())).get("id") != "last":
                absurd_codes[error["code"]] += 1
        client.reset()
        reply = client.ask("Speedbird 12, descend flight level 120")
    return {
        "errors": codes.total(),
        "codes": dict(codes),
        "absurd": absurd_sent,
        "failures": codes["internal"] + absurd_codes["internal"],
        "then": reply.callsign,
    }


if __name__ == "__main__":
    total = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as scratch, spawn(Path(scratch, "malformed.db")) as child:
        print(result := bombard(child, total))
        print(*(line for line in child.log.read_text().splitlines() if "Traceback" in line), sep="\n")
    sys.exit(result["errors"] != total or result["failures"] > 0 or result["then"] != "BAW12")
