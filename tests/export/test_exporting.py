import copy
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from skelrec import Recognizer
from skelrec.errors import DataError, ModelError, UsageError
from skelrec.model.model import Model
from skelrec.motion.marks import Mark
from skelrec.synthetic import synthetic_motion
from skelrec_export import export, exporting, graph
from skelrec_export.int8 import guard
from skelrec_export.int8.graph import quantised
from skelrec_export.parity import relative_errors
from skelrec_export.tracing import traced
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.runs.frozen import load_frozen
from training_data import TINY, waving_set
from writers import write_skeleton

CLIPS = waving_set()


@pytest.fixture(scope="module")
def tiny_front():
    """Every tiny run here has the same normaliser, and tracing it takes seconds."""
    models = []

    def traced_once(*arguments):
        if not models:
            models.append(traced(*arguments))
        return copy.deepcopy(models[0])

    return traced_once


@pytest.fixture
def tiny_run(tmp_path, monkeypatch, tiny_front):
    monkeypatch.setattr(graph, "traced", tiny_front)

    def make(clips=CLIPS, **settings):
        clips.save(tmp_path / "set.npz")
        settings = TINY["topomask"] | {"epochs": 0} | settings
        return pretrain(
            tmp_path / "set.npz", "topomask", tmp_path / "run", settings=settings
        ).folder

    return make


@pytest.mark.parametrize("method", ["asymmetric", "topomask"])
def test_classify_agrees_with_probe_in_metres_and_millimetres(tmp_path, method):
    motions = {}
    for seed, action in enumerate(["wave", "clap", "kick"] * 4):
        joints = synthetic_motion(action, seed)[::2, None]
        if seed % 4 == 1:
            other = synthetic_motion("jog", seed)[::2, None] + np.float32([1.2, 0, 0.3])
            joints = np.concatenate([joints[: len(other)], other[: len(joints)]], axis=1)
        name = f"{'test' if seed >= 6 else 'train'}/{action}/{seed}.skeleton"
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        write_skeleton(tmp_path / "data" / name, joints)
        motions[f"{seed}.skeleton"] = joints
    data, folder, model = tmp_path / "data", tmp_path / "run", tmp_path / "model.onnx"
    narrow = {"stgcn_widths": "8,16"} if method == "asymmetric" else {"gru_layers": 1}
    settings = {"epochs": 0, "frames": 16, "width": 32, **narrow}
    pretrain(data, method, folder, preset="paper", settings=settings)
    expected = probe(folder, settings={"solver": "exact"}).predictions
    info = export(folder, model).info

    assert info.people == 2 and len(expected) == 6 and len(set(expected.values())) > 1
    recognizer = Recognizer(model)
    for name, label in expected.items():
        (metres,) = data.rglob(file := name.rpartition("/")[2])
        millimetres = write_skeleton(tmp_path / file, 1000 * motions[file])
        assert recognizer.classify(metres).top[0].label == label
        assert recognizer.classify(millimetres).top[0].label == label
        np.testing.assert_allclose(*map(recognizer.embed, (metres, millimetres)), atol=1e-4)


def test_with_no_probe_a_head_is_fitted_on_the_training_side(tiny_run, tmp_path):
    result = export(tiny_run(width=32), tmp_path / "model.onnx")
    model, test = Model.load(result.path), CLIPS.side("half", "test")
    scores, _ = model.score(*test.resampled(model.info.frames))
    assert (scores.argmax(axis=1) == test.labels).all()
    assert model.info.class_names == CLIPS.class_names
    assert model.info.trained_on == tuple(CLIPS.side("half", "train").fingerprints())
    assert model.info.duration_range_s == pytest.approx((20 / 30, 24 / 30))
    assert model.info.training["data"] == "set.npz"
    assert str(tmp_path).encode() not in model.content


