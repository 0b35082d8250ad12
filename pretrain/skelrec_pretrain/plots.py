"""Pictures of a run: its loss curves, a t-SNE of its embeddings, and its augmentations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from skelrec.base.files import PathLike, atomic_write
from skelrec.errors import DataError, OnError, UsageError, raise_error
from skelrec.evaluation.tsne import tsne
from skelrec.layouts import Layout
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.augment import pipelines, spatial, temporal
from skelrec_pretrain.augment.masking import draw_hidden, part_matrix
from skelrec_pretrain.augment.mixing import mix
from skelrec_pretrain.config import TopomaskConfig
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.overrides import one_of
from skelrec_pretrain.runs.frozen import load_frozen
from skelrec_pretrain.training.batches import ClipBank
from skelrec_pretrain.training.distributed import choose_device
from skelrec_pretrain.training.loop import EpochResult

KINDS = ("loss", "tsne", "augmentations")

_TSNE_CLIPS = (5, 2000)  # the fewest that make a map, and the most that stay legible and quick
_LEGEND_CLASSES = 60
_POSES = 8  # drawn of each clip
_MARKERS = "o^sDvP"


def plot(
    folder: PathLike,
    kinds: Sequence[str] | None = None,
    *,
    epoch: int | None = None,
    clip: int = 0,
    device: str = "auto",
    on_error: OnError = raise_error,
) -> list[Path]:
    """Write the named pictures, by default all, to the run's `plots` folder; return their paths."""
    chosen = dict.fromkeys(one_of("a plot", kind, KINDS) for kind in kinds or KINDS)
    frozen = load_frozen(folder, epoch=epoch)
    run, figures = frozen.run, {}
    if "loss" in chosen:
        figures["loss"] = loss_curves(run.history())
    if chosen.keys() - {"loss"}:
        training, test = frozen.sides(on_error=on_error)
        if "augmentations" in chosen:
            figures["augmentations"] = augmentation_sheet(frozen.embedder, training, clip)
        if "tsne" in chosen:
            embedder = frozen.embedder.to(choose_device(device))
            figures[f"tsne_epoch_{frozen.epoch}"] = tsne_map(embedder, test)
    paths = [run.folder / "plots" / f"{name}.png" for name in figures]
    for path, figure in zip(paths, figures.values(), strict=True):
        with atomic_write(path) as partial:
            figure.savefig(partial, dpi=130, bbox_inches="tight")
    return paths


def loss_curves(history: Sequence[EpochResult]) -> Figure:
    figure = Figure(figsize=(7, 4))
    axes = figure.subplots()
    epochs = [result.epoch for result in history]
    axes.plot(epochs, [result.loss for result in history], "k.-", label="total")
    for name in dict.fromkeys(name for result in history for name in result.terms):
        axes.plot(epochs, [result.terms.get(name, np.nan) for result in history], label=name)
    axes.set(xlabel="epoch", ylabel="loss")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def tsne_map(embedder: Embedder, clips: ClipSet) -> Figure:
    """The clips' embeddings in two dimensions, coloured by class where there are labels."""
    fewest, most = _TSNE_CLIPS
    if len(clips) < fewest:
        raise DataError(f"{clips.source}: a t-SNE needs {fewest} test clips, not {len(clips)}")
    clips = clips.select(np.random.default_rng(0).permutation(len(clips))[:most])
    embeddings = embedder.embed_clips(clips)
    scaled = (embeddings - embeddings.mean(axis=0)) / (embeddings.std(axis=0) + 1e-12)
    points = tsne(scaled)

    figure = Figure(figsize=(7, 7))
    axes = figure.subplots(subplot_kw={"xticks": [], "yticks": []})
    labels = np.zeros(len(clips), np.int64) if clips.labels is None else clips.labels
    present = np.unique(labels)
    dots = [
        axes.scatter(
            points[labels == label, 0],
            points[labels == label, 1],
            s=14,
            color=colormaps["tab10"](label % 10),
            marker=_MARKERS[label // 10 % len(_MARKERS)],
        )
        for label in present
    ]
    if clips.class_names and len(present) <= _LEGEND_CLASSES:
        names = [clips.class_names[label] for label in present]
        legend = axes.legend(
            dots, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(names) // 31
        )
        for text in legend.get_texts():
            text.set_parse_math(False)  # a class name is text, whatever dollar signs it holds
    return figure


def augmentation_sheet(embedder: Embedder, clips: ClipSet, index: int) -> Figure:
    """One clip under each augmentation of both papers, a row each, over the original in grey."""
    if not 0 <= index < len(clips):
        raise UsageError(f"--clip must be between 0 and {len(clips) - 1}, not {index}")
    layout, config, recipe = clips.layout, embedder.config, TopomaskConfig()
    torch.manual_seed(config.seed)
    pair = clips.select([index, (index + len(clips) // 2) % len(clips)])
    bank = ClipBank(pair, embedder.normaliser, recipe.frames, torch.device("cpu"))
    x, lengths, _ = bank.batch(torch.arange(2))
    parts = part_matrix(layout)
    rows = {
        "original": x,
        **{str(name): augment(x) for name, augment in pipelines.by_name(config).items()},
        "crop and resize": temporal.crop_resize(x, lengths, recipe.frames, recipe.crop_share, 1),
        "joint jitter": spatial.jitter_joints(x),
        "mixed": mix(x, parts).clips,
        "extreme": pipelines.extreme(x, torch.tensor(layout.mirror), recipe),
        "motion-topology mask": x.masked_fill(draw_hidden(x, parts, recipe), 0),
    }
    figure = Figure(figsize=(1.2 * _POSES, 1.2 * len(rows)))
    upward = 2 if config.normalisation == "upright" and layout.dims == 3 else 1
    shown = {
        name: y[0, recipe.frames // _POSES // 2 :: recipe.frames // _POSES]
        for name, y in rows.items()
    }
    gap = 1.1 * float(x[0].amax(dim=(0, 1, 2)).sub(x[0].amin(dim=(0, 1, 2))).max())
    for axes, (name, poses) in zip(
        figure.subplots(len(rows), sharex=True), shown.items(), strict=True
    ):
        _draw_poses(axes, shown["original"], layout, upward, gap, "0.85")
        _draw_poses(axes, poses, layout, upward, gap, "tab:blue")
        axes.set_axis_off()
        axes.text(0, 0.5, name.replace("_", " "), transform=axes.transAxes, ha="right")
        axes.set_aspect("equal")
        if layout.dims == 2:
            axes.invert_yaxis()
    return figure


def _draw_poses(
    axes: Axes, poses: Tensor, layout: Layout, upward: int, gap: float, colour: str
) -> None:
    """Draw (poses, people, joints, dims) from the front, side by side, without missing joints."""
    missing = ~poses.any(dim=-1)
    missing[..., layout.root] &= missing.all(dim=-1)  # a root at the origin is there
    points = poses[..., [0, upward]].masked_fill(missing[..., None], np.nan)
    points[..., 0] += gap * torch.arange(len(poses))[:, None, None]
    ends = points[:, :, torch.tensor(layout.bones)].flatten(0, 2)
    broken = torch.cat([ends, torch.full_like(ends[:, :1], np.nan)], dim=1)
    axes.plot(*broken.flatten(0, 1).T.numpy(), color=colour, linewidth=1.2)
