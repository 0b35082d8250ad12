from functools import partial

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from skelrec_pretrain.augment import pipelines, spatial, temporal
from skelrec_pretrain.augment.masking import draw_hidden, motion_probabilities, part_matrix
from skelrec_pretrain.augment.mixing import mix
from skelrec_pretrain.config import AsymmetricConfig, TopomaskConfig
from skelrec_pretrain.encoders.views import Views
from training_data import KINECT2, random_clips

PAPER_1, PAPER_2 = AsymmetricConfig(), TopomaskConfig()
PARTS, MIRROR = part_matrix(KINECT2), torch.tensor(KINECT2.mirror)
EVERY = {
    **pipelines.by_name(PAPER_1),
    "jitter": spatial.jitter_joints,
    "turn": partial(spatial.turn, degrees=90),
    "crop_resize": lambda x: temporal.crop_resize(x, torch.full((len(x),), 16.0), 16, 0.2, 1),
    "restyle": partial(
        pipelines.restyle,
        config=AsymmetricConfig(posture=1, drift=1, swing=0.5, stretch=0.5, warp=0.3),
    ),
    "local": partial(pipelines.local, config=PAPER_2),
    "extreme": partial(pipelines.extreme, mirror=MIRROR, config=PAPER_2),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("name", EVERY)
def test_shapes_absent_bodies_and_missing_joints_are_kept(name, dims):
    x = random_clips(dims=dims)
    x[:, :, :, 3] = 0
    before = x.clone()
    y = EVERY[name](x)
    assert y.shape == x.shape
    assert torch.equal(x, before)
    assert not y[1::3, :, 1].any() and not y[:, :, :, 3].any()
    assert (name, dims) == ("turn", 2) or not torch.equal(y, x)


@pytest.mark.parametrize("dims", [2, 3])
def test_rotation_keeps_bone_lengths(dims):
    x, bones = random_clips(dims=dims), partial(Views(KINECT2), view="bone")
    assert_close(bones(spatial.rotate(x, 30, 1)).norm(dim=-1), bones(x).norm(dim=-1))


def test_rotation_is_about_one_axis_and_within_the_limit():
    matrices = spatial.rotate(torch.eye(3).expand(500, 1, 1, 3, 3), 30)[:, 0, 0]
    diagonal = matrices.diagonal(dim1=1, dim2=2)
    assert_close(diagonal.amax(dim=1), torch.ones(500))
    assert 29 < diagonal.amin().acos().rad2deg() <= 30.01


def test_shear_has_a_unit_diagonal():
    offsets = spatial.shear(torch.eye(3).expand(200, 1, 1, 3, 3), 0.5)[:, 0, 0] - torch.eye(3)
    assert not offsets.diagonal(dim1=1, dim2=2).any()
    assert 0.49 < offsets.abs().max() <= 0.5


def test_blur_keeps_a_constant_clip_unless_its_kernel_is_raw():
    x = torch.ones(200, 20, 1, 2, 3)
    x[:, 5, 0, 0] = 0
    assert_close(temporal.blur(x), x)
    assert 4.5 < temporal.blur(x, normalised=False).max() < 5.02


def test_pad_crop_mirrors_with_the_edge_repeated():
    ramp = torch.arange(50.0)
    padded = torch.cat([ramp[:8].flip(0), ramp, ramp[-8:].flip(0)])
    crops = temporal.pad_crop(ramp.view(1, 50, 1, 1, 1).expand(400, -1, -1, -1, -1)).flatten(1)
    assert {*map(tuple, crops.tolist())} == {*map(tuple, padded.unfold(0, 50, 1).tolist())}


def test_a_clip_below_the_floor_is_resized_whole_with_half_frame_centres():
    x = random_clips(frames=40)
    resized = temporal.crop_resize(x, torch.full((6,), 40.0), 64, 0.1, floor=64)
    expected = functional.interpolate(x.flatten(2).mT, 64, mode="linear").mT
    assert_close(resized.flatten(2), expected, atol=1e-4, rtol=0)


def test_the_query_branch_rotates_half_and_picks_each_of_the_four_in_an_eighth(monkeypatch):
    marks = {"rotate": 10, "noise": 1, "blur": 2, "joint_mask": 3, "channel_mask": 4}
    markers = {name: partial(torch.add, other=marks.get(name, 0)) for name in EVERY}
    monkeypatch.setattr(pipelines, "by_name", lambda config: markers)
    x = torch.zeros(20_000, 1, 1, 1, 1)
    query = pipelines.branch(x, PAPER_1.query_augmentations, PAPER_1).flatten().long()
    assert (query >= 10).float().mean() == pytest.approx(0.5, abs=0.015)
    assert ((query % 10).bincount() / len(x)).tolist() == pytest.approx(
        [0.5] + [1 / 8] * 4, abs=0.015
    )
    assert not pipelines.branch(x, PAPER_1.key_augmentations, PAPER_1).any()


def test_the_joint_mask_hides_5_to_15_joints_in_20_to_50_frames():
    gone = spatial.mask_joints(torch.ones(400, 50, 1, 25, 1))[:, :, 0, :, 0] == 0
    assert gone.any(dim=1).sum(dim=1).aminmax() == (5, 15)
    assert gone.any(dim=2).sum(dim=1).aminmax() == (20, 50)


def test_swapping_sides_twice_is_the_identity():
    x, swap = random_clips(), partial(spatial.swap_sides, mirror=MIRROR, probability=1)
    assert torch.equal(swap(swap(x)), x) and not torch.equal(swap(x), x)


def test_swing_scales_movement_and_leaves_a_still_joint_where_it_is_seen():
    x = random_clips()
    x[:, :, 0, 0] = 2
    x[:, :5, 0, 0] = 0
    y = temporal.swing(x, 0.3)
    assert_close(y[:, :, 0, 0], x[:, :, 0, 0])
    factors = (y.std(dim=1) / x.std(dim=1))[:, 0, 1:].flatten(1)
    assert_close(factors, factors[:, :1].expand_as(factors))
    assert 0.7 <= factors.min() < factors.max() <= 1.3


def test_lambda_is_the_partners_share_of_each_mixed_clip():
    x = torch.arange(1.0, 5.0).view(4, 1, 1, 1, 1).expand(4, 64, 1, 25, 3)
    blended = 0
    for _ in range(200):
        clips, partner, share = mix(x, PARTS)
        taken = (clips - x) / (x[partner] - x)
        assert_close(taken.flatten(1).mean(dim=1), share.expand(4), atol=1e-4, rtol=0)
        blended += bool(taken.min() > 0)
    assert 30 < blended < 70


def test_mixing_brings_in_a_body_that_only_the_partner_has():
    x = torch.ones(2, 64, 2, 25, 3)
    x[0, :, 1] = 0
    for _ in range(20):
        clips, _, share = mix(x, PARTS)
        assert_close(clips[:, :, 1].mean(dim=(1, 2, 3)), torch.stack([share, 1 - share]))


def test_two_whole_parts_of_the_first_body_are_masked_in_each_segment():
    hidden = draw_hidden(random_clips(frames=64), PARTS, PAPER_2)[..., 0]
    assert not hidden[:, :, 1].any()
    segments = hidden[:, :, 0].unflatten(1, (8, 8)).float()
    assert torch.equal(segments, segments[:, :, :1].expand_as(segments))
    covered = segments @ PARTS.T / PARTS.sum(dim=1)
    assert ((covered == 0) | (covered == 1)).all() and (covered.sum(dim=-1) == 2).all()
    assert segments.sum(dim=-1).min() >= 8 and segments.sum(dim=-1).max() <= 12


def test_a_lone_moving_part_is_masked_more_often_only_when_motion_counts():
    x, leg = torch.ones(600, 16, 1, 25, 3), list(KINECT2.parts["left_leg"])
    x[:, ::2, :, leg] = 2

    def rates(alpha):
        return draw_hidden(x, PARTS, TopomaskConfig(alpha=alpha)).float().mean(dim=(0, 1, 2, 4))

    assert rates(1).tolist() == pytest.approx([0.4] * 25, abs=0.025)
    assert rates(0.6)[leg].min() > 0.47


@pytest.mark.parametrize("masking", ["random", "motion"])
def test_the_ablated_maskings_hide_ten_joints(masking):
    hidden = draw_hidden(random_clips(), PARTS, TopomaskConfig(masking=masking))
    assert (hidden.sum(dim=(2, 3, 4)) == 10).all()


def test_a_still_clip_has_even_motion_probabilities():
    assert_close(motion_probabilities(torch.ones(1, 16, 1, 25, 3), 8), torch.full((1, 8, 25), 0.04))
