"""The pilot's conflict warnings against what then happens in BlueSky.

Each encounter is an aircraft and three others on crossing tracks, some of them already climbing, descending or turning.
The first gets one clearance. The truth is BlueSky's own detector of lost separation, over the look-ahead.
"""

import argparse
import random
from collections import Counter

from agent.pilot import Settings
from bridge.aviation.commands import Command
from bridge.aviation.geometry import moved
from bridge.aviation.performance import TYPES, true_kt
from tools.flying import Sky

BATCH, LEAD_IN_S, OTHERS = 50, 30, 3
JETS = [name for name, can in TYPES.items() if can.ceiling_ft >= 39_000 and can.max_kt >= 320]


def clearance(flight, fix, dice):
    feet = flight["altitude_ft"] + dice.choice([-4, -3, -2, -1, 1, 2, 3, 4]) * 1000
    side, degrees = dice.choice(["left", "right"]), dice.randrange(10, 100, 5)
    heading = (flight["heading_deg"] + (degrees if side == "right" else -degrees)) % 360 or 360
    level = Command(action="level", value=feet, unit="ft", feet=feet)
    turn = Command(action="heading", value=heading, direction=side)
    return dice.choice(
        [
            [level],
            [level],
            [level, Command(action="vertical_rate", value=dice.choice([500, 1000, 3000]))],
            [turn],
            [level, turn],
            [Command(action="turn", value=degrees, direction=side)],
            [Command(action="direct", value=fix)],
            [Command(action="speed", value=round(flight["speed_kt"], -1) + dice.choice([-40, -20, 20]), unit="kt")],
        ]
    )


def encounter(number, dice):
    """Four flights whose tracks pass within a few miles of one point at about the same time."""
    meeting, feet = (20.0 + 4 * (number // 10), 4.0 * (number % 10)), dice.randrange(8000, 33_000, 1000)
    flights, meet_s = [], LEAD_IN_S + dice.uniform(90, 200)
    for n in range(OTHERS + 1):
        name, course = dice.choice(JETS), dice.randrange(360)
        altitude_ft = feet + (1000 * dice.randint(-3, 3) if n else 0)
        knots = TYPES[name].unassigned_kt(dice.randrange(240, 300), altitude_ft)
        aim = moved(meeting, dice.uniform(0, 360), dice.uniform(0, 10) if n else 0)
        start = moved(aim, course + 180, true_kt(knots, altitude_ft) * meet_s / 3600)
        flight = {"callsign": f"E{number}N{n}", "type": name, "position": start, "heading_deg": course}
        flights.append(flight | {"altitude_ft": altitude_ft, "speed_kt": knots})
    return flights, moved(meeting, dice.uniform(0, 360), dice.uniform(25, 40))


def batch(dice, settings, wind_kt):
    """(flagged, lost) for each encounter whose aircraft are still separated when the clearance is given."""
    import bluesky

    encounters = {f"FIX{number}": encounter(number, dice) for number in range(BATCH)}
    chart = {"fixes": {fix: place for fix, (_, place) in encounters.items()}}
    # 990 ft, because BlueSky's rounding counts some pairs at exactly 1,000 ft as too near.
    setup = ["CDMETHOD STATEBASED", f"ZONER {settings.separation_nm}", "ZONEDH 990"]
    setup += [f"WIND 30,20,{dice.randrange(1, 360)},{wind_kt}"] if wind_kt else []
    sky = Sky(chart, [flight for flights, _ in encounters.values() for flight in flights], settings, setup)
    sky.look()
    for fix, (flights, _) in encounters.items():
        for other in flights[1:]:
            if dice.random() < 0.4:
                sky.clear(other["callsign"], clearance(other, fix, dice))
    sky.fly(LEAD_IN_S)
    sky.look()
    already = {callsign for pair in bluesky.traf.cd.lospairs for callsign in pair}
    flagged = {
        own["callsign"]: bool(sky.clear(own["callsign"], clearance(own, fix, dice)).notes)
        for fix, ((own, *_), _) in encounters.items()
        if own["callsign"] not in already
    }
    lost = set()
    for _ in range(round(settings.look_ahead_s) + 1):
        sky.fly(1)
        lost |= {callsign for callsign, _ in bluesky.traf.cd.lospairs}
    return [(warned, callsign in lost) for callsign, warned in flagged.items()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encounters", type=int, default=600)
    parser.add_argument("--wind-kt", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dice = random.Random(args.seed)
    counts = Counter(each for _ in range(args.encounters // BATCH) for each in batch(dice, Settings(), args.wind_kt))
    caught, missed, false, quiet = (counts[warned, lost] for lost in (True, False) for warned in (True, False))
    print(f"{counts.total()} clearances, of which {caught + missed} lost separation in BlueSky")
    print(f"flagged: {caught} ({caught / (caught + missed):.1%})")
    print(f"false alarms: {false} ({false / (caught + false):.1%} of warnings, {false / (false + quiet):.1%} of safe)")


if __name__ == "__main__":
    main()
