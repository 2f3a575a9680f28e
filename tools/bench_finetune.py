"""Teaches the shipped model a made-up local phrase, and measures what it learned, what it kept and how long it took.

python -m tools.bench_finetune

At this imaginary centre "take the stairs to" a level means descend to it, and 走青龙峡 is a route that is read back
as it was said. It trains for several minutes, so tools/benchmark.py leaves it out unless it is named.
"""

import csv
import tempfile
import time
from pathlib import Path
from random import Random

from agent.phraseology.numbers import spell
from agent.readback.listener import Listener
from training.readback.evaluation import evaluate, generated_accuracy
from training.readback.metrics import mean
from training.readback.pair_files import read_pairs
from training.readback.recipe import Recipe, load
from training.readback.run import train_model


def local_pair(random):
    number = random.randrange(1000, 9999)
    if random.random() < 0.5:
        call, level = f"{random.choice(['Finnair', 'Swiss', 'Iberia'])} {number}", str(random.randrange(60, 300, 10))
        said = random.choice([f"FL{level}", f"flight level {spell(level, 'en').spoken}"])
        more = random.choice(["", "", f", speed {random.randrange(180, 300, 10)} knots"])
        return f"{call}, take the stairs to {said}{more}", f"descend to FL{level}{more}, {call}"
    call = f"{random.choice(['东方', '南方', '海南'])}{number}"
    more = random.choice(["", f"，保持{random.randrange(3000, 8400, 300)}", f"，速度{random.randrange(180, 300, 10)}"])
    return f"{call}，{random.choice(['', '可以'])}走青龙峡{more}", f"走青龙峡{more}，{call}"


def pairs_in(path, count, seed, listener):
    random = Random(seed)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("instruction", "readback"), *(local_pair(random) for _ in range(count))])
    pairs, faults, _ = read_pairs(path, listener)
    assert not faults, faults
    return pairs


def main():
    shipped = Listener()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        taught, unseen = (
            pairs_in(folder / "taught.csv", 36, 0, shipped),
            pairs_in(folder / "unseen.csv", 200, 1, shipped),
        )
        started = time.perf_counter()
        train_model(load("finetune", Recipe), folder / "model", taught)
        print(f"{len(taught)} pairs, trained in {time.perf_counter() - started:.0f} s")
        for name, listener in (("before", shipped), ("after", Listener(folder / "model"))):
            local = mean(result.scores for result in evaluate(listener, unseen)).total
            others = generated_accuracy(listener)
            print(f"{name}: {local:.1%} of {len(unseen)} unseen local pairs, {others:.1%} of 1000 others")


if __name__ == "__main__":
    main()
