"""SVM2L that chooses which labels to ask for (Chen, Hou, Yuan and Zhang, Algorithm 1)."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from agent.scenes.picture import Floats, Integers
from training.scenes.committee import consult, spread_out
from training.scenes.svm2l import COUNT, SVM2L, LinearMetric

Labels = NDArray[Any]
Oracle = Callable[[Integers], ArrayLike]

AMOUNT = [COUNT, Interval(RealNotInt, 0, 1, closed="right")]
# A share of the samples never comes to fewer labels than this.
FEWEST_LABELS = 10


class ASVM2L(ClassifierMixin, LinearMetric):  # type: ignore[misc]
    """Asks an oracle for labels in batches, learns a metric from them, and classifies by nearest neighbours.

    Parameters
    ----------
    metric : the `SVM2L` to fit after each batch; None is the default one.
    budget, n_initial, batch_size : labels in all, at first, and in each batch. An int counts them, and a float is a
        share of the samples.
    strategy : "margin" is the paper's committee, with ties going to the sample nearest a class boundary;
        "committee" breaks them at random, as the paper does; "random" has no committee.
    patience : stop after this many batches that do not raise the validation accuracy, and keep the best batch's
        metric. None spends the whole budget.
    validation_fraction : with `patience`, the share of the budget that is drawn at random and held out.
    self_train : at the end, give the samples that were not asked about the model's own labels, and fit on all of them.
        The committee asks at the class boundaries, and this puts the classes' bulk back. The paper does not do it.
    n_neighbors : how many samples vote in `predict`.
    oracle : called with the row numbers in question, and returns their labels. None looks them up in `y`.

    Attributes
    ----------
    queried_, labels_ : the rows that were asked about, in order, and the answers.
    history_ : for each batch, how many labels had been asked for and the metric's components.
    validation_scores_ : the accuracy after each batch, with `patience`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "metric": [SVM2L, None],
        "budget": AMOUNT,
        "n_initial": AMOUNT,
        "batch_size": AMOUNT,
        "strategy": [StrOptions({"margin", "committee", "random"})],
        "patience": [COUNT, None],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "self_train": ["boolean"],
        "n_neighbors": [COUNT],
        "oracle": [callable, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        metric: SVM2L | None = None,
        *,
        budget: float = 0.5,
        n_initial: float = 0.1,
        batch_size: float = 0.025,
        strategy: str = "margin",
        patience: int | None = None,
        validation_fraction: float = 0.2,
        self_train: bool = True,
        n_neighbors: int = 3,
        oracle: Oracle | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.metric = metric
        self.budget = budget
        self.n_initial = n_initial
        self.batch_size = batch_size
        self.strategy = strategy
        self.patience = patience
        self.validation_fraction = validation_fraction
        self.self_train = self_train
        self.n_neighbors = n_neighbors
        self.oracle = oracle
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        self._validate_params()
        if self.oracle is None:
            samples, truth = validate_data(self, X, y, dtype=np.float64)
            oracle: Oracle = truth.__getitem__
        else:
            samples, oracle = validate_data(self, X, dtype=np.float64), self.oracle
        random = check_random_state(self.random_state)
        budget = min(len(samples), _amount(self.budget, len(samples), FEWEST_LABELS))
        held = min(math.ceil(self.validation_fraction * budget), budget - 1) if self.patience else 0

        pool = random.permutation(len(samples))
        initial = min(_amount(self.n_initial, len(samples), FEWEST_LABELS), budget - held)
        rest = pool[held:]
        batch = np.concatenate([pool[:held], rest[spread_out(samples[rest], initial, random)]])
        asked: list[Integers] = []
        answers: list[Labels] = []
        self.history_: list[tuple[int, Floats]] = []
        self.validation_scores_: list[float] = []
        while len(batch):
            asked.append(batch)
            answers.append(_ask(oracle, batch))
            pool = pool[~np.isin(pool, batch)]
            self.queried_, self.labels_ = np.concatenate(asked), np.concatenate(answers)
            known, codes = samples[self.queried_], np.unique(self.labels_, return_inverse=True)[1]
            self.components_ = clone(self.metric or SVM2L()).fit(known[held:], codes[held:]).components_
            self.history_.append((len(known), self.components_))
            placed = known @ self.components_.T
            if self.patience and held:
                voters = self._voters(placed[held:], codes[held:])
                self.validation_scores_.append(voters.score(placed[:held], codes[:held]))
                best = int(np.argmax(self.validation_scores_))
                if len(self.history_) - 1 - best >= self.patience:
                    self.components_ = self.history_[best][1]
                    break
            size = min(_amount(self.batch_size, len(samples), 1), budget - len(known))
            if size and self.strategy != "random":
                opinion = consult(placed[held:], codes[held:], samples[pool] @ self.components_.T)
                ties = opinion.doubt if self.strategy == "margin" else random.random_sample(len(pool))
                batch = pool[opinion.ranking(ties)[:size]]
            else:
                batch = pool[:size]

        self.classes_, codes = np.unique(self.labels_, return_inverse=True)
        known = samples[self.queried_]
        if self.self_train and len(pool):
            guessed = self._voters(known @ self.components_.T, codes).predict(samples[pool] @ self.components_.T)
            known, codes = np.vstack([known, samples[pool]]), np.concatenate([codes, guessed])
            self.components_ = clone(self.metric or SVM2L()).fit(known, codes).components_
        self.classifier_ = self._voters(known @ self.components_.T, codes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        shares: Floats = self.classifier_.predict_proba(np.asarray(self.transform(X)))
        return shares

    def predict(self, X: ArrayLike) -> Labels:
        winners = self.predict_proba(X).argmax(axis=1)
        labels: Labels = self.classes_[winners]
        return labels

    def _voters(self, placed: Floats, codes: Integers) -> KNeighborsClassifier:
        return KNeighborsClassifier(min(self.n_neighbors, len(placed))).fit(placed, codes)


def _amount(amount: float, samples: int, fewest: int) -> int:
    return max(int(amount * samples), fewest) if isinstance(amount, RealNotInt) else int(amount)


def _ask(oracle: Oracle, rows: Integers) -> Labels:
    labels = np.asarray(oracle(rows))
    if labels.shape != rows.shape:
        raise ValueError(f"the oracle was asked for {len(rows)} labels and gave an array of shape {labels.shape}")
    if labels.dtype.kind not in "iubU":
        check_classification_targets(labels)
    return labels
