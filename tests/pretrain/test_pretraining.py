import json
import resource
import signal

import pytest
import torch
from torch.testing import assert_close

from skelrec.errors import DataError, DeviceError, UsageError
from skelrec_pretrain import pretraining
from skelrec_pretrain.config import CONFIGS
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.training.loop import TrainingError
from training_data import TINY, needs_cuda, waving_set

CLIPS = waving_set(people=2)
each_method = pytest.mark.parametrize("method", CONFIGS)


def train(folder, method="topomask", clips=CLIPS, changes=(), **keywords):
    keywords.setdefault("device", "cpu")
    return pretrain(clips, method, folder, settings={**TINY[method], **dict(changes)}, **keywords)


@each_method
def test_a_resumed_run_ends_where_an_uninterrupted_one_does(tmp_path, method):
    def interrupt(done, total, note):
        if done == 4:
            raise KeyboardInterrupt

    whole = train(tmp_path / "whole", method, changes={"epochs": 3})
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut", method, changes={"epochs": 3}, progress=interrupt)
    assert len(Run.load(tmp_path / "cut").history()) == 1
    resumed = pretrain(CLIPS, method, tmp_path / "cut", resume=True, device="cpu")
    assert resumed.history() == whole.history()
    assert_close(
        resumed.embedder()[0].state_dict(), whole.embedder()[0].state_dict(), atol=0, rtol=0
    )


def test_the_seed_decides_the_run_and_the_control_is_its_start(tmp_path):
    def weights(run, epoch=None):
        return torch.cat([parameter.flatten() for parameter in run.embedder(epoch)[0].parameters()])

    trained, control = train(tmp_path / "a"), train(tmp_path / "b", changes={"epochs": 0})
    other = train(tmp_path / "c", changes={"epochs": 0, "seed": 1})
    assert torch.equal(weights(trained, 0), weights(control))
    assert not torch.equal(weights(trained), weights(control))
    assert not torch.equal(weights(other), weights(control))


def test_a_run_records_its_training_side_its_cost_and_a_queue_shorter_than_the_set(tmp_path):
    run = train(tmp_path)
    assert Run.load(tmp_path) == run
    assert (run.preset, run.data.split, run.clip_count, run.config.queue_size) == (
        "small",
        "half",
        12,
        6,
    )
    assert run.cost.encoder_parameters == 300 + 2 * 3 * 4 * (150 + 4 + 2)
    assert run.cost.flops == 2 * 8 * 2 * 3 * 4 * (150 + 4)
    assert json.loads((tmp_path / "metrics.jsonl").read_text())["terms"] == run.history()[0].terms


def test_a_run_is_neither_overwritten_nor_resumed_as_another_experiment(tmp_path):
    before = train(tmp_path).checkpoint_path.read_bytes()
    with pytest.raises(DataError, match="already exists"):
        train(tmp_path)
    with pytest.raises(UsageError, match="began as topomask"):
        train(tmp_path, "asymmetric", resume=True)
    with pytest.raises(UsageError, match="began with alpha"):
        train(tmp_path, changes={"alpha": 0.1}, resume=True)
    with pytest.raises(DataError, match="other clips"):
        train(tmp_path, clips=waving_set(people=2, frames=21), resume=True)
    assert (tmp_path / "checkpoint.pt").read_bytes() == before


@pytest.mark.parametrize("resume", [False, True])
def test_a_second_pretrain_cannot_enter_a_run_that_is_training(tmp_path, resume):
    def intrude(*_):
        with pytest.raises(DataError, match="is training" if resume else "already exists"):
            train(tmp_path, resume=resume)

    assert len(train(tmp_path, progress=intrude).history()) == 1


def test_a_run_that_began_while_the_data_loaded_is_not_overwritten(tmp_path, monkeypatch):
    open_data = pretraining.open_data

    def overtaken(*arguments, **keywords):
        monkeypatch.undo()
        train(tmp_path, "asymmetric")
        return open_data(*arguments, **keywords)

    monkeypatch.setattr(pretraining, "open_data", overtaken)
    with pytest.raises(DataError, match="already exists"):
        train(tmp_path)
    assert Run.load(tmp_path).method == "asymmetric"


def test_resuming_without_a_checkpoint_is_refused_unless_nothing_was_trained(tmp_path):
    train(tmp_path, changes={"epochs": 0}).checkpoint_path.unlink()
    train(tmp_path, resume=True).checkpoint_path.unlink()
    before = {path: path.read_bytes() for path in tmp_path.glob("*.json*")}
    with pytest.raises(DataError, match=r"checkpoint\.pt: missing"):
        train(tmp_path, changes={"epochs": 2}, resume=True)
    assert {path: path.read_bytes() for path in before} == before


def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path):
    """A limit on the size of files makes a write fail half way, as a full disk does."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

    def fill(done, total, note):
        if done == 3:
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))

    try:
        with pytest.raises(DataError, match=r"checkpoint\.pt: cannot write"):
            train(tmp_path / "cut", changes={"epochs": 3}, progress=fill)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    resumed = pretrain(CLIPS, None, tmp_path / "cut", resume=True, device="cpu")
    assert resumed.history() == train(tmp_path / "whole", changes={"epochs": 3}).history()


def test_a_diverging_loss_stops_the_run_and_leaves_a_finite_checkpoint(tmp_path):
    changes = {"optimiser": "sgd", "learning_rate": 1e9, "epochs": 20}
    with pytest.raises(TrainingError, match=r"in epoch \d+: training diverged.*learning_rate"):
        train(tmp_path, changes=changes)
    assert all(value.isfinite().all() for value in Run.load(tmp_path).embedder()[0].parameters())


def test_a_set_of_one_clip_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(DataError, match="at least"):
        train(tmp_path / "run", clips=CLIPS.select([0]))
    assert not (tmp_path / "run").exists()


def test_damaged_and_newer_runs_are_refused(tmp_path):
    run = train(tmp_path, changes={"epochs": 0})
    run.checkpoint_path.write_bytes(run.checkpoint_path.read_bytes()[:500])
    with pytest.raises(DataError, match=r"checkpoint\.pt: "):
        run.embedder()
    (tmp_path / "config.json").write_text('{"format_version": 99}')
    with pytest.raises(DataError, match="needs a newer skelrec"):
        Run.load(tmp_path)


@pytest.mark.skipif(torch.cuda.is_available(), reason="has a GPU")
def test_cuda_without_a_gpu_is_refused(tmp_path):
    with pytest.raises(DeviceError):
        train(tmp_path, device="cuda")


@needs_cuda
@each_method
def test_a_run_trained_on_cuda_embeds_the_same_on_the_cpu(tmp_path, method):
    embedder = train(tmp_path, method, device="cuda").embedder()[0]
    on_cpu = embedder.embed_clips(CLIPS)
    assert_close(embedder.cuda().embed_clips(CLIPS), on_cpu, atol=1e-3, rtol=1e-3)
    assert probe(tmp_path, CLIPS, protocol="finetune", settings={"epochs": 1}).test_clips == 12


@needs_cuda
@each_method
@pytest.mark.parametrize("preset", ["paper", "small"])
def test_a_run_moves_between_cuda_and_the_cpu(tmp_path, method, preset):
    for turn, device in enumerate(["cpu", "cuda", "cpu", "cuda"], start=1):
        keywords = {"preset": preset, "resume": turn > 1, "device": device}
        run = train(tmp_path, method, changes={"epochs": 3 * turn}, **keywords)
    assert [result.epoch for result in run.history()] == list(range(1, 13))
