import runpy
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from skelrec_pretrain.config import AsymmetricConfig, TopomaskConfig
from skelrec_pretrain.encoders.graph import adjacency
from skelrec_pretrain.encoders.gru import BiGRU, xavier_gru
from skelrec_pretrain.encoders.recurrence import gru_precision, run_gru
from skelrec_pretrain.encoders.stgcn import STGCN, quick_dropout
from skelrec_pretrain.methods import build_objective
from training_data import KINECT2, random_clips

TEXTBOOK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "textbook.py"))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


def gradients(output, module):
    weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    (output * weights).sum().backward()
    return {name: parameter.grad for name, parameter in module.named_parameters()}


def test_the_papers_networks_have_their_parameter_counts():
    first = build_objective(AsymmetricConfig(views=("joint",)), KINECT2, 2).mocos["joint"].query
    assert (size(first.encoder), size(first.head)) == (821_380, 98_688)
    second = build_objective(TopomaskConfig(), KINECT2, 2)
    parts = second.moco.query.encoder, second.moco.query.head, second.decoder, second.dropping
    assert [*map(size, parts)] == [11_489_580, 1_180_800, 4_017_302, 2_100_224]


def test_the_graph_is_crossclrs():
    graph = adjacency(KINECT2)
    assert (graph > 0).sum(dim=(1, 2)).tolist() == [25, 40, 8]
    assert_close(graph.sum(dim=(0, 1)), torch.ones(25))
    outward = {(21, 2), (21, 3), (21, 5), (21, 9), (2, 1), (3, 4), (5, 6), (9, 10)}
    assert {*map(tuple, (graph[2].nonzero() + 1).tolist())} == outward


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("empty_slots", [True, False])
def test_stgcn_equals_the_textbook_one_which_computes_every_body(training, empty_slots):
    ours = STGCN(KINECT2, dropout=0).double().train(training)
    plain = TEXTBOOK["TextbookSTGCN"](KINECT2, dropout=0).double().train(training)
    for parameter in ours.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    plain.load_state_dict(ours.state_dict())
    x = random_clips(3, frames=10).double() + (0 if empty_slots else 1)
    output, expected = ours(x), plain(x)
    assert_close(output, expected)
    assert_close(gradients(output, ours), gradients(expected, plain))
    assert_close(ours.state_dict(), plain.state_dict())


@pytest.mark.parametrize("chance", [0.5, 0.25])
def test_quick_dropout_drops_its_share_at_every_position_and_keeps_the_mean(chance):
    y = quick_dropout(torch.ones(20_001, 8), chance)
    assert (y == 0).float().mean(dim=0).tolist() == pytest.approx([chance] * 8, abs=0.015)
    assert y.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("bidirectional", [True, False])
@pytest.mark.parametrize("frames", [1, 6])
def test_the_written_out_gru_equals_torchs(bidirectional, frames):
    gru = xavier_gru(5, 4, 2, bidirectional).double()
    x = torch.randn(3, frames, 5, dtype=torch.float64, requires_grad=True)
    output, expected = run_gru(gru, x), gru(x)[0]
    assert_close(output, expected)
    inputs, weights = [x, *gru.parameters()], torch.randn_like(expected)
    assert_close(*(torch.autograd.grad(y, inputs, weights) for y in (output, expected)))


def test_a_wide_gru_in_bfloat16_stays_near_the_plain_one():
    gru, x = xavier_gru(20, 256, 1, bidirectional=True), torch.randn(3, 12, 20, requires_grad=True)
    expected, inputs = gru(x)[0], [x, *gru.parameters()]
    with gru_precision(halved=True):
        output, weights = run_gru(gru, x), torch.randn_like(expected)
    found = [(y, *torch.autograd.grad(y, inputs, weights)) for y in (output, expected)]
    for ours, plain in zip(*found, strict=True):
        assert 0 < (ours - plain).norm() < 0.02 * plain.norm()


def test_passes_that_share_a_gru_call_equal_separate_ones():
    ours, plain = BiGRU(KINECT2, 2, 16, 2), TEXTBOOK["TextbookBiGRU"](KINECT2, 2, 16, 2)
    plain.load_state_dict(ours.state_dict())
    first, second = random_clips(), 3 * random_clips() + 1
    together = ours.frames(torch.cat([first, second]), groups=2)
    assert_close(together, torch.cat([plain.frames(first), plain.frames(second)]))
    assert_close(ours.state_dict(), plain.state_dict())


def test_a_later_frame_changes_an_earlier_feature():
    encoder, x = BiGRU(KINECT2, 2, 16, 1).eval(), random_clips()
    changed = x.clone()
    changed[:, 5] += 1
    assert not torch.allclose(encoder.frames(x)[:, 4], encoder.frames(changed)[:, 4])
