"""Times corpus generation, training steps and evaluation, on one thread.

python -m tools.bench_training
"""

import json
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import structlog
import torch

from agent.readback.listener import Listener
from training.readback.corpus.generator import samples
from training.readback.evaluation import evaluate
from training.readback.examples import corpus_examples, described
from training.readback.objective import Objective
from training.readback.pair_files import read_pairs
from training.readback.recipe import Stage
from training.readback.run import rewards
from training.readback.trainer import train


def row(title, count, call):
    started = time.perf_counter()
    result = call()
    print(f"{title:<52}{count / (time.perf_counter() - started):>8.0f} a second", flush=True)
    return result


def main():
    torch.set_num_threads(1)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))
    listener = Listener(device="cpu")
    listener.runtime.threads = 1
    vocabulary = listener.folder.vocabulary
    for size in (1000, 10_000):
        row(f"generating {size} transmissions", size, lambda size=size: list(islice(samples(size), size)))

    rows = [described(sample, listener.airlines) for sample in islice(samples(3, noise=False), 1000)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        pairs = row("reading 1000 pairs", 1000, lambda: read_pairs(path, listener).pairs)
    evaluate(listener, pairs[:20])
    row(f"evaluating {len(pairs)} pairs", len(pairs), lambda: evaluate(listener, pairs))

    def stream(seed):
        return corpus_examples(samples(seed), vocabulary, seed)

    objective = Objective(listener.folder.network(), rewards(vocabulary))
    for title, stage in {
        "training on examples, cross-entropy": Stage(steps=40, batch_size=24),
        "training on examples, with the policy gradient": Stage(steps=10, batch_size=24, reward_weight=0.5),
    }.items():
        row(title, stage.steps * stage.batch_size, partial(train, objective, stream, [stage], 0))


if __name__ == "__main__":
    main()
