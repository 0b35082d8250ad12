"""The training step: under a gradient scaler, and without waiting for the device."""

from dataclasses import replace

import pytest
import torch

from skelrec_pretrain.config import CONFIGS
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.methods import build_objective
from skelrec_pretrain.overrides import overridden
from skelrec_pretrain.presets import PRETRAINING, probe_preset
from skelrec_pretrain.probing.classifiers import Classification, Labelled
from skelrec_pretrain.training.batches import ClipBank
from skelrec_pretrain.training.loop import Trainer, TrainingError
from training_data import KINECT2, TINY, needs_cuda, waving_set

CLIPS = waving_set(people=2)
CPU, CUDA, META = map(torch.device, ("cpu", "cuda", "meta"))
PAPER = [f"{method} paper {task}" for method in CONFIGS for task in ("own", "linear", "finetune")]
SMALL = [f"{method} small {task}" for method in CONFIGS for task in ("own", "finetune")]
TCN = [f"{line} tcn" for line in SMALL[:3]]


def trainer_on(device, line, **changes):
    """`line` is a method, a preset, `own` or a probe's protocol, and perhaps an encoder."""
    method, preset, task, *encoder = line.split()
    torch.manual_seed(0)
    settings = {**TINY[method], "queue_size": 10, **dict(zip(["encoder"], encoder, strict=False))}
    config = overridden(PRETRAINING[method, preset], settings)
    embedder = Embedder(config, KINECT2, 2)
    if task == "own":
        config = replace(config, **changes)
        bank = ClipBank.for_pretraining(CLIPS, embedder.normaliser, config, device)
        return Trainer(build_objective(config, KINECT2, 2), bank, config, device)
    schedule = probe_preset(method, preset, task, transfer=False, from_model=bool(encoder))
    schedule = replace(schedule, **{"epochs": 1, "batch_size": 6, "hidden_size": 0, **changes})
    bank = ClipBank(CLIPS, embedder.normaliser, config.frames, device)
    source = Labelled(bank, torch.from_numpy(CLIPS.labels).to(device))
    objective = Classification(embedder, 3, schedule, tune=task == "finetune")
    return Trainer(objective, source, schedule, device)


def in_float16(trainer, scale):
    """Do on the CPU what mixed precision does to gradients: scale them and round them."""
    trainer.scaler = torch.amp.GradScaler("cpu", init_scale=scale, backoff_factor=2.0**-10)
    for parameter in trainer.optimiser.param_groups[0]["params"]:
        parameter.register_hook(lambda gradient: gradient.half().float())
    return trainer


@pytest.fixture
def unwritten_memory_is_nan():
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


@pytest.mark.usefixtures("unwritten_memory_is_nan")
@pytest.mark.parametrize("line", [*PAPER, SMALL[0]])
def test_training_survives_first_steps_that_overflow_float16(line):
    trainer = in_float16(trainer_on(CPU, line, epochs=2), scale=2.0**30)
    learned = trainer.optimiser.param_groups[0]["params"]
    before = torch.nn.utils.parameters_to_vector(learned)
    trainer.fit()
    after = torch.nn.utils.parameters_to_vector(learned)
    assert trainer.scaler.get_scale() < 2.0**30
    assert after.isfinite().all() and not torch.equal(after, before)


@pytest.mark.usefixtures("unwritten_memory_is_nan")
def test_so_does_a_run_resumed_from_a_checkpoint_that_has_no_momentum_yet():
    trainer = in_float16(trainer_on(CPU, "topomask paper own", epochs=2), scale=2.0**30)
    trainer.load_state_dict({**trainer.state_dict(), "optimiser": {"state": {}}})
    assert len(trainer.fit()) == 2


def test_a_run_whose_every_step_is_skipped_stops():
    trainer = in_float16(trainer_on(CPU, "topomask paper own"), scale=2.0**16)
    trainer.objective.decoder.exit.bias.register_hook(lambda gradient: gradient + torch.inf)
    with pytest.raises(TrainingError, match="nothing is learned"):
        trainer.fit()


@pytest.mark.parametrize("line", [PAPER[0], *PAPER[3:], *SMALL, *TCN])
def test_a_step_neither_waits_for_the_device_nor_copies_to_it(line, monkeypatch):
    """Meta tensors have shapes and no values, so anything that would make a host wait fails."""
    trainer = trainer_on(META, line)
    trainer.epoch = 10_000
    trainer.optimiser = torch.optim.SGD(trainer.objective.parameters())  # fused needs a real device
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)  # it does not know meta
    for maker in ("torch.tensor", "torch.as_tensor", "torch.from_numpy", "torch.Tensor.new_tensor"):
        monkeypatch.setattr(maker, lambda *_, **__: pytest.fail("a copy from the host"))
    assert all(term.is_meta for term in trainer.step(torch.arange(6, device=META)).values())


@needs_cuda
@pytest.mark.parametrize("line", [*PAPER, *SMALL, *TCN])
def test_a_cuda_step_does_not_synchronise(line):
    trainer, indices = trainer_on(CUDA, line), torch.arange(6, device=CUDA)
    trainer.step(indices)
    torch.cuda.set_sync_debug_mode("error")
    try:
        terms = trainer.step(indices)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(term.isfinite() for term in terms.values())
