"""The least that a shipped model must get right, on a fixed set, so that training a new one is safe.

floor.jsonl is generated, noise and all, from a seed that training never draws. It lists the clearances to fly.
"""

import json
from pathlib import Path

from agent.readback.heard import Transmission
from bridge.traffic import Aircraft

CASES = [json.loads(line) for line in Path(__file__).with_name("floor.jsonl").read_text("utf-8").splitlines()]


def test_the_shipped_model_keeps_its_accuracy(listener):
    right = wrong = 0
    for case in CASES:
        (heard,) = listener.hear([Transmission(case["text"], [Aircraft(callsign=case["callsign"])])])
        flown = [each for each in heard.commands if each.traits.role == "clearance" and each.flown is not False]
        right += [[each.action, each.value] for each in flown] == case["commands"]
        wrong += any([each.action, each.value] not in case["commands"] for each in flown if each.traits.misread)
    assert right >= 0.93 * len(CASES)
    assert wrong <= 0.015 * len(CASES)
