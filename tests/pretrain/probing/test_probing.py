from dataclasses import replace

import numpy as np
import pytest
import torch

from skelrec.errors import DataError, LayoutError, UsageError
from skelrec.layouts import LAYOUTS
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.probing.classifiers import nearest_labels
from skelrec_pretrain.probing.selection import probe_sides
from skelrec_pretrain.runs.frozen import load_frozen
from training_data import TINY, waving_set


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    waving_set().save(folder / "set.npz")
    for name in ("asymmetric-small", "asymmetric-paper", "topomask-small", "topomask-paper"):
        method, preset = name.split("-")
        settings = TINY[method]
        if name == "asymmetric-paper":  # its batch norms need some steps to learn their statistics
            settings = {**settings, "epochs": 15, "learning_rate": 1e-4}
        pretrain(folder / "set.npz", method, folder / name, preset=preset, settings=settings)
    return folder


@pytest.mark.parametrize(
    ("name", "protocol", "settings"),
    [
        ("asymmetric-small", "linear", {}),
        ("asymmetric-small", "finetune", {"epochs": 30, "learning_rate": 0.02}),
        ("asymmetric-paper", "linear", {}),
        ("topomask-paper", "linear", {"epochs": 30}),
        ("topomask-paper", "finetune", {"epochs": 30}),
    ],
)
def test_a_probe_learns_and_its_kept_head_repeats_its_predictions(runs, name, protocol, settings):
    pretrained = (runs / name / "checkpoint.pt").read_bytes()
    result = probe(runs / name, protocol=protocol, settings=settings)
    assert result.mean() > 60
    assert (runs / name / "checkpoint.pt").read_bytes() == pretrained

    frozen = load_frozen(runs / name, result.name)
    _, test = frozen.sides()
    joints, duration_s = map(torch.from_numpy, test.resampled(frozen.embedder.frames))
    with torch.no_grad():
        embeddings = frozen.embedder(1000 * joints, duration_s).numpy()
    classes = (embeddings @ frozen.linear[0] + frozen.linear[1]).argmax(axis=1)
    assert [frozen.class_names[index] for index in classes] == list(result.predictions.values())

    before = load_frozen(runs / name).embedder.encoders.state_dict().values()
    after = frozen.embedder.encoders.state_dict().values()
    assert all(map(torch.equal, before, after)) == (protocol == "linear")


def test_a_frozen_encoder_embeds_each_side_once_for_all_epochs_and_seeds(runs, monkeypatch):
    sizes, embed = [], Embedder.embed_normalised
    monkeypatch.setattr(
        Embedder, "embed_normalised", lambda *given: sizes.append(len(given[1])) or embed(*given)
    )
    result = probe(runs / "asymmetric-paper", seeds=3, settings={"epochs": 5})
    assert sizes == [12, 12] and len(result.accuracies["nothing"]) == 3


def test_blending_all_the_way_back_undoes_fine_tuning(runs):
    run, settings = runs / "topomask-small", {"epochs": 2, "blend_back": 1}
    result = probe(run, protocol="finetune", settings=settings)
    before, after = (load_frozen(run, name).embedder.parameters() for name in (None, result.name))
    assert all(map(torch.equal, before, after)) and result.mean() > 60


def test_knn_with_a_share_of_the_labels_and_an_earlier_epoch(runs):
    result = probe(runs / "topomask-small", protocol="knn", labels=0.25, epoch=0)
    assert (result.name, result.epoch, result.training_clips) == ("knn-labels0.25-epoch0", 0, 3)
    assert result.mean() > 60
    assert load_frozen(runs / "topomask-small", result.name).linear is None


def test_neighbours_vote_and_the_nearer_win_a_tie():
    known, labels = np.array([[1, 0], [1, 0.2], [1, 0.4]], "f4"), np.array([2, 0, 0])
    assert [nearest_labels(known, labels, known[:1], k)[0] for k in (1, 2, 3, 9)] == [2, 2, 0, 0]


def test_hiding_the_parts_that_move_leaves_chance(runs):
    moving = "left_arm+right_arm+left_leg"
    result = probe(runs / "topomask-small", hide=[moving])
    assert result.mean() == 100 and result.mean(moving) < 60


def test_transfer_maps_another_layout_and_refuses_other_dims(runs, tmp_path):
    waving_set(30, LAYOUTS["openni15"], people=2).save(tmp_path / "other.npz")
    result = probe(runs / "topomask-small", tmp_path / "other.npz")
    assert (result.name, result.test_clips, result.mean()) == ("linear-other-half", 15, 100)
    with pytest.raises(LayoutError, match="2D"):
        probe(runs / "topomask-small", waving_set(layout=LAYOUTS["coco17"]))


def test_a_set_without_a_split_holds_out_subjects_or_else_a_fifth_of_each_class():
    clips = waving_set(30, split=False)
    training, test = probe_sides(clips, None)
    assert np.bincount(clips.labels[test]).tolist() == [2, 2, 2]
    assert sorted([*training, *test]) == list(range(30))
    assert probe_sides(replace(clips, subjects=np.arange(30) // 10), None)[1].tolist() == [
        *range(20, 30)
    ]
    with pytest.raises(DataError, match="too few clips"):
        probe_sides(clips.select([0, 1, 2]), None)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"epoch": 7}, "no encoder of epoch 7; it has 0, 1"),
        ({"labels": 10}, "at most 1"),
        ({"hide": ["tail"]}, "one of trunk"),
        ({"name": "../x"}, "plain folder name"),
        ({"split": "other"}, "pretrained on the split half"),
    ],
)
def test_wrong_options_are_explained(runs, keywords, message):
    with pytest.raises(UsageError, match=message):
        probe(runs / "topomask-small", **keywords)
