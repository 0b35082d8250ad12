import numpy as np
import pytest

from skelrec.fitting.folds import assign_folds
from skelrec.fitting.solver import Ridge, calibrated, ranking_of, solve_linear, whitening_of

SIZE = 60


def clusters(counts, seed=0, spread=0.3):
    centres = np.random.default_rng(99).normal(size=(len(counts), SIZE))
    labels = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).normal(0, spread, (len(labels), SIZE))
    return np.float32(centres[labels] + noise), labels


def test_uneven_classes_are_learned_and_an_absent_one_never_wins():
    weight, bias = solve_linear(*clusters([40, 0, 2]), classes=4)
    embeddings, labels = clusters([20, 0, 20], seed=1)
    np.testing.assert_array_equal((embeddings @ weight + bias).argmax(axis=1), labels)


def test_embeddings_far_from_zero_give_the_same_classes():
    embeddings, labels = clusters([10, 10, 10])
    far = embeddings * 1e-3 + 1
    logits = ranking_of(far[:, None], labels, np.arange(30) % 5, 3)[0](far)
    np.testing.assert_array_equal(logits.argmax(axis=1), labels)


def test_ridge_without_a_fold_is_the_plain_solution_on_the_other_rows():
    rows, labels = clusters([10, 10])
    targets, folds, ridge = np.float32(np.eye(2)[labels]), np.arange(20) % 3 - 1, Ridge(2)
    ridge.add(rows, targets, folds)
    assert [fold for fold, _ in ridge.by_fold()] == [0, 1]
    others = np.column_stack([rows, np.ones(20)])[folds != 1]
    plain = np.linalg.solve(
        others.T @ others + 2 * np.eye(SIZE + 1), others.T @ targets[folds != 1]
    )
    np.testing.assert_allclose(np.vstack(ridge.solved(without=1)), plain, atol=1e-4)


def test_calibration_recovers_the_scale_of_overconfident_logits():
    random = np.random.default_rng(0)
    true = random.normal(0, 2, (4000, 5))
    labels = (true + random.gumbel(size=true.shape)).argmax(axis=1)
    assert 10 * calibrated(np.float32(10 * true), labels) == pytest.approx(1, rel=0.5)


def test_whitening_mutes_the_direction_in_which_everything_varies():
    rows = np.float32(np.random.default_rng(0).normal(size=(500, SIZE)) * [30, *[1] * (SIZE - 1)])
    features = whitening_of(rows).features(rows)
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-5)
    assert features[:, 0].std() < 6 * features[:, 1].std()


def test_folds_split_neither_duplicates_nor_people():
    embeddings, labels = clusters([10, 10])
    embeddings[7] = embeddings[1] + 1e-4
    folds = assign_folds(embeddings, labels)
    assert folds[7] == folds[1] and len(set(folds)) == 5
    people = np.arange(20) % 3
    folds = assign_folds(embeddings, labels, people)
    assert len(set(folds)) == len(set(zip(people, folds, strict=True))) == 3
