"""How many accepted clearances BlueSky's aircraft really reach.

Seeded clearances go through the pilot's judgement and the adapter into BlueSky, one aircraft for each.
The verdict is read from BlueSky's own state. Listening is not part of this: each clearance is heard as meant.
"""

import argparse
import random
from collections import Counter
from itertools import pairwise

from agent.pilot import Settings
from bridge.aviation.commands import Command, Condition
from bridge.aviation.geometry import along_and_right, distance_nm, moved, turn_to
from bridge.aviation.levels import METRIC_FEET
from bridge.aviation.performance import TYPES, indicated_kt, sound_kt
from tools.flying import Sky

CENTRE, VARIATION_DEG, FLY_S, EVERY_S = (36.0, 115.0), -6, 1500, 2
KINDS = [
    "level",
    "metric",
    "rate",
    "heading",
    "turn",
    "speed",
    "mach",
    "direct",
    "offset",
    "hold",
    "then",
    "after_fix",
    "approach",
    "go_around",
    "takeoff",
]
FIXES = {f"FIX{letter}": moved(CENTRE, 30 * n, 35) for n, letter in enumerate("ABCDEFGHIJKL")}
RUNWAY = {"lat": CENTRE[0], "lon": CENTRE[1], "course_deg": 354, "elevation_ft": 400}
FAR = {"FAR": moved(CENTRE, 90, 400)}
CHART = {"fixes": FIXES | FAR, "runways": {"36": RUNWAY}, "variation_deg": VARIATION_DEG}


def level(feet, **more):
    return Command(action="level", value=feet, unit="ft", feet=feet, **more)


def turned(track):
    return sum(turn_to(one.track_deg, other.track_deg) for one, other in pairwise(track))


def case(kind, dice):
    """A flight, its clearance, and a test of its track."""
    name = dice.choice([name for name, can in TYPES.items() if can.max_kt >= 250])
    can, side = TYPES[name], dice.choice(["left", "right"])
    feet, sign = dice.randrange(5000, can.ceiling_ft - 3000, 1000), -1 if side == "left" else 1
    target = max(2000, feet + dice.choice([-1, 1]) * dice.randrange(1000, 13_000, 1000))
    fix, start = dice.choice(list(FIXES)), moved(CENTRE, dice.uniform(0, 360), dice.uniform(0, 20))
    speed_kt = can.unassigned_kt(0.8 * can.max_kt, feet)
    flight = {"type": name, "position": start, "altitude_ft": feet, "speed_kt": speed_kt}
    flight["heading_deg"] = dice.randrange(360)

    def at(feet):
        return lambda track: abs(track[-1].altitude_ft - feet) <= 50

    def passes(track):
        return min(distance_nm(state.position, FIXES[fix]) for state in track) <= 1

    if kind == "level":
        return flight, [level(target)], at(target)
    if kind == "metric":
        metres = min(METRIC_FEET, key=lambda metres: abs(METRIC_FEET[metres] - target))
        return (
            flight,
            [Command(action="level", value=metres, unit="m", feet=METRIC_FEET[metres])],
            at(METRIC_FEET[metres]),
        )
    if kind == "rate":
        rate = dice.randrange(1000, 4500, 500)

        def at_rate(track):
            return abs(max(abs(state.vertical_rate_fpm) for state in track) - rate) <= 100 and at(target)(track)

        return flight, [level(target), Command(action="vertical_rate", value=rate)], at_rate
    if kind == "heading":
        heading = (flight["heading_deg"] + dice.randrange(10, 350)) % 360 or 360

        def on_heading(track):
            return abs(turn_to(track[-1].heading_deg, heading + VARIATION_DEG)) <= 2 and sign * turned(track) > 0

        return flight, [Command(action="heading", value=heading, direction=side)], on_heading
    if kind == "turn":
        degrees = dice.choice([10, 20, 30, 45, 90, 180, 360])
        return (
            flight,
            [Command(action="turn", value=degrees, direction=side)],
            lambda t: abs(turned(t) - sign * degrees) <= 2,
        )
    if kind == "speed":
        knots = dice.randrange(140, 350, 10)
        return flight, [Command(action="speed", value=knots, unit="kt")], lambda t: abs(t[-1].airspeed_kt - knots) <= 3
    if kind == "mach":
        feet = flight["altitude_ft"] = min(dice.randrange(27_000, 40_000, 1000), can.ceiling_ft)
        flight["speed_kt"], mach = indicated_kt(can.max_mach - 0.06, feet), dice.randrange(70, 87) / 100
        clearance = [Command(action="speed", value=mach, unit="mach")]
        return flight, clearance, lambda track: abs(track[-1].groundspeed_kt / sound_kt(feet) - mach) <= 0.005
    if kind == "direct":
        return flight, [Command(action="direct", value=fix)], passes
    if kind == "hold":
        return flight, [Command(action="hold", value=fix)], lambda track: passes(track[-330:])
    if kind == "offset":
        miles, flight["heading_deg"], flight["route"] = dice.randrange(2, 11), None, ["FAR"]

        def beside(track):
            return abs(along_and_right(start, track[0].track_deg, track[200].position)[1] - sign * miles) <= 0.5

        return flight, [Command(action="offset", value=miles, direction=side)], beside
    if kind == "then":

        def in_order(track):
            turning = next((state for state in track if abs(turn_to(state.track_deg, track[0].track_deg)) > 1), None)
            return turning and abs(turning.altitude_ft - target) <= 100 and abs(turned(track) - sign * 40) <= 2

        then = Command(action="turn", value=40, direction=side, when=Condition(event="previous"))
        return flight, [level(target), then], in_order
    if kind == "after_fix":

        def only_after(track):
            leaving = next((state for state in track if abs(state.altitude_ft - feet) > 20), None)
            return leaving and distance_nm(leaving.position, FIXES[fix]) <= 1 and at(target)(track)

        target = min(max(target, feet - 8000), feet + 8000)
        after = level(target, when=Condition(event="fix", value=fix))
        return flight, [Command(action="direct", value=fix), after], only_after
    if kind == "takeoff":
        target = dice.randrange(3000, 9000, 1000)
        clearance = [level(target, when=Condition(event="airborne")), Command(action="takeoff", value="36")]
        return {"type": name, "runway": "36"}, clearance, at(target)
    return approach(kind, flight, side, dice)


