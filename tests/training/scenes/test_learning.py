from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.neighbors import KNeighborsClassifier

from agent.scenes import Library
from agent.scenes.features import COUNT, NAMES
from agent.scenes.sector import Sector
from bridge.flying.exercise import load_exercise
from training.scenes.days import as_flows, sector_of, simulate_day
from training.scenes.evaluation import IN_USE, RULES, Trial, trial
from training.scenes.examples import Examples
from training.scenes.history import cut
from training.scenes.learn import candidates, choose_rule, learn_metric
from training.scenes.mcml import MCML, divergence
from training.scenes.outlook import fit_outlook, standardisation, start, unit
from training.scenes.rules import classify, rule_of


def made_up(scenes, every_s, by="aircraft", seed=0):
    """The class and the outcome follow one feature, and all the others are noise."""
    features = np.random.default_rng(seed).poisson(8, (scenes, len(NAMES))).astype(np.float32)
    telling = features[:, NAMES.index(by)]
    return Examples(features, every_s * np.arange(scenes, dtype=float), telling, (telling > 7).astype(int))


def test_a_few_hours_are_classed_by_the_count_and_a_day_by_the_outlook():
    def as_simulated(examples):
        outlook = standardisation(examples.features)[2] @ start()
        return replace(examples, outcome=np.exp(outlook), codes=(outlook > 0).astype(int))

    day, unseen = (as_simulated(made_up(100, 600, seed=seed)) for seed in (0, 1))
    assert (rule_of(learn_metric(made_up(170, 60))), rule_of(metric := learn_metric(day))) == ("count", "outlook")
    assert np.mean(classify(metric, day, unseen.features)[0] == unseen.codes) > 0.85


def test_a_few_hours_leave_the_count_when_another_rule_is_surely_better():
    assert choose_rule(made_up(240, 60, "climbing")) != "count"


def test_the_count_is_not_drowned_in_the_metric():
    metric = candidates(made_up(200, 600, "climbing"))["vote"]
    weights = np.linalg.norm(metric.projection, axis=1)
    assert weights[COUNT] > 3 * np.median(weights)


def test_the_outlook_leaves_its_start_as_outcomes_come():
    def learned(examples):
        values = standardisation(examples.features)[2]
        return fit_outlook(examples, values), unit(start(), values)

    day, own = made_up(600, 600, "left"), NAMES.index("left")
    ours, simulated = learned(replace(day, outcome=np.full(600, np.nan)))
    assert ours == pytest.approx(simulated)
    crowded = replace(day, timeline_s=day.timeline_s / 60)  # the same scenes, but of ten spells
    assert simulated[own] < learned(crowded)[0][own] < learned(day)[0][own]


def test_nothing_is_learned_or_chosen_from_the_scenes_tested():
    train, test = made_up(60, 600), made_up(50, 600, seed=1)
    one, other = trial([(train, test)]), trial([(train, replace(test, codes=1 - test.codes, outcome=-test.outcome))])
    assert one.chosen == other.chosen
    assert all((one.right[method] != other.right[method]).all() for method in (IN_USE, *RULES.values()))


def test_an_interval_counts_episodes_and_not_minutes():
    right = np.arange(360) // 30 % 2 == 0
    minutes, apart = (Trial({}, np.arange(360) * every_s, {}).interval(right) for every_s in (60, 1_800))
    assert minutes[0] < 30 < 43 < apart[0] < 50 < apart[1] < 57 < 70 < minutes[1]


def test_a_class_with_no_label_is_never_given():
    examples = made_up(40, 600)
    examples = replace(examples, codes=2 * examples.codes)
    for metric in candidates(examples).values():
        assert set(classify(metric, examples, made_up(200, 60, seed=1).features)[0]) == {0, 2}


def test_the_default_library_is_classed_by_its_outlook():
    assert rule_of(Library.load().metric) == "outlook"


def test_mcml_has_the_right_gradient_and_drops_the_noise():
    random = np.random.default_rng(0)
    labels = np.arange(120) % 3
    samples = random.normal(size=(120, 4)) * [0.2, 5, 5, 5] + labels[:, None] * [1, 0, 0, 0]
    ideal = ((labels[:9, None] == labels[:9]) - np.eye(9)) / 2
    value, gradient = (lambda root, at=at: divergence(root, samples[:9] / 5, ideal)[at] for at in (0, 1))
    assert check_grad(value, gradient, random.normal(size=16)) < 1e-4

    def accuracy(points):
        return KNeighborsClassifier(3).fit(points[:60], labels[:60]).score(points[60:], labels[60:])

    assert accuracy(samples) < 0.6 < 0.9 < accuracy(MCML().fit(samples[:60], labels[:60]).transform(samples))


def test_a_day_flies_an_exercises_flows_to_the_runway():
    exercise = as_flows(load_exercise("approach-en"), 40)
    states, clearances = simulate_day(exercise, 0, 60, seed=1, steady=True)
    levels = states.groupby("flight")["altitude_ft"].agg(["first", "last"])
    assert 30 < len(levels) < 50
    assert (levels["last"] < levels["first"] - 3_000).sum() > 10
    inside, everywhere = (cut(states, clearances, each, 600) for each in (sector_of(exercise.chart), Sector()))
    assert 0 < inside.features[:, COUNT].sum() <= everywhere.features[:, COUNT].sum()
