import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from skelrec_export.time_conv import spectral_form, time_conv


@settings(derandomize=True, deadline=None)
@given(frames=st.integers(1, 60), reach=st.integers(0, 8))
def test_the_spectral_form_slides_the_taps_over_the_padded_frames(frames, reach):
    random = np.random.default_rng(frames)
    x, taps = random.normal(size=frames), random.normal(size=2 * reach + 1)
    of_frames, of_taps, back = spectral_form(frames, len(taps))
    expected = np.correlate(np.pad(x, reach), taps)
    np.testing.assert_allclose(back @ (of_frames @ x * (of_taps @ taps)), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("frames", "channels", "stride", "sign"),
    [
        (50, 16, 1, "Conv"),
        (51, 16, 2, "Conv"),
        (25, 64, 2, "MatMul"),
        (14, 32, 1, "MatMul"),
        (13, 128, 1, "Split"),
    ],
)
def test_each_form_equals_torch(graph_of, run_graph, frames, channels, stride, sign):
    random = np.random.default_rng(0)
    x, weight = random.normal(size=(frames, 3, channels)), random.normal(size=(9, *[channels] * 2))
    model = graph_of(lambda add, x: time_conv(add, x, weight, frames, stride))
    expected = torch.conv1d(
        torch.tensor(x).permute(1, 2, 0), torch.tensor(weight).permute(2, 1, 0), None, stride, 4
    )
    assert sign in {node.op_type for node in model.graph.node}
    np.testing.assert_allclose(
        run_graph(model, x.reshape(-1, channels)),
        expected.permute(2, 0, 1).flatten(0, 1),
        atol=1e-3,
    )
