from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from onnx import TensorProto, numpy_helper

from skelrec_export.gru import add_gru
from skelrec_export.int8.equalising import Gains, measure_gains
from skelrec_export.int8.gru import stepped_layer
from skelrec_export.int8.static import statically_quantised
from skelrec_export.int8.stgcn import plain_features
from skelrec_export.parity import relative_errors
from skelrec_export.stgcn import add_stgcn
from skelrec_pretrain.encoders.gru import BiGRU
from skelrec_pretrain.encoders.stgcn import STGCN
from training_data import KINECT2, random_clips


class Bare(torch.nn.Module):
    """An embedder without its normalising."""

    def __init__(self, encoder):
        super().__init__()
        self.encoders, self.layout = (
            torch.nn.ModuleDict({"joint": encoder}),
            SimpleNamespace(dims=3),
        )

    def forward(self, joints, duration_s):
        return self.encoders["joint"](joints)


def ones(x):
    return np.ones(len(x), np.float32)


def plain(graph_of, encoder, x, gains):
    def build(add, name):
        features = partial(plain_features, gains=gains, to_int8=add, first=0)
        return add_stgcn(add, name, encoder, tuple(x.shape[1:]), features)

    return graph_of(build)


@pytest.mark.parametrize(("kernel", "frames"), [(9, 10), (3, 8), (7, 12), (1, 4), (5, 7)])
def test_the_plain_stgcn_equals_torch_whatever_the_gains(
    graph_of, run_graph, scrambled, kernel, frames
):
    encoder, x = scrambled(STGCN(KINECT2, (4, 4, 8, 8, 32), kernel)), random_clips(4, frames)
    model = plain(graph_of, encoder, x, measure_gains(Bare(encoder), x.numpy(), ones(x)))
    assert relative_errors(run_graph(model, x), encoder(x).numpy()).max() < 1e-5


def test_gains_keep_the_detail_of_quiet_channels(graph_of, run_graph, scrambled):
    encoder, x = scrambled(STGCN(KINECT2, (8, 8), 3)), random_clips(12, 8).numpy()
    last = encoder.blocks[-1]
    last.graph_norm.weight[0] *= 100
    last.graph_norm.bias[0] = 100
    last.time_conv.weight[:, 0] /= 100
    gains = measure_gains(Bare(encoder), x, ones(x))
    none = {block: Gains(*map(np.ones_like, own)) for block, own in gains.items()}
    errors = []
    for model in (plain(graph_of, encoder, x, chosen) for chosen in (gains, none)):
        layers = [node.name for node in model.graph.node if node.op_type in ("Conv", "Relu")]
        small = statically_quantised(model, layers, x, ones(x))
        errors.append((run_graph(small, x) - run_graph(model, x)).std())
    assert errors[0] < 0.6 * errors[1]


@pytest.mark.parametrize("outlier", [0, 3])
def test_the_stepped_gru_follows_torch_in_seven_bits(graph_of, run_graph, scrambled, outlier):
    encoder, x = scrambled(BiGRU(KINECT2, people=2, width=32, layers=2)), random_clips(5)
    encoder.gru.weight_hh_l0[0, 0] += outlier

    def layer(add, x, weights, frames, index):
        return stepped_layer(add, add, x, weights, frames)

    model = graph_of(lambda add, name: add_gru(add, name, encoder, tuple(x.shape[1:]), layer))
    assert relative_errors(run_graph(model, x), encoder(x).numpy()).max() < 0.01
    steps = [one.g for node in model.graph.node for one in node.attribute if one.name == "body"]
    whole = [t for step in steps for t in step.initializer if t.data_type == TensorProto.INT8]
    assert [np.abs(numpy_helper.to_array(tensor)).max() for tensor in whole] == [64] * 4