def approach(kind, flight, side, dice):
    """From a base leg, a closing heading and the ILS; or, one time in three, its own way to the final."""
    sign, out_nm, angle = -1 if side == "left" else 1, dice.uniform(10, 16), dice.choice([20, 30, 45])
    joins = moved(CENTRE, RUNWAY["course_deg"] + 180, out_nm)
    closing = RUNWAY["course_deg"] - sign * angle
    flight |= {"position": moved(joins, closing + 180, dice.uniform(5, 9)), "speed_kt": dice.randrange(180, 240)}
    flight |= {"altitude_ft": dice.choice([2500, 3000, 3500]), "heading_deg": (360 - sign * 90) % 360}
    clearance = [Command(action="approach", value="36", type="ILS")]
    if dice.random() < 1 / 3:
        flight |= {"position": moved(CENTRE, dice.uniform(0, 360), dice.uniform(8, 20)), "heading_deg": None}
        flight["route"] = ["FAR"]
    else:
        clearance.insert(0, Command(action="heading", value=round(closing - VARIATION_DEG) % 360, direction=side))
    if kind == "go_around":
        clearance.append(Command(action="go_around", when=Condition(event="final", value=2)))
        return flight, clearance, lambda t: min(s.altitude_ft for s in t) < 1300 and t[-1].altitude_ft >= 3000

    def landed(track):
        last = track[-1]
        return len(track) < FLY_S / EVERY_S and distance_nm(last.position, CENTRE) < 0.2 and last.altitude_ft < 550

    return flight, clearance, landed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clearances", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dice = random.Random(args.seed)
    cases = {f"T{n}": (kind := KINDS[n % len(KINDS)], *case(kind, dice)) for n in range(args.clearances)}
    flights = [flight | {"callsign": callsign} for callsign, (_, flight, _, _) in cases.items()]
    sky = Sky(CHART, flights, Settings(conflicts="off"))
    sky.look()
    accepted = [
        callsign for callsign, (*_, said, _) in cases.items() if sky.clear(callsign, said).reply.kind == "readback"
    ]
    tracks = {callsign: [] for callsign in accepted}
    for _ in range(FLY_S // EVERY_S + 1):
        for callsign in tracks.keys() & sky.states.keys():
            tracks[callsign].append(sky.states[callsign])
        sky.fly(EVERY_S)
    missed = [callsign for callsign in accepted if not (tracks[callsign] and cases[callsign][3](tracks[callsign]))]
    for callsign in missed:
        _, flight, said, _ = cases[callsign]
        print("missed:", flight, [command.model_dump() for command in said], tracks[callsign][-1:])
    flown, failed = (Counter(cases[callsign][0] for callsign in group) for group in (accepted, missed))
    print(", ".join(f"{kind} {flown[kind] - failed[kind]}/{flown[kind]}" for kind in KINDS))
    print(
        f"{len(cases)} clearances, {len(accepted)} accepted, {len(accepted) - len(missed)} reached "
        f"({100 - 100 * len(missed) / len(accepted):.1f}%); BlueSky refused {len(sky.refusals)} commands"
    )


if __name__ == "__main__":
    main()