def test_several_probes_need_a_name_and_the_named_one_is_taken(tiny_run, tmp_path):
    folder, path = tiny_run(), tmp_path / "model.onnx"
    probe(folder, protocol="knn")
    assert export(folder, path).info.training["head"] == "fitted at export"
    tuned = probe(
        folder, protocol="finetune", settings={"epochs": 2, "hidden_size": 6}, name="tuned"
    )
    with pytest.raises(UsageError, match="--probe, one of knn, tuned"):
        export(folder, path)
    with pytest.raises(UsageError, match="no probe 'other'"):
        export(folder, path, probe="other")

    model, test = Model.load(export(folder, path, probe="tuned").path), CLIPS.side("half", "test")
    clips = test.resampled(model.info.frames)
    expected = load_frozen(folder, "tuned").embedder.embed_clips(test)
    np.testing.assert_allclose(model.embed(*clips), expected, atol=1e-5)
    labels = [CLIPS.class_names[index] for index in model.score(*clips)[0].argmax(axis=1)]
    assert labels == list(tuned.predictions.values())


def test_a_class_with_no_training_clip_is_never_the_answer(tiny_run, tmp_path):
    folder = tiny_run(replace(CLIPS, splits={"two": CLIPS.labels < 2}))
    model = Model.load(export(folder, tmp_path / "model.onnx").path)
    assert model.score(*CLIPS.resampled(model.info.frames))[0][:, 2].max() < 1e-6


def test_long_recordings_without_labels_give_an_encoder(tiny_run, tmp_path):
    takes = replace(waving_set(3, frames=600, split=False), labels=None, class_names=())
    result = export(tiny_run(takes), tmp_path / "base.onnx", int8=True)
    assert result.info.duration_range_s == pytest.approx((3, 3), abs=0.2)
    assert not result.info.class_names and not result.info.trained_on
    assert result.int8_cost.int8.top1 is None and not result.int8_cost.held_out
    assert Recognizer(result.path).embed(synthetic_motion("wave"), layout="kinect2").shape == (8,)


def test_int8_reports_the_model_that_it_wrote(tiny_run, tmp_path):
    folder, test = tiny_run(width=128, gru_layers=2), CLIPS.side("half", "test")
    exact = Model.load(export(folder, tmp_path / "exact.onnx").path)
    result = export(folder, tmp_path / "small.onnx", int8=True)
    small, cost, clips = Model.load(result.path), result.int8_cost, test.resampled(8)
    assert cost.held_out and cost.clips == len(test)
    assert cost.int8.top1 == 100 * (small.score(*clips)[0].argmax(axis=1) == test.labels).mean()
    assert cost.int8.bytes == len(small.content) < 0.7 * cost.float32.bytes
    mean = exact.embed(*clips).mean(axis=0)
    errors = relative_errors(small.embed(*clips) - mean, exact.embed(*clips) - mean)
    assert 0 < cost.embedding_error == pytest.approx(errors.mean(), rel=1e-3)
    assert small.info.training["precision"] == "int8"


@pytest.fixture
def harmful(monkeypatch):
    """Return a function that makes 8 bits in any of the first layers scramble the embedding."""

    def make(layers):
        def scrambling(exact, embedder, joints, duration_s, first):
            model = quantised(exact, embedder, joints, duration_s, first)
            if first < layers:
                model.graph.node[-1].op_type = "Neg"
            return model

        monkeypatch.setattr(guard, "quantised", scrambling)

    return make


def test_harmful_layers_stay_in_float(tiny_run, tmp_path, harmful):
    harmful(1)
    result = export(tiny_run(width=64, gru_layers=2), tmp_path / "model.onnx", int8=True)
    assert result.int8_cost.float_layers == 1 and "left in float32: 1" in result.notes[0]
    assert result.int8_cost.int8.top1 == result.int8_cost.float32.top1 == 100


@pytest.mark.parametrize(
    ("clips", "harm"),
    [(CLIPS, "takes top-1 from 100"), (replace(CLIPS, labels=None, class_names=()), "moves an")],
)
def test_a_worse_int8_model_is_not_written(tiny_run, tmp_path, harmful, clips, harm):
    harmful(1)
    with pytest.raises(ModelError, match=f"INT8 {harm}.*nothing was written"):
        export(tiny_run(clips, width=64), tmp_path / "model.onnx", int8=True)
    assert not (tmp_path / "model.onnx").exists()


def test_data_that_moved_can_be_named(tiny_run, tmp_path):
    folder, path = tiny_run(), tmp_path / "model.onnx"
    moved = shutil.move(tmp_path / "set.npz", tmp_path / "moved.npz")
    with pytest.raises(DataError, match="no longer there; pass --data"):
        export(folder, path)
    assert export(folder, path, data=moved).info.class_names == CLIPS.class_names


