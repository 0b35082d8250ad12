"""One short motion, and checking that a reader gives it back whatever the format."""

import numpy as np

from skelrec.layouts import LAYOUTS, map_joints
from skelrec.layouts.axes import Axes
from skelrec.layouts.layout import Layout
from skelrec.motion.cleaning import clean
from skelrec.synthetic import synthetic_motion
from writers import in_layout

MOTION = synthetic_motion("wave", 0)[10:34].astype(np.float32)
BYSTANDER = synthetic_motion("clap", 1)[10:34].astype(np.float32) + np.float32([1.5, 0, 0.5])
PAIR = np.stack([MOTION, BYSTANDER], axis=1)
LIMBS = LAYOUTS["common13"].joint_names[1:]


def _shape(joints):
    centred = joints - joints.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean())


def holds(track_joints, motion):
    """Return whether (frames, limbs, dims) show a Kinect v2 motion, apart from place and units."""
    dims = track_joints.shape[-1]
    source = "kinect2" if dims == 3 else "coco17"
    expected = map_joints(in_layout(motion, source), LAYOUTS[source], Layout.of("", LIMBS, dims))
    return track_joints.shape == expected.shape and np.allclose(
        _shape(track_joints), _shape(expected), atol=0.02
    )


def assert_shows(recording, *motions, dims, fps=30):
    """Check that a recording's people are these motions, by default MOTION, in any order."""
    assert recording.layout.dims == dims
    tracks = clean(recording, Layout.of("limbs", LIMBS, dims))
    assert len(tracks) == len(motions or [MOTION])
    for motion in motions or [MOTION]:
        assert any(holds(track.joints, motion) for track in tracks)
    np.testing.assert_allclose(tracks[0].time_s, np.arange(len(MOTION)) / fps, atol=2e-3)


def scored(joints, score=0.9):
    return np.concatenate([joints, np.full_like(joints[..., :1], score)], axis=-1)


def in_axes(joints, up, left_handed=False):
    """Return joints in skelrec's axes as a source with other axes would write them."""
    return joints @ Axes(up, left_handed).to_standard(np.eye(joints.shape[-1], dtype=np.float32)).T
