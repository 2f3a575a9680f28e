"""Checks the CUDA path against the CPU and times it, beside plain token-by-token generation on the same GPU.

python tools/check_cuda.py [TRANSMISSIONS]

It exits with 1 unless at least 99.5% of the transmissions give the same commands as on the CPU.
"""

import sys
import time
from itertools import islice

import numpy as np
import torch

from agent.readback.heard import Transmission
from agent.readback.listener import Listener
from agent.readback.source import source_of
from bridge.errors import PilotseatError
from tools.bench_daemon import measure
from training.readback.corpus.generator import samples
from training.readback.evaluation import UNSEEN_SEED
from training.readback.generation import generate


def main(count):
    on_gpu, on_cpu = Listener(device="cuda"), Listener(device="cpu")
    texts = [sample.text for sample in islice(samples(UNSEEN_SEED + 2, noise=False), count)]
    transmissions = [Transmission(text) for text in texts]
    pairs = zip(on_gpu.hear(transmissions), on_cpu.hear(transmissions), strict=True)
    same = np.mean([ours.commands == theirs.commands for ours, theirs in pairs])
    if on_gpu.identity["device"] != "cuda":
        sys.exit("the GPU failed, and the listener went on on the CPU")
    print(f"{torch.cuda.get_device_name()}: the same commands as the CPU for {same:.2%} of {count}")

    network, plain = on_gpu.folder.network().half().cuda(), []
    for transmission in transmissions[:200]:
        source = source_of(on_gpu.prepare(transmission), on_gpu.folder.vocabulary)
        started = time.perf_counter()
        generate(network, [source])
        plain.append(1000 * (time.perf_counter() - started))
    print(f"plain generation, decoding alone: median {np.median(plain):.2f} ms")
    alone = measure(min(count, 2000), aircraft=0, texts=texts, device="cuda")
    print(f"socket to socket: median {alone.median_ms:.2f} ms, 99th percentile {alone.p99_ms:.2f} ms")
    print(f"64 exercises: {measure(count, 64, aircraft=0, texts=texts, device='cuda').per_s:.0f} instructions a second")
    sys.exit(int(same < 0.995))


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
    except PilotseatError as error:
        sys.exit(str(error))
