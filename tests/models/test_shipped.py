import numpy as np
import pytest

from skelrec import Recognizer
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from skelrec_pretrain.importers.small_sets import KARD_CLASSES
from writers import in_layout

LABELS = {"clap": "hand clap", "squat": "squat", "fall": "fall", "sit down": "sit down"}


def test_they_are_small_and_hold_no_path():
    contents = [model_path(dims).read_bytes() for dims in (2, 3)]
    assert sum(map(len, contents)) < 20e6
    assert not any(b"site-packages" in content or b'.py"' in content for content in contents)


@pytest.mark.parametrize("layout", ["kinect2", "coco17"])
def test_they_keep_kards_classes_and_know_their_own_kind_of_motion(layout):
    recognizer = Recognizer()
    motions = [
        in_layout(synthetic_motion(name, seed), layout) for name in LABELS for seed in range(5)
    ]
    found = list(recognizer.classify_many(motions, layout=layout))
    assert (
        np.mean(np.array([one.label for one in found]) == np.repeat(list(LABELS.values()), 5))
        >= 0.9
    )
    assert set(KARD_CLASSES) < set(recognizer.model_for(found[0].dims).info.class_names)
