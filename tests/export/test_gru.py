import numpy as np
import pytest

from skelrec_export.gru import add_gru
from skelrec_pretrain.encoders.gru import BiGRU
from training_data import KINECT2, random_clips


@pytest.mark.parametrize("count", [1, 5])
def test_the_operator_equals_torch(graph_of, run_graph, scrambled, count):
    encoder, x = scrambled(BiGRU(KINECT2, people=2, width=12, layers=3)), random_clips(count)
    model = graph_of(lambda add, name: add_gru(add, name, encoder, tuple(x.shape[1:])))
    np.testing.assert_allclose(run_graph(model, x), encoder(x), atol=1e-5)
