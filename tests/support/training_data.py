"""Tiny generated sets and networks for the training tests."""

import numpy as np
import pytest
import torch

from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet

KINECT2 = LAYOUTS["kinect2"]
_SHARED = {"epochs": 1, "batch_size": 6, "frames": 8, "width": 8, "projection_size": 8}
TINY = {
    "asymmetric": {**_SHARED, "stgcn_widths": "4,8", "stgcn_kernel": 3},
    "topomask": {**_SHARED, "gru_layers": 1, "decoder_width": 8, "source_frames": 16},
}
_MOVING_PARTS = ("left_arm", "right_arm", "left_leg")

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def tiny_flags(method):
    return [word for key, value in TINY[method].items() for word in ("--set", f"{key}={value}")]


def waving_set(count=24, layout=KINECT2, people=1, frames=20, split=True):
    """Three classes, told apart by which limb swings; the second half of the clips is the test."""
    random = np.random.default_rng(0)
    pose = random.normal(0, 0.25, (len(layout), layout.dims))
    clips, labels = [], np.arange(count) % 3
    for index, label in enumerate(labels):
        length = frames + index % 5
        joints = pose + random.normal(0, 0.003, (length, people, *pose.shape))
        swing = 0.5 * np.sin(np.linspace(0, np.pi, length))
        joints[:, 0, layout.parts[_MOVING_PARTS[label]][1:], 1] += swing[:, None]
        joints[:, 1:] += 1 if index % 4 == 0 else np.nan
        clips.append(Clip(joints.astype(np.float32), np.arange(length) / 30))
    names = [f"clip{index}" for index in range(count)]
    splits = {"half": np.arange(count) < count // 2} if split else None
    return ClipSet.from_clips(clips, layout, names, labels, _MOVING_PARTS, splits=splits)


def random_clips(count=6, frames=16, joints=25, dims=3):
    """Normalised clips with two body slots, the second of them empty in two clips of three."""
    x = torch.randn(count, frames, 2, joints, dims, generator=torch.Generator().manual_seed(0))
    x[torch.arange(count) % 3 > 0, :, 1] = 0
    return x
