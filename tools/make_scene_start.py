"""Fits the outlook that every library starts from: python -m tools.make_scene_start

It uses pilotseat's own invented airspaces alone. Make the default library again afterwards.
"""

import itertools
import json

from agent.scenes.sector import Sector
from bridge.files.output import write_over
from bridge.flying.exercise import load_exercise
from training.scenes.days import as_flows, sector_of, simulate_day
from training.scenes.examples import Examples
from training.scenes.history import coverage, cut
from training.scenes.labels import derive_labels
from training.scenes.outlook import START, fit_start
from training.scenes.simulate import KINDS, Airspace, simulate

MINUTES, EVERY_S = 480, 120
EXERCISES = ("approach-en", "approach-zh", "area-zh")


def simulated_days():
    for seed, (kind, rate) in enumerate(itertools.product(KINDS.values(), (30, 60, 100)), start=100):
        states, cleared = simulate(Airspace(*kind, rate, swell=0.4, swell_s=1_500), 0, MINUTES, seed)
        yield cut(states, cleared, Sector(coverage=coverage(states)), EVERY_S)
    for seed, (name, rate) in enumerate(itertools.product(EXERCISES, (30, 40, 50, 60))):
        exercise = as_flows(load_exercise(name), rate)
        yield cut(*simulate_day(exercise, 0, MINUTES, seed), sector_of(exercise.chart), EVERY_S)


if __name__ == "__main__":
    days = [Examples.of(scenes, derive_labels(scenes).codes) for scenes in simulated_days()]
    write_over(START, json.dumps(fit_start(days), indent=1).encode() + b"\n")
    print(f"Fitted {START} on {len(days)} days of {MINUTES // 60} hours, {sum(map(len, days)):,} scenes")
