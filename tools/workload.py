"""Seeded traffic and instructions, and a sender that keeps many exercises busy. The daemon's checks share them."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import zmq

from agent.launch.spawn import Running
from bridge import messages
from bridge.aviation.geometry import moved
from bridge.client import GIVE_UP_S
from bridge.wire.sockets import open_socket

PILOTSEAT = Path(sys.executable).with_name("pilotseat")
AIRLINES = {"CCA": "国航", "CES": "东方", "CSN": "南方", "BAW": "Speedbird", "DLH": "Lufthansa", "AFR": "Air France"}
FIXES = ["DOGAR", "LADIX", "BOBAK", "GITUM", "OSUBA", "TONIL", "AVBOX", "DUMAP", "ELKUR", "IDKEX"]
RADIO_DIGITS = str.maketrans("0123456789", "洞幺两三四五六拐八九")
ENGLISH_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "niner"]
CROSSING_S = 1800


def milliseconds(call: Callable, *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


class Sky:
    """Aircraft that cross a sector over and over, and things to say to them, half in Chinese and half in English."""

    def __init__(self, aircraft: int, seed: int = 0) -> None:
        dice = self._dice = random.Random(seed)
        self.callsigns = [
            f"{list(AIRLINES)[n % 6]}{number}" for n, number in enumerate(dice.sample(range(100, 10_000), aircraft))
        ]
        spread_deg = 0.25 * aircraft**0.5
        self._flights = [
            (
                (35 + dice.uniform(-spread_deg, spread_deg), 115 + dice.uniform(-spread_deg, spread_deg)),
                dice.randrange(360),
                dice.randrange(380, 480),
                1000 * dice.randrange(20, 36),
                dice.choice([0, 0, 0, 200, -200]),
                dice.uniform(0, CROSSING_S),
                dice.sample(FIXES, 5),
            )
            for _ in range(aircraft)
        ]

    def picture(self, time_s: float) -> list[dict]:
        aircraft = []
        for callsign, (middle, track, speed, feet, rate, phase_s, fixes) in zip(
            self.callsigns, self._flights, strict=True
        ):
            since_s = (time_s + phase_s) % CROSSING_S - CROSSING_S / 2
            lat, lon = moved(middle, track, speed * since_s / 3600)
            state = {"lat": round(lat, 5), "lon": round(lon, 5), "altitude_ft": round(feet + rate * since_s / 60)}
            motion = {"track_deg": track, "groundspeed_kt": speed, "vertical_rate_fpm": rate}
            aircraft.append({"callsign": callsign, **state, **motion, "type": "A320", "fixes": fixes})
        return aircraft

    def instruction(self) -> str:
        dice = self._dice
        which = dice.randrange(len(self.callsigns))
        name, number = AIRLINES[self.callsigns[which][:3]], self.callsigns[which][3:]
        heading, side = f"{dice.randrange(10, 361, 10):03}", dice.randrange(2)
        squawk, fix = f"{dice.randrange(0o1000, 0o7000):o}", dice.choice(self._flights[which][-1])
        if name.isascii():
            items = [
                f"{dice.choice(['descend flight level 1', 'climb flight level 3'])}{dice.randrange(8, 10)}0",
                dice.choice([f"turn {['left', 'right'][side]} heading {heading}", f"proceed direct {fix}"]),
                f"reduce speed {dice.randrange(250, 290, 10)} knots",
                f"squawk {squawk}",
            ]
            text = ", ".join([f"{name} {number}", *dice.sample(items, dice.choice([1, 1, 2]))])
            spelt = "".join(f"{ENGLISH_DIGITS[int(char)]} " if char.isdigit() else char for char in text)
            return dice.choice([text, spelt.replace(",", "").replace("  ", " ").strip()])
        items = [
            dice.choice(["下到四千八保持", "下降到5100米保持", "上到幺幺六保持", "上升到11900米"]),
            dice.choice([f"{'左右'[side]}转航向{heading.translate(RADIO_DIGITS)}", f"直飞{fix}"]),
            f"减速到{dice.randrange(250, 290, 10)}",
            f"应答机{squawk.translate(RADIO_DIGITS)}",
        ]
        return "，".join([name + number.translate(RADIO_DIGITS), *dice.sample(items, dice.choice([1, 1, 2]))])


@dataclass
class Driven:
    latencies_s: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    repeats: int = 0
    unanswered: int = 0
    seconds: float = 0.0

    def check(self) -> None:
        if self.errors or self.unanswered:
            raise RuntimeError(f"{self.unanswered} unanswered; errors: {self.errors[:3]}")


def drive(
    daemon: Running,
    count: int,
    exercises: int = 1,
    aircraft: int = 10,
    *,
    texts: Sequence[str] = (),
    pictures_every: int = 0,
    on_reply: Callable[[int], None] = lambda _: None,
) -> Driven:
    """Send `count` instructions, each exercise's next as soon as its last is answered.

    Each exercise gets a picture first (none if `aircraft` is 0), and another after every `pictures_every` instructions.
    """
    skies = {f"exercise-{n}": Sky(aircraft, n) for n in range(exercises)}
    sent, waiting, result = dict.fromkeys(skies, 0), {}, Driven()
    run, total = f"{time.time_ns():x}", 0
    with (
        zmq.Context() as context,
        open_socket(context, zmq.XPUB, daemon.inbound) as out,
        open_socket(context, zmq.SUB, daemon.outbound) as back,
    ):

        def picture(name: str) -> None:
            time_s = float(sent[name])
            out.send_multipart(
                messages.encode("traffic", exercise=name, time=time_s, aircraft=skies[name].picture(time_s))
            )

        def ask(name: str) -> None:
            nonlocal total
            if total == count:
                return
            if pictures_every and sent[name] and sent[name] % pictures_every == 0:
                picture(name)
            text = texts[total % len(texts)] if texts else skies[name].instruction()
            sent[name], total = sent[name] + 1, total + 1
            frames = messages.encode("instruction", exercise=name, id=f"{run}-{total}", text=text)
            waiting[f"{run}-{total}"] = (name, frames, time.perf_counter())
            out.send_multipart(frames)

        for topic in ("reply", "error", "scene", "heartbeat"):
            back.subscribe(topic)
        if not (out.poll(30_000) and back.poll(30_000)):
            raise TimeoutError("the daemon is not there")
        back.unsubscribe("heartbeat")
        for name in skies if aircraft else ():
            picture(name)
        while back.poll(300):  # until the first pictures are taken in and tagged
            back.recv_multipart()
        back.unsubscribe("scene")
        started = time.perf_counter()
        for name in skies:
            ask(name)
        while waiting:
            if not back.poll(1000):
                for id, (name, frames, since) in list(waiting.items()):
                    if time.perf_counter() - since > GIVE_UP_S:
                        result.unanswered += 1
                        del waiting[id]
                        ask(name)
                    else:
                        result.repeats += 1
                        out.send_multipart(frames)
                continue
            topic, fields = messages.decode(back.recv_multipart())
            if topic == "error":
                result.errors.append(fields["message"])
            if fields.get("id") in waiting:
                name, _, since = waiting.pop(fields["id"])
                if topic == "reply":
                    result.latencies_s.append(time.perf_counter() - since)
                    on_reply(len(result.latencies_s))
                ask(name)
        result.seconds = time.perf_counter() - started
    return result
