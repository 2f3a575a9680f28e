"""Times corpus generation, training steps and evaluation, on one thread.

python tools/bench_training.py
"""

import time
from itertools import islice

import structlog
import torch

from agent.readback.listener import Listener
from training.readback.corpus.generator import samples
from training.readback.evaluation import evaluate
from training.readback.examples import corpus_examples, described
from training.readback.objective import Objective
from training.readback.pairs import BadRowError, parse_pair
from training.readback.recipe import Stage
from training.readback.run import rewards
from training.readback.trainer import train


def row(title, count, call):
    started = time.perf_counter()
    result = call()
    print(f"{title:<52}{count / (time.perf_counter() - started):>8.0f} a second", flush=True)
    return result


def pairs_of(rows, listener):
    pairs = []
    for line, entry in enumerate(rows):
        try:
            pairs.append(parse_pair(line, entry["instruction"], entry["readback"], listener))
        except BadRowError:
            continue
    return pairs


def main():
    torch.set_num_threads(1)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    listener = Listener(device="cpu")
    vocabulary = listener.folder.vocabulary
    for size in (1000, 10_000):
        row(f"generating {size} transmissions", size, lambda size=size: list(islice(samples(size), size)))

    rows = [described(sample, listener.airlines) for sample in islice(samples(3, noise=False), 1000)]
    pairs = row("reading 1000 pairs", 1000, lambda: pairs_of(rows, listener))
    evaluate(listener, pairs[:20])
    row(f"evaluating {len(pairs)} pairs", len(pairs), lambda: evaluate(listener, pairs))

    objective = Objective(listener.folder.network(), rewards(vocabulary))
    for title, stage in {
        "training on examples, cross-entropy": Stage(steps=40, batch_size=24),
        "training on examples, with the policy gradient": Stage(steps=10, batch_size=24, reward_weight=0.5),
    }.items():
        row(
            title,
            stage.steps * stage.batch_size,
            lambda stage=stage: train(
                objective, lambda seed: corpus_examples(samples(seed), vocabulary, seed), [stage], 0
            ),
        )


if __name__ == "__main__":
    main()
