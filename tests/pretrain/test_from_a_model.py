import numpy as np
import onnx
import pytest

from skelrec import Recognizer
from skelrec.errors import LayoutError, ModelError, UsageError
from skelrec.layouts import LAYOUTS
from skelrec.model.model import Model
from skelrec_export import export
from skelrec_models import model_path
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.runs.run import Run
from training_data import waving_set

CLIPS = waving_set()


def assert_embed_alike(run, path, clips):
    """A model centres its embeddings, so only the differences between clips compare."""
    clips = clips.mapped(run.layout, run.people)
    ours = run.embedder()[0].embed_clips(clips)
    theirs = Model.load(path, "cpu").embed(*clips.resampled(run.config.frames))
    np.testing.assert_allclose(ours - ours[0], theirs - theirs[0], atol=2e-3)


@pytest.mark.parametrize(("layout", "name"), [("coco17", "shipped"), ("kinect2", "actions3d")])
def test_a_run_starts_with_the_shipped_encoder(tmp_path, layout, name):
    clips = waving_set(layout=LAYOUTS[layout])
    run = pretrain(clips, None, tmp_path, base=name, settings={"epochs": 0})
    assert Run.load(tmp_path) == run
    assert run.base["name"] == model_path(clips.layout.dims).name
    assert_embed_alike(run, model_path(clips.layout.dims), clips)


def test_it_resumes_probes_and_exports_and_the_export_is_a_base_in_turn(tmp_path):
    folder, path = tmp_path / "run", tmp_path / "tuned.onnx"
    pretrain(CLIPS, "topomask", folder, base=model_path(3), settings={"epochs": 1})
    assert len(pretrain(CLIPS, None, folder, settings={"epochs": 2}, resume=True).history()) == 2
    assert probe(folder, CLIPS, protocol="finetune", settings={"epochs": 10}).mean() > 90
    export(folder, path, data=CLIPS)
    assert Recognizer(path).classify(CLIPS.recording(13)).top[0].label == "right_arm"
    again = pretrain(CLIPS, None, tmp_path / "again", base=path, settings={"epochs": 0})
    assert_embed_alike(again, path, CLIPS)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"base": None}, UsageError, "pass --method"),
        ({"base": "nowhere.onnx"}, ModelError, "nowhere.onnx"),
        ({"base": "actions2d"}, LayoutError, "2D"),
        ({"preset": "paper"}, UsageError, "does not go with"),
        ({"settings": {"width": 8}}, UsageError, "width cannot be set"),
    ],
)
def test_what_does_not_suit_the_model_is_refused(tmp_path, keywords, error, message):
    with pytest.raises(error, match=message):
        pretrain(CLIPS, None, tmp_path / "run", **{"base": "shipped", **keywords})
    assert not (tmp_path / "run").exists()


def test_a_graph_that_does_other_work_with_the_same_weights_is_refused(tmp_path):
    model = onnx.load(model_path(3))
    for node in model.graph.node:
        if node.op_type == "Relu":
            node.op_type = "Abs"
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ModelError, match="cannot start from this model"):
        pretrain(CLIPS, None, tmp_path / "run", base=tmp_path / "other.onnx")
