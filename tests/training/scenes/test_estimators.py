import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from training.scenes import ASVM2L, SVM2L, triplets
from training.scenes.committee import consult
from training.scenes.peers import Split, splits
from training.scenes.triplets import nearest_friends_and_rivals, psd_root, solve_dual


@pytest.mark.parametrize("estimator", [SVM2L(), ASVM2L()], ids=repr)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"} == {}
    assert len(results) > 40


def one_useful_feature(rows, seed):
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=rows)
    return np.c_[labels + random.normal(0, 0.15, rows), random.normal(0, 1, (rows, 12))], labels


def test_one_triplet_worked_by_hand():
    solution = solve_dual(np.array([[[-2.0, 0]]]), np.array([[[0, -1.0]]]), np.ones((1, 1, 1)), 100, 1e-12)
    assert solution.alpha.item() == pytest.approx(1 / 17)
    assert solution.matrix == pytest.approx(np.diag([4, -1]) / 17)
    root = psd_root(solution.matrix)
    assert root @ root.T == pytest.approx(np.diag([4 / 17, 0]))


@pytest.mark.parametrize("cost", [0.1, 3])
def test_the_solver_agrees_with_liblinear(cost):
    random = np.random.default_rng(0)
    to_rivals, to_friends = random.normal(0, [0.9, 0.5, 0.3, 0.4], (2, 25, 4)), random.normal(0, 0.4, (3, 25, 4))
    ours = solve_dual(to_rivals, to_friends, np.full((2, 3, 25), cost), 20_000, 1e-9)
    rows = np.array(
        [
            (np.outer(a, a) - np.outer(b, b)).ravel()
            for rivals in to_rivals
            for friends in to_friends
            for a, b in zip(rivals, friends, strict=True)
        ]
    )
    sides = np.resize([1, -1], len(rows))
    svm = LinearSVC(C=cost, loss="hinge", fit_intercept=False, tol=1e-10, max_iter=10**6, random_state=0)
    assert ours.matrix.ravel() == pytest.approx(svm.fit(rows * sides[:, None], sides).coef_[0], abs=1e-4)


def test_neighbours_agree_with_brute_force(monkeypatch):
    monkeypatch.setattr(triplets, "DISTANCES_A_BLOCK", 1)
    random = np.random.default_rng(0)
    points, groups = random.normal(size=(200, 3)), random.integers(5, size=200)
    labels = np.sort(np.append(random.integers(3, size=199), 3))
    found = nearest_friends_and_rivals(points, labels, groups, 2, 3)
    distance, same = np.where(groups[:, None] == groups, np.inf, cdist(points, points)), labels[:, None] == labels
    assert (np.where(same, np.inf, distance).argsort(axis=1)[:, :3] == found[2:].T).all()
    assert (np.where(same, distance, np.inf).argsort(axis=1)[:-1, :2] == found[:2, :-1].T).all()
    assert found[:2, -1].tolist() == [199, 199]  # the only one of its class


def test_the_metric_finds_the_feature_that_matters():
    split = Split(*one_useful_feature(200, 0), *one_useful_feature(400, 1))
    learned = SVM2L().fit(split.train, split.train_labels)
    assert split.accuracy(np.asarray) < 85 < 98 < split.accuracy(learned.transform)
    assert np.linalg.eigvalsh(learned.get_mahalanobis_matrix()).min() > -1e-9


def test_the_datas_scale_and_origin_do_not_matter():
    samples, labels = one_useful_feature(80, 0)
    matrices = [
        SVM2L().fit(data, labels).get_mahalanobis_matrix() for data in (samples, samples * 1e-30, samples + 1e7)
    ]
    assert matrices[1] == pytest.approx(matrices[0], abs=1e-2)
    assert matrices[2] == pytest.approx(matrices[0], abs=1e-2)


@pytest.mark.parametrize(
    ("samples", "labels"), [(np.eye(3), [0, 0, 0]), (np.eye(3), [0, 1, 2]), (np.ones((4, 3)), [0, 0, 1, 1])]
)
def test_with_nothing_to_learn_the_metric_is_euclidean(samples, labels):
    assert SVM2L().fit(samples, labels).components_ == pytest.approx(np.eye(3))


def test_the_committee_votes_as_scikit_learn_does_and_asks_where_it_disagrees():
    random = np.random.default_rng(0)
    known, labels, pool = random.normal(size=(60, 2)), random.integers(4, size=60), random.normal(size=(100, 2))
    opinion = consult(known, labels, pool)
    assert ([KNeighborsClassifier(k).fit(known, labels).predict(pool) for k in (1, 3, 5)] == opinion.votes.T).all()
    distinct = [len(set(votes)) for votes in opinion.votes[opinion.ranking(opinion.doubt)]]
    assert distinct == sorted(distinct, reverse=True)
    assert (distinct[0], distinct[-1]) == (3, 1)


def test_only_the_labels_asked_for_are_read():
    split = next(splits(*load_wine(return_X_y=True), 1))
    active = ASVM2L(budget=40).fit(split.train, split.train_labels)
    hidden = np.full(len(split.train), 99)
    hidden[active.queried_] = split.train_labels[active.queried_]
    blind = ASVM2L(budget=40).fit(split.train, hidden)
    assert len(set(active.queried_)) == 40
    assert blind.classes_.tolist() == [0, 1, 2]
    assert (blind.predict(split.test) == active.predict(split.test)).all()
    assert active.score(split.test, split.test_labels) > 0.92


def test_an_oracle_is_asked_in_batches():
    samples, labels = one_useful_feature(100, 0)
    sizes = []

    def oracle(rows):
        sizes.append(len(rows))
        return np.array(["quiet", "busy"])[labels[rows]]

    active = ASVM2L(budget=33, n_initial=12, batch_size=8, oracle=oracle).fit(samples)
    assert sizes == [12, 8, 8, 5]
    assert set(active.predict(samples)) == {"quiet", "busy"}
    with pytest.raises(ValueError, match="asked for 10 labels"):
        ASVM2L(oracle=lambda rows: ["busy"]).fit(samples)


def test_it_stops_when_validation_stops_improving():
    active = ASVM2L(budget=1.0, patience=3).fit(*one_useful_feature(300, 0))
    assert len(active.queried_) < 200
    assert len(active.validation_scores_) == np.argmax(active.validation_scores_) + 4
