from dataclasses import replace

import numpy as np
import pytest
import torch

from recipe.classes import BACKGROUND, CLASSES, LABELS, OTHER, UNLABELLED
from recipe.editing import FPS, postures, standardised
from recipe.performer import Performer
from recipe.recordings import IDLING
from recipe.scenes import draw_scenes
from recipe.takes import NO_LABEL
from recipe.training import estimators, pipeline, shipping
from recipe.training.targets import Stretches, targets_of
from recipe.training.windows import Windows
from skelrec.model.model import Model
from skelrec.motion.gaps import fill_gaps
from skelrec.synthetic import ACTIONS, perform

CPU = torch.device("cpu")
TINY = pipeline.Effort(width=16, pretraining_epochs=0, epochs=3, batch_size=16)


@pytest.fixture(scope="module")
def recorded():
    """Synthetic stand-ins for what only recordings show."""
    rng = np.random.default_rng(0)
    names = {IDLING: "stand", OTHER: "sweep", UNLABELLED: "jog"}
    names |= {"catch cap": "toss", "take umbrella": "bend"}
    return {name: [[standardised(perform(ACTIONS[one], rng))]] for name, one in names.items()}


@pytest.fixture(scope="module")
def scenes(recorded):
    return draw_scenes(recorded, 64, seed=0)


def scored(label, action_s, window_s, cycle_s=0, seen=1.0):
    """Return a window's score for the one action of a scene, and its class as a clip."""
    rows = torch.tensor([[[*action_s, 0, cycle_s, 0]]]) * float(FPS)
    rows[..., 2], rows[..., 4] = LABELS.index(label), NO_LABEL
    bounds = torch.tensor([window_s]) * float(FPS)
    standing, shares = torch.zeros(1, dtype=torch.long), torch.tensor([[1, seen, seen]])
    targets = targets_of(Stretches.of(rows), bounds, bounds, standing, shares)
    clip = None if targets.label[0] == NO_LABEL else LABELS[targets.label[0]]
    return round(float(targets.window_scores[0, LABELS.index(label)]), 2), clip


def test_a_whole_action_scores_and_a_part_or_a_loose_window_does_not():
    assert scored("bend", (3, 5), (3, 5)) == (1, "bend")
    assert scored("bend", (3, 5), (3, 3.6)) == (0, None)
    assert scored("bend", (3, 5), (0, 8)) == (0, "bend")


def test_sitting_down_scores_only_once_the_person_has_stayed_down():
    assert scored("sit down", (3, 4.5), (3, 4.5)) == (0, "sit down")
    assert scored("sit down", (3, 4.5), (3, 5.4)) == (1, "sit down")


def test_any_stretch_of_a_set_scores_if_it_holds_a_repetition():
    assert scored("squat", (0, 20), (7, 11), cycle_s=2) == (1, "squat")
    assert scored("squat", (0, 20), (7, 9), cycle_s=4) == (0.35, None)


def test_a_kick_with_the_legs_unseen_is_no_example_of_a_kick():
    assert scored("side kick", (3, 5), (3, 5), seen=0.1)[1] is None


@pytest.mark.parametrize(
    ("label", "posture"),
    [*((name, n) for n, name in enumerate(BACKGROUND)), ("fall", 2), ("sit down", 1)],
)
def test_performances_end_in_the_posture_of_their_class(recorded, label, posture):
    performer = Performer(recorded, np.random.default_rng(0))
    ends = [postures(performer.action(label).motion)[-1] for _ in range(20)]
    assert np.mean(np.array(ends) == posture) >= 0.75


def test_gaps_are_filled_as_the_runtime_fills_them():
    torch.manual_seed(0)
    joints = torch.randn(1, 48, 13, 2)
    lost = torch.randn(1, 4, 13).repeat_interleave(12, 1) + 0.3 * torch.randn(1, 48, 13) > 0.3
    found = estimators._gaps_filled(joints, lost, torch.tensor([[0.07]]))
    holed = joints.masked_fill(lost[..., None], torch.nan)[0].numpy()
    np.testing.assert_allclose(found[0], fill_gaps(holed, np.arange(48) * 0.07), atol=1e-5)


@pytest.mark.parametrize("dims", [2, 3])
def test_windows_have_joints_missing_but_none_infinite(scenes, dims):
    torch.manual_seed(0)
    batch = Windows(scenes, 48, dims, CPU).batch(torch.arange(64))
    assert batch.joints.shape == (256, 48, 1, 13, dims)
    assert 0 < batch.joints.isnan().float().mean() < 0.3
    assert not batch.joints.isinf().any()
    assert batch.targets.window_scores.isfinite().all()


def test_a_stopped_build_resumes_to_the_same_weights(scenes, tmp_path, monkeypatch, capsys):
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    whole.mkdir(), stopped.mkdir()
    expected = pipeline.train(scenes, 2, TINY, whole, CPU).state_dict()
    save = pipeline.write_tensors

    def save_and_stop(path, state):
        save(path, state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "write_tensors", save_and_stop)
        pipeline.train(scenes, 2, TINY, stopped, CPU)
    capsys.readouterr()
    torch.testing.assert_close(pipeline.train(scenes, 2, TINY, stopped, CPU).state_dict(), expected)
    assert "epoch 1 " not in capsys.readouterr().out


def test_a_build_gives_a_model_with_every_output(scenes, tmp_path):
    effort = replace(TINY, pretraining_windows=128, pretraining_epochs=1, epochs=1)
    shipping.ship(pipeline.train(scenes, 3, effort, tmp_path, CPU), scenes, tmp_path / "m.onnx", {})
    model = Model.load(tmp_path / "m.onnx")
    joints = perform(ACTIONS["wave"], np.random.default_rng(0))[None, :48, None]
    seconds = np.ones(1, np.float32)
    assert model.window_scores(joints, seconds).shape == (1, len(CLASSES))
    assert model.posture(joints, seconds).sum() == pytest.approx(1, abs=1e-4)


def test_a_fall_scores_best_as_soon_as_the_person_has_landed():
    ends_s = (4.7, 5.2, 5.8)
    assert [scored("fall", (3, 5), (3, end_s))[0] for end_s in ends_s] == [0, 1, 0.7]
