import numpy as np
import pytest

from skelrec.evaluation.tsne import tsne


def test_each_clip_lands_beside_its_own_kind():
    random = np.random.default_rng(0)
    kinds = np.arange(120) % 12  # more kinds than a linear projection can keep apart
    places = tsne(np.float32(np.eye(40)[kinds] + random.normal(0, 0.08, (120, 40))))
    apart = np.linalg.norm(places[:, None] - places, axis=-1) + 9 * np.eye(120)
    assert (kinds[apart.argmin(axis=1)] == kinds).all()


@pytest.mark.parametrize("embeddings", [np.ones((1, 8)), np.eye(2), np.eye(3), np.zeros((5, 8))])
def test_few_or_identical_clips_stay_on_the_map(embeddings):
    places = tsne(np.float32(embeddings))
    assert places.shape == (len(embeddings), 2)
    assert ((places >= 0) & (places <= 1)).all()
