"""The processor time that the pilot takes to see a picture and to answer, listening aside, as the traffic grows."""

import random
import statistics
import time

from agent.phraseology.callsigns import Airlines
from agent.phraseology.phrases import read
from agent.pilot import Pilot, Settings
from agent.readback.heard import Addressee, Heard
from bridge.messages import Control
from bridge.traffic import Aircraft

CLEARANCES = ["maintain FL240", "turn left heading 270, speed 250 knots", "squawk 4321", "direct DOGAR"]
QUESTIONS = [
    "say level, say heading, say speed",
    "say position",
    "say persons on board, say endurance",
    "say alternate",
    "say estimate",
    "do you have the traffic in sight",
]
BUSY = Settings(check_in=True, reports=True, requests_per_hour=6)


def place(dice):
    """In a square of 300 miles, whatever the count."""
    return dice.uniform(33.5, 38.5), dice.uniform(112, 118)


def picture(count, dice):
    return [
        Aircraft(
            callsign=f"CES{1000 + n}",
            type="A320",
            **dict(zip(("lat", "lon"), place(dice), strict=True)),
            altitude_ft=dice.randrange(10_000, 37_000, 1000),
            track_deg=dice.uniform(0, 360),
            groundspeed_kt=dice.uniform(300, 480),
            vertical_rate_fpm=dice.choice([0, 0, 0, 1500, -1500]),
            frequency=f"{120 + n % 10}.5",
            route=["DOGAR"],
        )
        for n in range(count)
    ]


def milliseconds(work, *arguments):
    start = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - start)


def figures(times):
    return f"{statistics.median(times):6.3f} {statistics.quantiles(times, n=20)[-1]:6.3f}"


def main():
    dice, airlines = random.Random(0), Airlines()
    chart = {"fixes": {name: place(dice) for name in ("DOGAR", *(f"P{n}" for n in range(199)))}}
    print("Milliseconds: the median, and the 95th percentile. The chart has 200 fixes.")
    print("aircraft            see  see, with calls      clearance       question")
    for count in (20, 500, 2000):
        traffic, plain, busy = picture(count, dice), Pilot(airlines=airlines), Pilot(BUSY, airlines)
        seen, calling, cleared, asked = [], [], [], []
        for pilot in (plain, busy):
            pilot.control(Control(chart=chart))
        for n in range(300):
            seen.append(milliseconds(plain.see, n, traffic))
            calling.append(milliseconds(busy.see, n, traffic))
            for texts, times in ((CLEARANCES, cleared), (QUESTIONS, asked)):
                aircraft, commands = dice.choice(traffic), tuple(read(texts[n % len(texts)]))
                heard = Heard("en", (Addressee(aircraft, airlines.words(aircraft, "en")),), commands=commands)
                times.append(milliseconds(busy.answer, heard, aircraft.frequency))
        print(f"{count:8}  {figures(seen)}    {figures(calling)}  {figures(cleared)}  {figures(asked)}")


if __name__ == "__main__":
    main()
