import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from skelrec.layouts import LAYOUTS
from skelrec_pretrain.augment.spatial import turn
from skelrec_pretrain.encoders.normalise import PerFrame, Upright
from skelrec_pretrain.encoders.views import Views
from training_data import KINECT2

each_normaliser = pytest.mark.parametrize("kind", [PerFrame, Upright])


def raw_clips(layout=KINECT2, seed=0):
    generator = torch.Generator().manual_seed(seed)
    x = 0.25 * torch.randn(3, 5, 2, len(layout), layout.dims, generator=generator)
    x[0, :, 1] = x[1, :, :, 7] = torch.nan
    return x


@each_normaliser
@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), unit=st.sampled_from([1, 100, 1000]), shift=st.floats(-4, 4))
def test_position_heading_and_unit_do_not_matter(kind, seed, unit, shift):
    torch.manual_seed(seed)
    x, normalise = raw_clips(seed=seed), kind(KINECT2)
    assert_close(normalise((turn(x, 180) + shift) * unit), normalise(x), atol=1e-3, rtol=0)


@each_normaliser
@pytest.mark.parametrize("name", ["kinect2", "common13", "coco17"])
def test_missing_joints_become_zeros_even_those_that_it_steers_by(kind, name):
    layout = LAYOUTS[name]
    x = raw_clips(layout)
    x[2, :, :, [layout.root, *layout.parts["trunk"], *layout.parts["left_arm"]]] = torch.nan
    y = kind(layout)(x + 5)
    assert not y[x.isnan()].any()
    assert 0.1 < y[2].abs().max() < 2


@each_normaliser
def test_bodies_in_metres_keep_their_size(kind):
    x = raw_clips()[2:]
    assert_close(kind(KINECT2)(x).diff(dim=3).norm(dim=-1), x.diff(dim=3).norm(dim=-1))


def test_paper_1_centres_and_turns_every_body_in_every_frame():
    y = PerFrame(KINECT2)(raw_clips()[2:])
    line = y[..., 8, :] - y[..., 4, :]
    assert not y[..., 20, :].any()
    assert (line[..., 0] > 0).all() and line[..., 2].abs().max() < 1e-6


def test_paper_2_follows_the_first_body_and_stands_its_first_frame_on_z():
    y = Upright(KINECT2)(raw_clips()[2:])[0]
    spine, line = y[0, 0, 1] - y[0, 0, 0], y[0, 0, 8] - y[0, 0, 4]
    assert not y[:, 0, 1].any() and y[:, 1, 1].all()
    assert spine[2] > 0 and spine[:2].abs().max() < 1e-6
    assert line[0] > 0 and line[1].abs() < 1e-6


@each_normaliser
def test_it_exports_to_onnx(kind):
    normalise, x = kind(KINECT2).eval(), raw_clips() * 1000
    shapes = ({0: torch.export.Dim("batch")},)
    program = torch.onnx.export(normalise, (x[:2],), dynamic_shapes=shapes, verbose=False)
    model = program.model_proto.SerializeToString()
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    np.testing.assert_allclose(session.run(None, {"joints": x.numpy()})[0], normalise(x), atol=1e-4)


def test_motion_and_bones_ignore_translation_and_end_in_zeros():
    views, x = Views(KINECT2), raw_clips()[2:]
    for view in ("motion", "bone"):
        assert_close(views(x + 3, view), views(x, view))
    assert_close(views(x, "motion")[:, 0], x[:, 1] - x[:, 0])
    assert not views(x, "motion")[:, -1].any() and not views(x, "bone")[..., 20, :].any()
