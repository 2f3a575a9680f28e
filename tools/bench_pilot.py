"""The processor time that the pilot takes to see a picture and to answer, listening aside, as the traffic grows."""

import random
import statistics
import time

from agent.phraseology.callsigns import Airlines
from agent.phraseology.phrases import read
from agent.pilot import Pilot
from agent.readback.heard import Addressee, Heard
from bridge.traffic import Aircraft

INSTRUCTIONS = ["maintain FL240", "turn left heading 270, speed 250 knots", "contact tower 118.1", "direct DOGAR"]


def picture(count, dice):
    """A square of 300 miles, whatever the count."""
    return [
        Aircraft(
            callsign=f"CES{1000 + n}",
            type="A320",
            lat=dice.uniform(33.5, 38.5),
            lon=dice.uniform(112, 118),
            altitude_ft=dice.randrange(10_000, 37_000, 1000),
            track_deg=dice.uniform(0, 360),
            groundspeed_kt=dice.uniform(300, 480),
            vertical_rate_fpm=dice.choice([0, 0, 0, 1500, -1500]),
        )
        for n in range(count)
    ]


def milliseconds(work, *arguments):
    start = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - start)


def main():
    dice, airlines = random.Random(0), Airlines()
    print("aircraft  see ms  answer ms (median, 95th percentile)  a fresh pilot's see and answer ms")
    for count in (20, 500, 2000):
        traffic, pilot, seen, answered, fresh = picture(count, dice), Pilot(airlines=airlines), [], [], []
        for n in range(400):
            aircraft, commands = dice.choice(traffic), tuple(read(INSTRUCTIONS[n % len(INSTRUCTIONS)]))
            heard = Heard("en", (Addressee(aircraft, airlines.words(aircraft, "en")),), commands=commands)
            seen.append(milliseconds(pilot.see, n, traffic))
            answered.append(milliseconds(pilot.answer, heard))
            new = Pilot(airlines=airlines)
            fresh.append(milliseconds(new.see, 0, traffic) + milliseconds(new.answer, heard))
        see, answer, both = map(statistics.median, (seen, answered, fresh))
        print(f"{count:8}  {see:6.3f}  {answer:6.3f} {statistics.quantiles(answered, n=20)[-1]:6.3f}  {both:28.3f}")


if __name__ == "__main__":
    main()
