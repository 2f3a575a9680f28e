from itertools import islice
from random import Random

import pytest

from agent.phraseology.callsigns import Airlines
from agent.phraseology.slots import SLOTS
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import tokenize
from bridge.aviation.actions import ACTIONS
from training.readback.corpus.generator import samples
from training.readback.corpus.values import Values
from training.readback.corpus.wordings import Expander, Wordings
from training.readback.examples import described
from training.readback.paper.data import distinct_pairs, keywords


def first(count, seed, **options):
    return list(islice(samples(seed, **options), count))


def test_a_seed_fixes_the_corpus():
    assert first(50, 1) == first(50, 1)
    assert first(50, 1) != first(50, 2)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_action_is_generated_in_each_language(language):
    drawn = first(12000, 0, languages=[language], noise=False)
    keys = {label.phrase for sample in drawn for label in sample.labels}
    keys |= {stretch.topic for sample in drawn for stretch in sample.stretches if stretch.topic}
    assert set(ACTIONS) <= {PHRASES[key].action for key in keys}


def test_clean_transmissions_have_a_readback_that_ends_with_the_callsign():
    rows = [described(sample, Airlines()) for sample in first(40, 4, positions=["tower"], noise=False)]
    assert all(row["readback"].endswith(row["callsign"][3:]) for row in rows if row["callsign"])
    assert {"takeoff", "land"} <= {command["action"] for row in rows for command in row["commands"]}


@pytest.mark.parametrize(("language", "style"), [("en", "us"), ("en", "icao"), ("zh", "radio"), ("zh", "everyday")])
@pytest.mark.parametrize(
    ("kind", "slot"), [("level", "level"), ("knots", "knots"), ("mach", "mach"), ("rate", "rate"), ("hpa", "pressure")]
)
def test_the_pilot_can_read_each_wording_of_a_value(language, style, kind, slot):
    values = Values(Random(0), language, style, typed=0.3)
    for _ in range(200):
        said = " ".join(word for word in values(kind).split() if not word.startswith("~"))
        assert SLOTS[slot].read(tokenize(said), language), said


def test_the_notation_marks_values_and_cues():
    wordings = Wordings(
        "$verb:\n(turn|turn)\n@lateral 1 area side=left\n$verb {side} <{side}_heading:heading> <expedite=now>"
    )
    words = Expander(wordings, Random(0), "icao", lambda kind: "~uh 090").rule(wordings.clauses[0])
    marks = [(word.text, word.mark and word.mark.phrase) for word in words]
    assert marks == [("turn", None), ("left", None), ("uh", None), ("090", "left_heading"), ("now", "expedite")]


def test_the_tower_s_instructions_are_not_among_the_area_s():
    area, tower = (
        {command.action for pair in distinct_pairs(position, 300, 0) for command in keywords(pair.readback).commands}
        for position in ("area", "tower")
    )
    assert "level" in area
    assert "takeoff" in tower
    assert area & tower <= {"report"}
