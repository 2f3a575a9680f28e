"""Measures a model on generated transmissions, and on kinds of local instruction that no training sees.

python tools/check_listener.py [MODEL]
"""

import sys
from collections import Counter
from random import Random

from agent.readback.heard import Transmission
from agent.readback.listener import Listener
from training.readback.corpus.values import Values
from training.readback.corpus.wordings import Expander, wordings
from training.readback.evaluation import generated_accuracy

GENERATED, HELD_OUT = 3000, 250


def outcome(heard):
    if any(command.flown is not False and command.traits.role == "clearance" for command in heard.commands):
        return "taken for a known clearance"
    if any(command.flown is False for command in heard.commands):
        return "repeated"
    if heard.doubts or not heard.addressees:
        return "asked for again"
    return "taken for a question or for information"


def held_out(language, random):
    values = Values(random, language, "icao" if language == "en" else "radio", typed=0.5)
    words = Expander(wordings(language), random, values.style, values).rule("$held_out")
    call, gap = ("Finnair 62, ", " ") if language == "en" else ("南方6712，", "")
    return Transmission(call + gap.join(word.text for word in words))


def main(model=None):
    listener, random = Listener(model, "cpu"), Random(0)
    print(f"{generated_accuracy(listener, GENERATED):.1%} of {GENERATED} generated transmissions exactly right")
    for language in ("en", "zh"):
        outcomes = Counter(map(outcome, listener.hear([held_out(language, random) for _ in range(HELD_OUT)])))
        shares = ", ".join(f"{times / HELD_OUT:.1%} {name}" for name, times in outcomes.most_common())
        print(f"{HELD_OUT} unknown instructions in {language}: {shares}")


if __name__ == "__main__":
    main(*sys.argv[1:])
