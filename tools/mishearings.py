"""Speaks generated transmissions, recognises them, and lists what was misheard: material for the listener's corpus.

python -m tools.mishearings [--count N] [--seed N] > misheard.jsonl

A line for each transmission that was not heard word for word. The commonest slips follow on standard error.
"""

import argparse
import json
import sys
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice

from agent.readback.listener import Listener
from agent.voice.requests import load_transcriber
from bridge.voice.settings import RECOGNISER
from bridge.voice.steering import units_of
from tools.speech.clips import TUNING_VOICES
from tools.speech.transmissions import varied
from tools.speech.trials import trials


def slips(said, heard):
    said, heard = units_of(said), units_of(heard)
    changes = (change[1:] for change in SequenceMatcher(None, said, heard, False).get_opcodes() if change[0] != "equal")
    return [(" ".join(said[start:end]), " ".join(heard[first:last])) for start, end, first, last in changes]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--recogniser", default=RECOGNISER)
    arguments, counts = parser.parse_args(), Counter()
    transcriber = load_transcriber(arguments.recogniser, "auto", Listener(device="cpu"))
    tried = trials(varied(arguments.seed), TUNING_VOICES, transcriber)
    for trial in islice(tried, arguments.count):
        if found := slips(trial.text, trial.got.heard):
            counts.update(found)
            line = {"said": trial.text, "heard": trial.got.heard, "slips": found, "verdict": trial.verdict}
            print(json.dumps(line), flush=True)
    for (said, heard), times in counts.most_common(40):
        print(f"{times:4}  {said} -> {heard}", file=sys.stderr)


if __name__ == "__main__":
    main()
