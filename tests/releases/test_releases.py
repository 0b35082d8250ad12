"""The two promises: a release's files open whole, and its documented names still import."""

import json
import pkgutil
import shutil
from pathlib import Path

import numpy as np
import pytest

from skelrec import Recognizer, fit
from skelrec.datasets import load_clips
from skelrec_export import export
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe

MODELS = ("stgcn.onnx", "gru.onnx", "tcn.onnx", "fitted.onnx")
RUNS = {"stgcn": "asymmetric", "gru": "topomask", "tcn": "asymmetric"}
DOCUMENTED = """
    skelrec.Event skelrec.Prediction skelrec.Recording skelrec.SkelrecError skelrec.fit
    skelrec.push_all skelrec.read
    skelrec:Recognizer.classify skelrec:Recognizer.classify_people skelrec:Recognizer.classify_many
    skelrec:Recognizer.embed skelrec:Recognizer.embed_many skelrec:Recognizer.stream
    skelrec:Recognizer.find_events skelrec:Stream.push skelrec:Stream.current skelrec:Stream.close
    skelrec.errors.RecordingError skelrec.errors.LayoutError skelrec.errors.ModelError
    skelrec.errors.DeviceError skelrec.errors.DataError skelrec.errors.UsageError
    skelrec.datasets.load_clips skelrec.descriptions.describe skelrec.embeddings.save_embeddings
    skelrec.evaluation.evaluate skelrec.pages.show skelrec.synthetic.synthetic_motion
    skelrec_export.export skelrec_pretrain.importers.prepare skelrec_pretrain.plots.plot
    skelrec_pretrain.pretraining.pretrain skelrec_pretrain.probing.probe
""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def release(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "0.1.0.tar.xz", tmp_path)
    monkeypatch.chdir(tmp_path)


def answers(model, kind):
    return json.loads(Path("answers.json").read_text())[model][kind]


def classified(model):
    recognizer, inputs = Recognizer(model), np.load("inputs.npz")
    clips = [inputs[name] for name in inputs if name != "scene"]
    return [recognizer.classify(clip, layout="kinect2") for clip in clips]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_documented_name_imports(name):
    assert pkgutil.resolve_name(name)


@pytest.mark.parametrize("model", MODELS)
def test_a_model_classifies_as_it_did(model):
    for now, then in zip(classified(model), answers(model, "classify"), strict=True):
        assert (now.label, now.reason) == (then["label"], then["reason"])
        assert now.familiarity == pytest.approx(then["familiarity"], abs=5e-3)
        scores = {one["label"]: one["score"] for one in then["top"]}
        assert dict(now.top) == pytest.approx(scores, abs=5e-3)


@pytest.mark.parametrize("model", MODELS)
def test_a_model_streams(model):
    scene = np.load("inputs.npz")["scene"]
    found = {event.label for event in Recognizer(model).find_events(scene, layout="kinect2")}
    assert "squat" in found & {event["label"] for event in answers(model, "stream")}


def test_a_prepared_set_opens_whole():
    clips = load_clips("set.npz")
    assert clips.class_names == ("clap", "raise arms", "squat")
    assert np.bincount(clips.labels).tolist() == [6, 6, 6]
    squat = np.load("inputs.npz")["arr_2"][::3]
    assert np.allclose(clips.clip(clips.names.index("squat/1.npz")).joints[:, 0], squat, atol=0.01)


def test_a_model_is_a_base_for_fit():
    assert fit("set.npz", "again.onnx", "fitted.onnx").accuracy > 80


@pytest.mark.parametrize("run", RUNS)
def test_a_run_exports_its_probe_and_resumes(run):
    export(run, "again.onnx")
    best = [one["top"][0]["label"] for one in answers(f"{run}.onnx", "classify")]
    assert [one.top[0].label for one in classified("again.onnx")][:3] == best[:3]

    before = Path(run, "metrics.jsonl").read_text()
    pretrain("set.npz", RUNS[run], run, settings={"epochs": 3}, resume=True)
    after = Path(run, "metrics.jsonl").read_text()
    assert after.startswith(before)
    assert len(after.splitlines()) == 3
    assert probe(run)
