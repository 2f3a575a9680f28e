import numpy as np
import pytest

from agent.phraseology.grammar import assemble
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import tokenize
from agent.readback.check import TaggedWords, checked
from agent.readback.heads import Proposal


def proposals(*keys, confidence=1.0):
    return [Proposal(PHRASES[key], (), confidence) for key in keys]


def test_a_second_condition_that_one_head_missed_is_a_doubt_and_not_a_repeat():
    said = ("ready", "start_up", "behind", "pushback")
    generated = proposals("ready", "start_up", "pushback")
    items = checked(generated, proposals(*said), proposals(*said, confidence=0.0), TaggedWords([], np.zeros(0)))
    commands, doubts = assemble([item for _, item in items], "en")
    assert ([command.action for command in commands], doubts) == (["start_up"], ["pushback"])


@pytest.mark.parametrize(
    ("value", "in_value", "wanted"),
    [
        ("133", [0, 1, 1, 1, 1], ([], ["heading"])),
        ("330", [0, 1, 1, 1, 1], ([], ["heading"])),
        ("330", [0, 0.6, 1, 1, 1], ([330], [])),
    ],
)
def test_a_digit_too_many_is_dropped_only_where_the_tags_doubt_it_too(value, in_value, wanted):
    words = TaggedWords(tokenize("heading one three three zero"), in_value)
    tagged = [Proposal(PHRASES["heading"], tuple("1330"), min(in_value[1:]), [1, 2, 3, 4])]
    generated = [Proposal(PHRASES["heading"], tuple(value), 1.0)]
    items = checked(generated, tagged, proposals("heading", confidence=0.0), words)
    commands, doubts = assemble([item for _, item in items], "en")
    assert ([command.value for command in commands], doubts) == wanted


def test_a_rate_that_stands_leaves_no_doubt_about_hurrying():
    words = TaggedWords(tokenize("good rate 2000"), [1] * 6)
    rate = Proposal(PHRASES["vertical_rate"], tuple("2000"), 1.0, [2, 3, 4, 5], 2)
    items = checked([rate], [*proposals("expedite"), rate], proposals("expedite", confidence=0.0), words)
    assert assemble([item for _, item in items], "en").doubts == []
