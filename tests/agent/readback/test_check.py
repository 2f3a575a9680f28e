import numpy as np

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
    items = checked(generated, proposals(*said), proposals(*said, confidence=0.0), TaggedWords([], "en", np.zeros(0)))
    commands, doubts = assemble(items, "en")
    assert ([command.action for command in commands], doubts) == (["start_up"], ["pushback"])


def test_a_heading_with_a_digit_too_many_is_not_cut_to_an_unusual_one():
    tokens = tokenize("heading one three three zero")
    tagged = [Proposal(PHRASES["heading"], tuple("1330"), 1.0, [1, 2, 3, 4])]
    for value, wanted in (("133", ([], ["heading"])), ("330", ([330], []))):
        generated = [Proposal(PHRASES["heading"], tuple(value), 1.0)]
        items = checked(generated, tagged, proposals("heading", confidence=0.0), TaggedWords(tokens, "en", np.ones(5)))
        commands, doubts = assemble(items, "en")
        assert ([command.value for command in commands], doubts) == wanted
