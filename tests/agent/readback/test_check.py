import numpy as np

from agent.phraseology.grammar import assemble
from agent.phraseology.table import PHRASES
from agent.readback.check import Instruction, checked
from agent.readback.heads import Proposal


def proposals(*keys, confidence=1.0):
    return [Proposal(PHRASES[key], (), confidence) for key in keys]


def test_a_second_condition_that_one_head_missed_is_a_doubt_and_not_a_repeat():
    said = ("ready", "start_up", "behind", "pushback")
    generated = proposals("ready", "start_up", "pushback")
    items = checked(generated, proposals(*said), proposals(*said, confidence=0.0), Instruction([], "en", np.zeros(0)))
    commands, doubts = assemble(items, "en")
    assert ([command.action for command in commands], doubts) == (["start_up"], ["pushback"])
