"""SVM2L beside other metric learners on standard data sets, as in the paper's section 3.1."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from agent.scenes.picture import Floats, Integers
from bridge.errors import PilotseatError
from training.scenes.asvm2l import ASVM2L
from training.scenes.cells import numbers
from training.scenes.columns import read_columns
from training.scenes.mcml import MCML
from training.scenes.svm2l import SVM2L

BUNDLED = ("iris", "wine", "breast_cancer", "digits")
# Each split of a larger set costs the peers many seconds, and its accuracy varies little.
SMALL_ROWS, SPLITS_OF_LARGE = 1_000, 3
STRATEGIES = {"margin": "ASVM2L", "committee": "ASVM2L, ties at random (the paper)", "random": "random sampling"}


class Split(NamedTuple):
    train: Floats
    train_labels: Integers
    test: Floats
    test_labels: Integers

    def accuracy(self, place: Callable[[Floats], Floats], known: Integers | slice = slice(None)) -> float:
        """Of 3-NN among the `known` training samples, in per cent."""
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # from metric-learn
            train, test = place(self.train[known]), place(self.test)
        return 100 * float(KNeighborsClassifier(3).fit(train, self.train_labels[known]).score(test, self.test_labels))


def standard_sets(folder: Path | None) -> dict[str, tuple[Floats, Integers]]:
    """The UCI sets that scikit-learn ships, and a folder's CSV files: numbers, and a `label` column."""
    sets = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in BUNDLED}
    paths = sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")]) if folder else []
    if folder and not paths:
        raise PilotseatError(f"{folder} holds no .csv or .csv.gz file")
    for path in paths:
        table = read_columns(path, ["label"], text=["label"], others=True)
        labels = pd.factorize(table.pop("label"), sort=True)[0]
        samples = table.apply(numbers).to_numpy(float)
        if not samples.size or not np.isfinite(samples).all() or labels.min() < 0 or np.bincount(labels).min() < 2:
            raise PilotseatError(f"{path} needs numbers in every cell beside its label, and two rows of each label")
        sets[path.name.split(".")[0]] = samples, labels
    return sets


def splits(samples: Floats, labels: Integers, count: int) -> Iterator[Split]:
    """70% to train and 30% to test, standardised by the training part."""
    for seed in range(count if len(labels) <= SMALL_ROWS else min(count, SPLITS_OF_LARGE)):
        train, test, *parts = train_test_split(samples, labels, test_size=0.3, stratify=labels, random_state=seed)
        scaler = StandardScaler().fit(train)
        yield Split(scaler.transform(train), parts[0], scaler.transform(test), parts[1])


def peers() -> dict[str, Callable[[], Any]]:
    """Each with its defaults."""
    if not find_spec("metric_learn"):
        raise PilotseatError("LMNN and ITML need `pip install '.[peers]'`; --no-peers runs without them")
    from metric_learn import LMNN, ITML_Supervised

    return {
        "NCA": lambda: NeighborhoodComponentsAnalysis(random_state=0),
        "LMNN": lambda: LMNN(n_neighbors=3, random_state=0),
        "ITML": lambda: ITML_Supervised(random_state=0),
        "MCML": MCML,
    }


def fit_peer(learner: Any, samples: Floats, labels: Integers) -> Any:
    # metric-learn calls scikit-learn in deprecated ways.
    with warnings.catch_warnings(action="ignore"):
        return learner.fit(samples, labels)


def compare(split: Split, others: dict[str, Callable[[], Any]]) -> Iterator[dict[str, Any]]:
    """A row for each method. A peer that cannot fit the split gets no accuracy."""
    learners: dict[str, Callable[[], Any]] = {
        "Euclidean": FunctionTransformer,
        **others,
        "SVM2L (the paper)": lambda: SVM2L(n_friends=2, n_rounds=1, whiten=0, max_iter=1_000),
        "SVM2L": SVM2L,
    }
    for method, make in learners.items():
        started = time.process_time()
        try:
            learner = fit_peer(make(), split.train, split.train_labels)
        except (ValueError, np.linalg.LinAlgError):
            if method not in others:
                raise
            yield {"method": method, "accuracy": np.nan, "fit_cpu_s": np.nan}
            continue
        fit_cpu_s = time.process_time() - started
        yield {"method": method, "accuracy": split.accuracy(learner.transform), "fit_cpu_s": fit_cpu_s}
    started = time.process_time()
    active = ASVM2L(budget=0.5).fit(split.train, split.train_labels)
    fit_cpu_s = time.process_time() - started
    accuracy = 100 * active.score(split.test, split.test_labels)
    yield {"method": "ASVM2L, half the labels", "accuracy": accuracy, "fit_cpu_s": fit_cpu_s}


def learning_curves(split: Split) -> Iterator[dict[str, Any]]:
    """The accuracy after each batch, for each way of choosing it. Only the samples asked about vote."""
    for strategy, name in STRATEGIES.items():
        active = ASVM2L(budget=1.0, batch_size=0.05, strategy=strategy, self_train=False)
        active.fit(split.train, split.train_labels)
        for batch, (labels, components) in enumerate(active.history_):
            accuracy = split.accuracy(partial(np.dot, b=components.T), active.queried_[:labels])
            yield {"strategy": name, "batch": batch, "labelled": 100 * labels / len(split.train), "accuracy": accuracy}
