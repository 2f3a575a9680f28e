"""Times the Python round the network, which sets the limit on a GPU: in hearing, and in the rest of the daemon.

python -m tools.bench_host [INSTRUCTIONS]

The figures are the processor time of the daemon's thread, with recording on, less the time inside ONNX Runtime.
"""

import gc
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from agent.launch.spawn import in_thread
from agent.readback.listener import Listener
from tools.workload import drive
from training.readback.corpus.generator import samples
from training.readback.evaluation import UNSEEN_SEED


def timed(owner, name):
    """Gives a list that gains, for each call of the method, when it began and ended."""
    call, calls = getattr(owner, name), []

    def noted(*arguments):
        began = time.thread_time()
        result = call(*arguments)
        calls.append((began, time.thread_time()))
        return result

    setattr(owner, name, noted)
    return calls


def host_ms(count, exercises, aircraft, texts=()):
    """For each instruction, the mean time in the network, in the rest of hearing, and in the rest of the daemon."""
    listener = Listener(device="cpu")
    listener.runtime.threads = 1
    passes, hearings = timed(listener.runtime._session, "run"), timed(listener, "hear")
    with (
        tempfile.TemporaryDirectory() as folder,
        in_thread(Path(folder, "bench.db"), listener=listener, log_level="warning") as daemon,
    ):
        gc.freeze()  # as `pilotseat run` does; one walk of all that is loaded would add 0.2 ms to whichever row it hit
        passes.clear()
        hearings.clear()
        drive(daemon, count, exercises, aircraft, texts=texts).check()
    network, hearing, whole = np.diff(passes).sum(), np.diff(hearings).sum(), hearings[-1][1] - hearings[0][0]
    return 1000 / count * np.array([network, hearing - network, whole - hearing])


def main(count):
    noisy = [sample.text for sample in islice(samples(UNSEEN_SEED + 1), count)]
    print(f"{'mean ms an instruction':<30}{'network':>10}{'hearing':>10}{'the rest':>10}")
    for title, workload in {
        "1 x 10 aircraft, plain": (1, 10),
        "1 x 500 aircraft, plain": (1, 500),
        "50 x 10 aircraft, plain": (50, 10),
        "1 x no list, noisy": (1, 0, noisy),
    }.items():
        print(f"{title:<30}" + "".join(f"{ms:>10.2f}" for ms in host_ms(count, *workload)), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
