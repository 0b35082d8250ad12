import numpy as np
import pytest
from onnx import TensorProto

from skelrec_export.calibration import Activity, rounded_weight
from skelrec_export.gru import add_gru
from skelrec_export.int8 import MIN_SIDE, quantised
from skelrec_export.parity import relative_errors
from skelrec_export.stgcn import add_stgcn
from skelrec_pretrain.encoders.gru import BiGRU
from skelrec_pretrain.encoders.stgcn import STGCN
from training_data import KINECT2, random_clips

SHAPE = (8, 2, 25, 3)
CLIPS = random_clips(40, SHAPE[0]).numpy()
CALIBRATION, UNSEEN = CLIPS[:36], CLIPS[36:]
ONES = np.ones((MIN_SIDE, MIN_SIDE), np.float32)


def calibrated(model, joints=CALIBRATION):
    return quantised(model, joints, np.ones(len(joints), np.float32))


@pytest.fixture(params=["stgcn", "gru"])
def exact(request, graph_of, scrambled):
    if request.param == "gru":
        gru = scrambled(BiGRU(KINECT2, people=2, width=256, layers=2))
        return graph_of(lambda add, x: add_gru(add, x, gru, SHAPE))
    stgcn = scrambled(STGCN(KINECT2, (8, 32, 128)))
    return graph_of(lambda add, x: add_stgcn(add, x, stgcn, SHAPE))


def test_int8_is_smaller_and_close_on_unseen_clips(exact, run_graph):
    small = calibrated(exact)
    errors = relative_errors(run_graph(small, UNSEEN), run_graph(exact, UNSEEN))
    assert 1e-5 < errors.min() <= errors.max() < 0.03
    assert small.ByteSize() < 0.7 * exact.ByteSize()


def test_a_clip_does_not_depend_on_its_neighbours(exact, run_graph):
    small = calibrated(exact)
    crowded = np.concatenate([100 * UNSEEN, UNSEEN[:1]])
    assert relative_errors(run_graph(small, crowded)[-1:], run_graph(small, UNSEEN[:1])) < 1e-4


def two_layers(graph_of, first, second):
    return graph_of(lambda add, x: add("MatMul", add("Relu", add("MatMul", x, first)), second))


def byte_products(model):
    return sum(
        t.data_type == TensorProto.INT8 and len(t.dims) == 2 for t in model.graph.initializer
    )


def test_the_largest_products_do_not_saturate(graph_of, run_graph):
    """Without VNNI, weights of 127 would cap the sum for ones at that for halves."""
    x = np.float32([[1], [0.2]]).repeat(MIN_SIDE, axis=1)
    small = calibrated(two_layers(graph_of, ONES / MIN_SIDE, ONES), x)
    assert byte_products(small) == 1
    np.testing.assert_allclose(run_graph(small, x), MIN_SIDE * x, rtol=1e-5)
    assert 2 * 255 * int(rounded_weight(ONES, Activity.of(x))[0].max()) < 2**15


def test_a_layer_that_never_saw_anything_gives_zeros(graph_of, run_graph):
    small = calibrated(two_layers(graph_of, -ONES, ONES), ONES)
    assert byte_products(small) == 1
    np.testing.assert_array_equal(run_graph(small, ONES), 0)


def test_geometry_and_the_first_layer_stay_in_float(graph_of):
    eye = np.eye(MIN_SIDE)
    assert not byte_products(calibrated(two_layers(graph_of, eye, ONES), ONES))
    assert not byte_products(calibrated(two_layers(graph_of, ONES, eye), ONES))
    assert byte_products(calibrated(two_layers(graph_of, ONES[:3], ONES), ONES[:, :3])) == 1


def test_quiet_inputs_keep_their_detail_and_no_error_is_shared(graph_of, run_graph):
    random = np.random.default_rng(0)
    first, second = random.uniform(0.1, 1, (2, MIN_SIDE, MIN_SIDE)) * [[[1]], [[-1]]]
    first[:, 0], second[0] = 50 * first[:, 0], second[0] / 50
    x = np.float32(random.normal(size=(200, MIN_SIDE)))
    exact = two_layers(graph_of, first, second)
    expected = run_graph(exact, x)
    errors = run_graph(calibrated(exact, x), x) - expected
    assert errors.std() < 0.01 * expected.std()
    assert np.abs(errors.mean(axis=0)).max() < 1e-3 * errors.std()


def test_a_narrow_network_stays_exact(graph_of, run_graph, scrambled):
    stgcn = scrambled(STGCN(KINECT2, (4, 8), 3))
    exact = graph_of(lambda add, x: add_stgcn(add, x, stgcn, SHAPE))
    np.testing.assert_array_equal(run_graph(calibrated(exact), UNSEEN), run_graph(exact, UNSEEN))


def test_calibrated_rounding_beats_rounding_to_nearest_on_unseen_rows():
    random = np.random.default_rng(0)
    rows = np.float32(random.normal(size=(600, 16)) @ random.normal(size=(16, 64)))
    weight, activity = np.float32(random.normal(size=(64, 32))), Activity.of(rows[:500])
    rounded, steps = rounded_weight(weight, activity)
    ours, nearest = (
        np.linalg.norm(rows[500:] @ (whole * steps - weight))
        for whole in (rounded, (weight / steps).round())
    )
    assert ours < 0.6 * nearest