def resumed(folder, epochs):
    settings = {"epochs": epochs}
    pretrain(folder.parent / "set.npz", "topomask", folder, settings=settings, resume=True)


def as_in_0_1_0(folder):
    (path,) = folder.glob("probes/*/probe.json")
    record = json.loads(path.read_text())
    for key in ("chosen_epoch", "fingerprints", "clip_labels"):
        del record[key]
    path.write_text(json.dumps(record))


@pytest.mark.parametrize("old", [False, True])
def test_a_probe_from_before_a_resume_is_exported_only_by_name(tiny_run, tmp_path, old):
    folder, path = tiny_run(), tmp_path / "model.onnx"
    probe(folder)
    if old:
        as_in_0_1_0(folder)
    resumed(folder, 1)
    with pytest.raises(UsageError, match=r"older encoder of epoch 0.*run `probe` again"):
        export(folder, path)
    assert not path.exists()
    if not old:
        assert "resumed to epoch 1" in export(folder, path, probe="linear").notes[0]
    probe(folder)
    assert load_frozen(folder, "linear").newer_epoch is None
    assert load_frozen(folder, probe(folder, epoch=0).name).newer_epoch is None


def test_a_probes_clips_are_found_again_or_the_change_is_refused(tiny_run):
    folder = tiny_run()
    probe(folder)
    frozen, count = load_frozen(folder, "linear"), len(CLIPS)
    expected = [side.fingerprints() for side in frozen.sides()]
    more = waving_set(count + 3).select(np.roll(np.arange(count + 3), 3))
    assert [side.fingerprints() for side in frozen.sides(more)] == expected
    in_other_units = replace(CLIPS, stored=2 * CLIPS.stored, unit=0.5)
    assert frozen.sides(in_other_units)[0].names == CLIPS.side("half", "train").names
    for changed in (CLIPS.select(np.arange(1, count)), replace(CLIPS, labels=CLIPS.labels[::-1])):
        with pytest.raises(UsageError, match="has changed since the probe"):
            frozen.sides(changed)

    as_in_0_1_0(folder)
    frozen = load_frozen(folder, "linear")
    assert [side.fingerprints() for side in frozen.sides()] == expected
    for changed in (more, CLIPS.select(np.roll(np.arange(count), 3))):
        with pytest.raises(UsageError, match="has changed since the probe"):
            frozen.sides(changed)


def test_a_run_that_diverged_is_refused(tiny_run, tmp_path):
    folder = tiny_run()
    checkpoint = torch.load(folder / "checkpoint.pt")
    next(iter(checkpoint["encoders"].values()))[0] = np.nan
    torch.save(checkpoint, folder / "checkpoint.pt")
    with pytest.raises(ModelError, match="the encoder has NaN or infinite weights"):
        export(folder, tmp_path / "model.onnx")


def test_marked_recordings_give_their_classes(tiny_run, tmp_path):
    marks = tuple((Mark(0.1, 0.6, CLIPS.class_names[label]),) for label in CLIPS.labels)
    info = export(tiny_run(replace(CLIPS, labels=None, marks=marks)), tmp_path / "a.onnx").info
    assert info.class_names == CLIPS.class_names
    assert info.duration_range_s == pytest.approx((0.5, 0.5), abs=0.05)


def test_a_mismatch_leaves_the_earlier_file(tiny_run, tmp_path, monkeypatch):
    folder, path = tiny_run(), tmp_path / "model.onnx"
    path.write_text("earlier")

    def of_other_weights(embedder):
        return graph.encoder_graph(Embedder(embedder.config, embedder.layout, embedder.people))

    monkeypatch.setattr(exporting, "encoder_graph", of_other_weights)
    with pytest.raises(ModelError, match="differs from torch"):
        export(folder, path)
    assert path.read_text() == "earlier"


def test_bad_names_are_refused(tmp_path):
    with pytest.raises(UsageError, match=r"must end in \.onnx"):
        export(tmp_path, tmp_path / "set.npz")
    with pytest.raises(DataError, match="not a run"):
        export(tmp_path, tmp_path / "model.onnx")
