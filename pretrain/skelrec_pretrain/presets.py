"""The named recipes: `paper` is each paper's own, and `small` suits a laptop and a small set."""

from dataclasses import replace
from typing import Any, Literal

from skelrec_pretrain.config import (
    AsymmetricConfig,
    Config,
    Method,
    Preset,
    ProbeConfig,
    TopomaskConfig,
)

Protocol = Literal["linear", "knn", "finetune"]

SMALL_SET_CLIPS = 10_000  # below this many training clips the default preset is `small`

# A small set gives a few thousand steps: too few for a slow key network or harsh augmentations.
_SMALL: dict[str, Any] = {
    "batch_size": 32,
    "optimiser": "adamw",
    "learning_rate": 0.008,
    "weight_decay": 0.01,
    "decay": "cosine",
    "warmup_share": 0.1,
    "normalisation": "body",
    "frames": 16,
    "projection_size": 64,
    "head_norm": True,
    "queue_size": 512,
    "key_momentum": 0.95,
    "temperature": 0.1,
    "noise": 0.01,
    "posture": 0.02,
    "stretch": 0.1,
    "warp": 0.1,
    "keep_every": 10,
}
# With contrast alone, a few hundred clips are told apart by who performs them. So Paper 1's method
# restyles them more, and pushes similar clips apart less.
_OTHER_PEOPLE: dict[str, Any] = {
    "posture": 0.05,
    "drift": 0.03,
    "swing": 0.3,
    "warp": 0.2,
    "temperature": 0.2,
}

PRETRAINING: dict[tuple[Method, Preset], Config] = {
    ("asymmetric", "paper"): AsymmetricConfig(),
    ("topomask", "paper"): TopomaskConfig(),
    ("asymmetric", "small"): AsymmetricConfig(
        **_SMALL | _OTHER_PEOPLE,
        epochs=40,
        width=64,
        stgcn_widths=(16, 32),
        stgcn_kernel=5,
        stgcn_dropout=0,
        shear=0.2,
        rotate_degrees=15,
        query_augmentations=("crop", "shear", "rotate", "noise", "blur"),
        mining_after=1000,
    ),
    ("topomask", "small"): TopomaskConfig(
        **_SMALL,
        epochs=100,
        source_frames=32,
        width=256,
        gru_layers=1,
        crop_share=0.5,
        crop_floor=8,
        shear=0.3,
        local_shear=0.3,
        jitter_chance=0,
        mask_segments=4,
        decoder_width=64,
        decoder_layers=1,
    ),
}

# A trained encoder needs a short, gentle run. The model decides its shape.
_GENTLE: dict[str, Any] = {"epochs": 10, "learning_rate": 1e-4}
_LONGER_SOURCE: dict[str, Any] = {"source_frames": 96}  # twice the shipped models' frames
FROM_MODEL: dict[Method, Config] = {
    "asymmetric": replace(PRETRAINING["asymmetric", "small"], **_GENTLE),
    "topomask": replace(PRETRAINING["topomask", "small"], **_GENTLE, **_LONGER_SOURCE),
}

_PAPER_LINEAR: dict[Method, ProbeConfig] = {
    "asymmetric": ProbeConfig(learning_rate=3.0, decay_epochs=(80,)),
    "topomask": ProbeConfig(batch_size=256, decay_epochs=(20, 50, 80), crop_share=0.5),
}
_PAPER_FINETUNE = ProbeConfig(weight_decay=1e-4, decay="cosine", crop_share=0.5, hidden_size=1024)
_PAPER_TRANSFER = replace(
    _PAPER_FINETUNE,
    epochs=80,
    batch_size=64,
    learning_rate=0.01,
    decay="steps",
    decay_epochs=(50, 70),
    hidden_size=0,
)
_SMALL_FINETUNE = ProbeConfig(
    epochs=40,
    batch_size=32,
    optimiser="adamw",
    learning_rate=3e-3,
    weight_decay=0.05,
    decay="cosine",
    warmup_share=0.1,
    crop_share=0.6,
    crop_floor=8,
    shear=0.2,
    turn_degrees=30,
    label_smoothing=0.1,
    settle_norms=True,
)
_MODEL_FINETUNE = replace(
    _SMALL_FINETUNE,
    learning_rate=1e-3,
    posture=0.02,
    stretch=0.1,
    warp=0.1,
    settle_norms=False,
    blend_back=0.4,
)


def probe_preset(
    method: Method, preset: Preset, protocol: Protocol, transfer: bool, from_model: bool
) -> ProbeConfig:
    """The settings with which a run's own preset evaluates it."""
    if protocol != "finetune":
        return _PAPER_LINEAR[method] if preset == "paper" else ProbeConfig(solver="exact")
    if from_model:
        return _MODEL_FINETUNE
    if preset == "small":
        return _SMALL_FINETUNE
    return _PAPER_TRANSFER if transfer else _PAPER_FINETUNE
