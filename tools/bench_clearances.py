"""How many generated clearances, and how many published restrictions, BlueSky's aircraft really fly.

Each clearance is spoken to its own aircraft and goes through the listener, the pilot's judgement and the cockpit.
The verdict is read from the track. One that is asked about, refused or misheard counts as not flown. With
--no-listener the same clearances are given as commands, so the difference between two runs is the listener's.
"""

import argparse
import random
from collections import Counter

from agent.phraseology.callsigns import Airlines
from agent.readback.listener import Listener
from bridge.flying.exercise import load_exercise
from bridge.flying.notices import notice
from bridge.messages.controls import PilotSettings
from tools.clearances import KINDS, Draw, restrictions
from tools.clearances.cases import FLY_S
from tools.clearances.speech import spoken
from tools.flying import Sky

AIRLINES = {"en": ["BAW", "DLH", "AFR", "KLM", "DAL", "UAL"], "zh": ["CCA", "CES", "CSN", "CHH", "CSC", "CXA"]}


def fly(chart, cases, seconds, listener, dice):
    """Each case's track for its number of `seconds`, and what was said and told about it."""
    numbers = dice.sample(range(1000, 9000), len(cases))
    named = {
        f"{dice.choice(AIRLINES[chart.language])}{number}": case for number, case in zip(numbers, cases, strict=True)
    }
    # An outline far around it all, so that no aircraft is taken away for leaving the chart.
    lat, lon = next(iter(chart.fixes.values()))
    wide = chart.model_copy(update={"sector": [(lat - 9, lon), (lat + 9, lon)], "frequency": None})
    sky = Sky(wide, [case.flight | {"callsign": name} for name, case in named.items()], PilotSettings(conflicts="off"))
    said, airlines = {name: [] for name in named}, Airlines()
    for second in range(max(seconds, default=0)):
        due = {name: case.said[second] for name, case in named.items() if second in case.said}
        if due:
            sky.look()
            for name in due.keys() & sky.traffic.keys():
                text = spoken(sky.traffic[name], due[name], chart.language, airlines, random.Random(name))
                answer = sky.say(text, listener) if listener else sky.clear(name, due[name])
                said[name].append(f"{text} -> {answer.reply.text}")
        sky.fly(1)
        for name in (name for name, most in zip(named, seconds, strict=True) if most == second + 1):
            sky.remove(name)
    for event in sky.events:
        if told := notice(event):
            said[event.callsign].append(told.english)
    return [(sky.tracks[name], said[name]) for name in named]


def is_flown(case, track):
    try:
        return bool(case.flown(track))
    except (StopIteration, ValueError, TypeError, IndexError):  # what the verdict looks for is not in the track
        return False


def clearances(chart, each, listener, dice, kinds=tuple(KINDS)):
    """For each clearance: its kind, whether it was flown, and what to print if not."""
    made = []
    for kind in kinds:
        tries = (KINDS[kind](Draw(chart, dice)) for _ in range(30 * each) if chart.runways or not _on_runway(kind))
        made += [(kind, case) for _, case in zip(range(each), filter(None, tries), strict=False)]
    flown = fly(chart, [case for _, case in made], [FLY_S] * len(made), listener, dice)
    for (kind, case), (track, said) in zip(made, flown, strict=True):
        yield kind, is_flown(case, track), f"{kind}: {case.flight} {said}"


def _on_runway(kind):
    return KINDS[kind].__module__.endswith("runways")


def published(chart, listener, dice, most=None):
    """For each restriction: whether the type can meet it, whether it did, and what to print if not."""
    ways = list(restrictions.ways(chart, dice))
    ways = ways if most is None else dice.sample(ways, min(most, len(ways)))
    seconds = [restrictions.seconds(way, chart) for way in ways]
    for way, (track, said) in zip(ways, fly(chart, ways, seconds, listener, dice) if ways else (), strict=True):
        for leg, axis, possible, met, state in restrictions.verdicts(way, track, chart):
            there = state and f"{state.altitude_ft:.0f} ft, {state.airspeed_kt:.0f} kt"
            yield possible, met, f"{axis} of {leg}: {there}; {way.flight} {said}"


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    shipped = ["approach-en", "approach-zh", "area-zh"]
    parser.add_argument("exercises", nargs="*", default=shipped, help="or openScope airports, whose charts are used")
    parser.add_argument("--each", type=int, default=5, help="clearances of each kind on each chart")
    parser.add_argument("--kinds", nargs="*", choices=list(KINDS), default=list(KINDS), metavar="KIND")
    parser.add_argument("--no-listener", action="store_true", help="each clearance is heard as it was meant")
    parser.add_argument("--ways", type=int, help="through each chart's SIDs and STARs, drawn by lot; by default all")
    parser.add_argument("--model", help="instead of the shipped one")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dice, listener = random.Random(args.seed), None if args.no_listener else Listener(args.model)
    given, flown, limits = Counter(), Counter(), Counter()
    for source in args.exercises:
        chart = load_exercise(source).chart
        for kind, was_flown, account in clearances(chart, args.each, listener, dice, args.kinds) if args.kinds else ():
            given[kind], flown[kind] = given[kind] + 1, flown[kind] + was_flown
            if not was_flown:
                print(f"missed at {chart.name}: {account}")
        for possible, met, account in published(chart, listener, dice, args.ways):
            limits[possible, met] += 1
            if possible and not met:
                print(f"missed at {chart.name}: {account}")
    print(", ".join(f"{kind} {flown[kind]}/{given[kind]}" for kind in given))
    print(f"clearances of {len(given)} kinds flown: {share(flown.total(), given.total())}")
    met, beyond = limits[True, True], limits[False, True] + limits[False, False]
    print(f"restrictions met: {share(met, met + limits[True, False])}, leaving out {beyond} that the type cannot meet")


if __name__ == "__main__":
    main()
