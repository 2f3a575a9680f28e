"""Accuracy on simulated days at airports: python -m tools.check_scene_accuracy AIRPORT...

At each airport, with steady flows and with swelling ones, everything is learned from one day and tested on two others.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from agent.scenes.routes import Routes
from bridge.flying.exercise import load_exercise
from training.scenes import ASVM2L
from training.scenes.days import sector_of, simulate_day
from training.scenes.evaluation import IN_USE, RULES, Trial, trial
from training.scenes.examples import UNLABELLED, Examples
from training.scenes.forecasts import held_out
from training.scenes.history import cut
from training.scenes.labels import derive_labels
from training.scenes.learn import learn_metric, principal_metric
from training.scenes.peers import fit_peer, peers
from training.scenes.questions import most_doubted
from training.scenes.rules import classify

DAYS, MINUTES, EVERY_S = 3, 17 * 60, 120
SHARE, BATCHES = 0.3, 5
ACTIVE, RANDOM = "in use, 30% of the labels, as the committee asks", "in use, 30% of the labels, at random"


def days_at(exercise, steady, first_s):
    """The first day, and the others. Only the first day's flights make the forecasts."""
    flown = [simulate_day(exercise, first_s + day * 86_400, MINUTES, day, steady) for day in range(DAYS)]
    states = pd.concat(states.assign(flight=states["flight"] + day * 10**6) for day, (states, _) in enumerate(flown))
    sector = sector_of(exercise.chart)
    scenes = cut(states, [each for _, cleared in flown for each in cleared], sector, EVERY_S)
    examples = Examples.of(scenes, derive_labels(scenes).codes).labelled()
    first = examples.timeline_s < first_s + 86_400
    routes = Routes.of(scenes, until_s=first_s + 86_400)
    own = [held_out(examples[[row]], scenes, sector, routes).features for row in np.flatnonzero(first)]
    return replace(examples[first], features=np.vstack(own)), held_out(examples[~first], scenes, sector, routes)


def only(train, asked):
    """A derived label follows from the outcome, so that is hidden with it."""
    known = np.isin(np.arange(len(train)), asked)
    return replace(
        train, codes=np.where(known, train.codes, UNLABELLED), outcome=np.where(known, train.outcome, np.nan)
    )


def others(train, test):
    """The classes that the peers give, and those from a part of the labels."""
    plain = principal_metric(train.features)
    known, unseen = plain.place(train.features).astype(float), plain.place(test.features).astype(float)
    for name in ("LMNN", "NCA", "MCML"):
        root = fit_peer(peers()[name](), known, train.codes).components_.T
        metric = replace(plain, projection=plain.projection @ root)
        yield f"{name}, the tagger's vote", classify(metric, train, test.features)[0]
    for name, settings in {
        "all": {"n_initial": 1.0, "budget": 1.0},
        "30%": {},
        "30% at random": {"strategy": "random"},
    }.items():
        active = ASVM2L(**{"budget": SHARE, "batch_size": 0.05, "n_neighbors": 15} | settings)
        yield f"ASVM2L alone, {name}", active.fit(known, train.codes).predict(unseen)

    size = round(SHARE * len(train) / BATCHES)
    random = np.random.default_rng(0).permutation(len(train))[: size * BATCHES].tolist()
    asked = random[:size]
    while len(asked) < len(random):
        asked += most_doubted(only(train, asked), asked, size).scenes.tolist()
    for name, rows in {ACTIVE: asked, RANDOM: random}.items():
        yield name, classify(learn_metric(part := only(train, rows)), part, test.features)[0]


def main(airports):
    exercises = list(map(load_exercise, airports))
    for steady in (True, False):
        folds = [days_at(exercise, steady, at * DAYS * 86_400) for at, exercise in enumerate(exercises)]
        ours, theirs = trial(folds), {}
        for train, test in folds:
            for name, answers in others(train, test):
                theirs.setdefault(name, []).extend(answers == test.codes)
        result = Trial(ours.right | {name: np.array(hits) for name, hits in theirs.items()}, *ours[1:])
        rivals = [name for name in result.right if name.startswith(("Euclidean", "LMNN", "NCA"))]
        best = max(rivals, key=lambda name: result.right[name].mean())
        print(f"{'Steady' if steady else 'Swelling'} flows: {len(result.timeline_s):,} scenes, {dict(ours.chosen)}")
        print(*result.lines(), sep="\n")
        for method, over in [(IN_USE, RULES["count"]), (IN_USE, best), (ACTIVE, IN_USE), (ACTIVE, RANDOM)]:
            print(f"{result.gain(over, method)}: {method} / {over}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
