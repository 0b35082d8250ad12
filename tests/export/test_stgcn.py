import numpy as np
import pytest
import torch

from skelrec.layouts import LAYOUTS
from skelrec_export.stgcn import add_stgcn
from skelrec_pretrain.encoders.stgcn import PAPER_WIDTHS, STGCN
from training_data import KINECT2, random_clips


@pytest.mark.parametrize(
    ("layout", "widths", "kernel", "frames", "people"),
    [("kinect2", PAPER_WIDTHS, 9, 50, 2), ("coco17", (4, 8, 8), 3, 9, 1)],
)
def test_the_folded_network_equals_torch(
    graph_of, run_graph, scrambled, layout, widths, kernel, frames, people
):
    body = LAYOUTS[layout]
    encoder = scrambled(STGCN(body, widths, kernel))
    x = random_clips(4, frames, len(body), body.dims)[:, :, :people]
    model = graph_of(lambda add, name: add_stgcn(add, name, encoder, tuple(x.shape[1:])))
    expected = encoder(x)
    np.testing.assert_allclose(run_graph(model, x), expected, atol=1e-5 * float(expected.max()))


def test_any_slot_may_be_empty(graph_of, run_graph, scrambled):
    encoder = scrambled(STGCN(KINECT2, (4, 8), 3))
    x = torch.randn(4, 8, 2, 25, 3)
    x[0, :, 0] = x[1, :, 1] = x[2] = 0
    model = graph_of(lambda add, name: add_stgcn(add, name, encoder, (8, 2, 25, 3)))
    for clips in (x, x[2:3]):
        np.testing.assert_allclose(run_graph(model, clips), encoder(clips), atol=1e-5)


def test_an_empty_second_body_is_not_computed(graph_of, run_graph, scrambled):
    encoder = scrambled(STGCN(KINECT2, (4, 8), 3))

    def up_to_the_first_layer(add, name):
        add_stgcn(add, name, encoder, (16, 2, 25, 3))
        return next(node.output[0] for node in add.graph.node if node.op_type == "Relu")

    model = graph_of(up_to_the_first_layer)
    pair, alone = (run_graph(model, clip[None]).size for clip in random_clips(2))
    assert pair == 2 * alone
