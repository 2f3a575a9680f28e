"""Checks the GPU's commands against the CPU's, and times it beside plain token-by-token generation on the same GPU.

python -m tools.check_cuda [TRANSMISSIONS] [DEVICE]

It exits with 1 unless at least 99.5% of the transmissions give the same commands as in full precision on the CPU. The
int8 export is rounded more than that, so it is only shown. The device `cpu` takes the GPU's steps without CUDA graphs.
"""

import sys
import time
from itertools import islice

import numpy as np

from agent.readback.heard import Transmission
from agent.readback.listener import Listener
from agent.readback.source import source_of
from agent.readback.torch_runtime import TorchRuntime
from bridge.errors import PilotseatError
from tools.bench_daemon import measure
from tools.workload import milliseconds
from training.readback.corpus.generator import samples
from training.readback.evaluation import UNSEEN_SEED
from training.readback.generation import generate

LEAST_SAME = 0.995


def share_alike(heard, others):
    return np.mean([ours.commands == theirs.commands for ours, theirs in zip(heard, others, strict=True)])


def main(count, device):
    started = time.perf_counter()
    in_half = Listener(device=device)
    if device == "cpu":
        in_half.move_to(TorchRuntime(in_half.folder.network(), device))
    print(f"ready on {device} in {time.perf_counter() - started:.1f} s")
    texts = [sample.text for sample in islice(samples(UNSEEN_SEED + 2, noise=False), count)]
    transmissions = [Transmission(text) for text in texts]
    heard, on_cpu = in_half.hear(transmissions), Listener(device="cpu")
    print(f"the same commands as in int8 for {share_alike(heard, on_cpu.hear(transmissions)):.2%} of {count}")
    on_cpu.runtime = TorchRuntime(on_cpu.folder.network(), "cpu", "float32")
    same = share_alike(heard, on_cpu.hear(transmissions))
    print(f"the same commands as in full precision for {same:.2%}")

    network = in_half.folder.network().half().to(device)
    utterances = [in_half.prepare(transmission) for transmission in transmissions[:200]]
    ours = [milliseconds(in_half.decode, [said]) for said in utterances]
    plain = [milliseconds(generate, network, [source_of(said, in_half.folder.vocabulary)]) for said in utterances]
    if in_half.identity["precision"] != "float16":
        sys.exit("the GPU failed, and the listener went on on the CPU")
    print(f"decoding alone: median {np.median(ours):.2f} ms, and {np.median(plain):.2f} ms by plain generation")
    alone = measure(min(count, 2000), aircraft=0, texts=texts, device=device)
    print(f"socket to socket: median {alone.median_ms:.2f} ms, 99th percentile {alone.p99_ms:.2f} ms")
    print(f"64 exercises: {measure(count, 64, aircraft=0, texts=texts, device=device).per_s:.0f} instructions a second")
    return same >= LEAST_SAME


if __name__ == "__main__":
    try:
        sys.exit(not main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000, (sys.argv[2:] or ["cuda"])[0]))
    except PilotseatError as error:
        sys.exit(str(error))
