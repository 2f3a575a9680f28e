"""Times SVM2L beside its peers, on one thread. Each large fit has a process of its own, for its peak memory.

python -m tools.bench_svm2l [--uci FOLDER] [--rows 6000 60000] [--methods SVM2L NCA LMNN]
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from training.scenes import SVM2L
from training.scenes.peers import SMALL_ROWS, Split, fit_peer, peers, splits, standard_sets

TESTED = 2_000


def timed(learner, samples, labels):
    """Seconds of CPU and on the clock."""
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    fit_peer(learner, samples, labels)
    return time.process_time() - cpu_s, time.perf_counter() - wall_s


def small_sets(folder):
    print("set              SVM2L ms (wall)    NCA ms (wall)   NCA / SVM2L")
    for name, (samples, labels) in standard_sets(folder).items():
        if len(labels) <= SMALL_ROWS:
            times = [
                [timed(learner, *split[:2]) for learner in (SVM2L(), NeighborhoodComponentsAnalysis())]
                for split in splits(samples, labels, 20)
            ]
            (ours, our_wall), (theirs, their_wall) = 1_000 * np.median(times, axis=0)
            print(f"{name:15} {ours:7.1f} ({our_wall:6.1f}) {theirs:7.1f} ({their_wall:6.1f}) {theirs / ours:10.1f}")


def large_fit(method, rows):
    threadpool_limits(1)
    samples, labels = make_classification(
        rows + TESTED, 60, n_informative=15, n_redundant=15, n_clusters_per_class=3, flip_y=0.03, random_state=0
    )
    samples = scale(samples)
    split = Split(samples[:rows], labels[:rows], samples[rows:], labels[rows:])
    learner = SVM2L() if method == "SVM2L" else peers()[method]()
    cpu_s, wall_s = timed(learner, *split[:2])
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{method:6} {rows:,} x 60: {cpu_s:.2f} s of CPU, {wall_s:.2f} s wall, {peak_mb:.0f} MB at the peak; "
        f"3-NN {split.accuracy(learner.transform):.1f}%, Euclidean {split.accuracy(np.asarray):.1f}%"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uci", type=Path)
    parser.add_argument("--rows", type=int, nargs="*", default=[6_000])
    parser.add_argument("--methods", nargs="+", choices=["SVM2L", "NCA", "LMNN"], default=["SVM2L"])
    arguments = parser.parse_args()
    threadpool_limits(1)
    small_sets(arguments.uci)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for rows in arguments.rows:
            for method in arguments.methods:
                print(pool.submit(large_fit, method, rows).result(), flush=True)


if __name__ == "__main__":
    main()
