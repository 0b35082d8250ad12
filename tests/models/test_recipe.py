import numpy as np
import pytest

from recipe.classes import CLASSES, OTHER, UNLABELLED
from recipe.corpus import draw_corpus
from recipe.editing import standardised
from recipe.finetuning import FineTuning, Takes
from skelrec.layouts import LAYOUTS
from skelrec.synthetic import ACTIONS, perform
from skelrec_pretrain.config import AsymmetricConfig, Schedule
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.training.distributed import choose_device
from skelrec_pretrain.training.loop import Trainer


@pytest.mark.parametrize("layout", ["common13", "common13_2d"])
def test_fine_tuning_on_a_drawn_corpus_lowers_the_loss(layout):
    rng, layout = np.random.default_rng(0), LAYOUTS[layout]
    stand_in = [[standardised(perform(ACTIONS["march"], rng))]]
    corpus = draw_corpus(dict.fromkeys([*CLASSES, OTHER, UNLABELLED], stand_in), 128, rng)
    assert np.isfinite(corpus.joints).all()
    config = AsymmetricConfig(
        encoder="tcn", normalisation="body", views=("joint",), frames=16, width=16
    )
    schedule = Schedule(epochs=4, batch_size=32, optimiser="adamw", learning_rate=0.01)
    objective, takes = FineTuning(Embedder(config, layout, 1)), Takes(corpus, 16, layout.dims, rng)
    history = Trainer(objective, takes, schedule, choose_device("cpu")).fit()
    assert history[-1].loss < 0.9 * history[0].loss
