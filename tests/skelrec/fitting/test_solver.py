import numpy as np
import pytest

from skelrec.fitting.folds import assign_folds
from skelrec.fitting.solver import SHARPNESS, calibrated, fit_head, remoteness, solve_linear

SIZE = 60


def clusters(counts, seed=0, spread=0.3):
    centres = np.random.default_rng(99).normal(size=(len(counts), SIZE))
    labels = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).normal(0, spread, (len(labels), SIZE))
    return np.float32(centres[labels] + noise), labels


def accepted(head, embeddings):
    return (head.known.distances(embeddings) <= head.limits).any(axis=1).mean()


def test_uneven_classes_are_learned_and_an_absent_one_never_wins():
    weight, bias = solve_linear(*clusters([40, 0, 2]), classes=4)
    embeddings, labels = clusters([20, 0, 20], seed=1)
    np.testing.assert_array_equal((embeddings @ weight + bias).argmax(axis=1), labels)


def test_embeddings_far_from_zero_give_the_same_classes():
    embeddings, labels = clusters([10, 10, 10])
    head = fit_head(embeddings * 1e-3 + 1, labels)
    logits = (embeddings * 1e-3 + 1) @ head.weight + head.bias
    np.testing.assert_array_equal(logits.argmax(axis=1), labels)


@pytest.mark.parametrize("classes", [1, 5])
def test_new_clips_of_the_classes_are_known_and_others_are_not(classes):
    head = fit_head(*clusters([20] * classes))
    assert accepted(head, clusters([50] * classes, seed=1)[0]) > 0.85
    assert accepted(head, clusters([0] * classes + [50] * 3, seed=1)[0]) == 0


def test_calibration_recovers_the_scale_of_overconfident_logits():
    random = np.random.default_rng(0)
    true = random.normal(0, 2, (4000, 5))
    labels = (true + random.gumbel(size=true.shape)).argmax(axis=1)
    assert 10 * calibrated(np.float32(10 * true), labels) == pytest.approx(1, rel=0.5)


def test_remoteness_undoes_familiarity():
    assert remoteness(1 / (1 + 0.7**SHARPNESS)) == pytest.approx(0.7)


def test_folds_split_neither_duplicates_nor_people():
    embeddings, labels = clusters([10, 10])
    embeddings[7] = embeddings[1] + 1e-4
    folds = assign_folds(embeddings, labels)
    assert folds[7] == folds[1] and len(set(folds)) == 5
    people = np.arange(20) % 3
    folds = assign_folds(embeddings, labels, people)
    assert len(set(folds)) == len(set(zip(people, folds, strict=True))) == 3
