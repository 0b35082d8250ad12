import math
from dataclasses import replace

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from skelrec.layouts import LAYOUTS, Layout
from skelrec_pretrain.config import CONFIGS
from skelrec_pretrain.encoders import build_encoder
from skelrec_pretrain.methods import build_objective, topomask
from skelrec_pretrain.methods.asymmetric import mining_loss, printed_mining_loss
from skelrec_pretrain.methods.dropping import AttentionDropping, TrajectoryDropping
from skelrec_pretrain.methods.moco import MoCo, log_probabilities, nce
from skelrec_pretrain.overrides import overridden, parse_assignments
from skelrec_pretrain.training.batches import Batch
from training_data import KINECT2, TINY, random_clips

HAND = Layout.from_dict({"joint_names": list("abcdef"), "dims": 3, "parents": [0, 0, 1, 0, 3, 4]})
ABLATIONS = [
    "asymmetric query_augmentations=crop,shear",
    "asymmetric key_augmentations=crop,shear,rotate,noise,blur,joint_mask,channel_mask",
    "asymmetric views=bone",
    "asymmetric views=joint,motion mining_form=printed",
    "asymmetric encoder=tcn",
    "asymmetric encoder=gru norm_groups=2",
    "topomask extreme=false",
    "topomask masking=random dropping=none",
    "topomask masking=motion dropping=dropout",
    "topomask extreme_extras=channel_mask,blur dropping=attention",
    "topomask base_augmentation=extreme mixing=false extreme=false",
    "topomask encoder=tcn",
    "topomask encoder=stgcn stgcn_widths=4,8",
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def tiny(method, **changes):
    return overridden(CONFIGS[method](), {**TINY[method], "queue_size": 10, **changes})


def batch_for(layout=KINECT2):
    x = random_clips(frames=8, joints=len(layout), dims=layout.dims)
    return Batch(x, torch.full((6,), 100.0), torch.ones(6))


def units(*shape):
    return functional.normalize(torch.randn(*shape), dim=-1)


def assert_trains_every_parameter(config, layout):
    objective = build_objective(config, layout, 2)
    loss = sum(objective(batch_for(layout), epoch=200).values())
    loss.backward()
    assert loss.isfinite()
    for name, parameter in objective.named_parameters():
        assert (parameter.grad is None) == (".key." in name or name.endswith("queue")), name


@pytest.mark.parametrize("line", ABLATIONS)
def test_every_ablation_trains(line):
    method, *assignments = line.split()
    assert_trains_every_parameter(tiny(method, **parse_assignments(assignments)), KINECT2)


@pytest.mark.parametrize("layout", [LAYOUTS["coco17"], LAYOUTS["openni15"], HAND], ids=len)
@pytest.mark.parametrize("method", CONFIGS)
def test_any_skeleton_trains(method, layout):
    assert_trains_every_parameter(tiny(method), layout)


def test_nce_is_its_formula_and_ln_1_plus_k_for_equal_logits():
    z, k, queue = units(3, 8), units(3, 8), units(10, 8)
    positive, negatives = ((z * k).sum(dim=1) / 0.07).exp(), (z @ queue.T / 0.07).exp().sum(dim=1)
    slow = -(positive / (positive + negatives)).log().mean()
    assert_close(nce(log_probabilities(z, k, queue, 0.07)), slow)
    same = z[:1]
    assert nce(log_probabilities(same, same, same.expand(10, 8), 0.07)) == pytest.approx(
        math.log(11)
    )


@pytest.mark.parametrize("count", [3, 10, 13])
def test_the_queue_holds_the_latest_unit_keys_for_any_batch_size(count):
    config = tiny("topomask")
    moco = MoCo(build_encoder(config, KINECT2, 2), config)
    expected = moco.queue.clone()
    for _ in range(5):
        k = moco.keys(random_clips(count))
        assert torch.equal(moco.enqueue(k), expected)
        expected = torch.cat([k, expected])[:10]
    assert_close(moco.queue.norm(dim=1), torch.ones(10))


def test_keys_come_back_in_order_from_a_network_that_trails_the_query():
    config = tiny("topomask", key_momentum=0.9)
    moco, x = MoCo(build_encoder(config, KINECT2, 2), config), random_clips()
    start = moco.key.head[0].bias.clone()
    moco.query.head[0].bias.data += 1
    assert_close(moco.keys(x), moco.key.project(moco.key(x)))
    assert_close(moco.key.head[0].bias, start + 0.1)


def test_paper_1s_heads_start_as_crossclrs_do():
    for moco in build_objective(tiny("asymmetric", width=64), KINECT2, 2).mocos.values():
        for layer in (*moco.query.head[::2], *moco.key.head[::2]):
            assert layer.weight.std().item() == pytest.approx(0.02, rel=0.15)
            assert not layer.bias.any()


def test_mining_is_ln_1_plus_2k_for_equal_logits():
    zeros = torch.zeros(4, 11)
    assert mining_loss(zeros, zeros, 0.07) == pytest.approx(math.log(21))
    assert printed_mining_loss(zeros, zeros, 0.07) == pytest.approx(math.log(11 / 2))


def test_the_guide_alone_picks_the_neighbour():
    learner, guide = torch.tensor([[0.5, 0.9, 0.1, 0.2]]), torch.tensor([[1.0, 0.3, 0.2, 0.6]])
    logits = torch.tensor([0.5, 0.9, 0.1, 0.2, 0.27, 0.02, 0.12]) / 0.1
    assert_close(mining_loss(learner, guide, 0.1), -logits.log_softmax(dim=0)[[0, 3, 6]].mean())
    e = logits[[0, 4, 5, 6]].exp()
    assert_close(printed_mining_loss(learner, guide, 0.1), -((e[0] + e[3]) / e.sum()).log())


def test_all_three_key_networks_move_while_mining():
    objective = build_objective(tiny("asymmetric"), KINECT2, 2)
    assert len(objective(batch_for(), epoch=150)) == 3
    for moco in objective.mocos.values():
        moco.query.head[0].bias.data += 1
    before = [moco.key.head[0].bias.clone() for moco in objective.mocos.values()]
    assert len(objective(batch_for(), epoch=151)) == 6
    for moco, start in zip(objective.mocos.values(), before, strict=True):
        assert (moco.key.head[0].bias > start).all()


@pytest.mark.parametrize("dropping", [TrajectoryDropping(1024, 0.7), AttentionDropping(0.7)])
def test_dropping_zeroes_307_channels_and_19_frames_and_rescales(dropping):
    features = torch.randn(2, 64, 1024)
    dropped = dropping(features)
    assert (~dropped.any(dim=1)).sum(dim=1).tolist() == [307, 307]
    assert (~dropped.any(dim=2)).sum(dim=1).tolist() == [19, 19]
    assert_close(dropped, features * (dropped != 0) * (1024 / 717) * (64 / 45))


def test_tgfd_drops_what_it_attends_to_teaches_both_mlps_and_keeps_all_at_one():
    features, dropping = torch.randn(2, 8, 20), TrajectoryDropping(20, 0.7)
    assert torch.equal(TrajectoryDropping(20, 1)(features), features)
    dropped, g = dropping(features), features.mean(dim=1)
    attended = (dropping.mlp_q(g) * dropping.mlp_k(g)).topk(6).indices
    assert not dropped.any(dim=1).gather(1, attended).any()
    dropped.square().sum().backward()
    assert all(parameter.grad.any() for parameter in dropping.parameters())


def test_divergence_is_the_mean_kl_and_spares_the_query():
    query, *others = (torch.randn(4, 9, requires_grad=True) for _ in range(3))
    log_p, log_qs = query.log_softmax(dim=1), [other.log_softmax(dim=1) for other in others]
    loss = topomask.divergence(log_p, log_qs)
    slow = [functional.kl_div(q, log_p, reduction="batchmean", log_target=True) for q in log_qs]
    assert_close(loss, sum(slow) / 2)
    assert loss > 0 and topomask.divergence(log_p, [log_p]) == 0
    loss.backward()
    assert query.grad is None and others[0].grad.any()


def test_reconstruction_counts_hidden_coordinates_only():
    x, hidden = random_clips(), torch.rand(6, 16, 2, 25, 1) < 0.3
    assert topomask.masked_error(x + torch.where(hidden, 2, 100), x, hidden) == pytest.approx(4)


def test_contrast_alone_reaches_the_decoder():
    objective = build_objective(replace(tiny("topomask"), extreme=False), KINECT2, 2)
    objective(batch_for(), epoch=1)["contrast"].backward()
    assert objective.decoder.exit.weight.grad.any()


def test_a_mixed_key_moves_from_the_clips_to_the_partners():
    k, partner = units(4, 8), torch.tensor([1, 2, 3, 0])
    assert_close(topomask.mixed_key(k, partner, torch.tensor(0.0)), k)
    assert_close(topomask.mixed_key(k, partner, torch.tensor(1.0)), k[partner])
