"""Learning a user's classes on a frozen encoder, without torch."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from threading import Thread
from typing import Unpack

import numpy as np

from skelrec.base.arrays import Floats, Mask
from skelrec.base.files import PathLike, require_suffix
from skelrec.base.parallel import Progress, batched, silent
from skelrec.errors import DataError, OnError, UsageError, raise_error
from skelrec.fitting.augment import varied
from skelrec.fitting.folds import assign_folds, duplicate_pairs
from skelrec.fitting.report import FitReport, class_results, suspects
from skelrec.fitting.solver import cross_validated_head
from skelrec.model.info import DEFAULT_THRESHOLD
from skelrec.model.model import Model
from skelrec.model.prediction import enough_seen
from skelrec.model_data import load_for_model
from skelrec.motion.clipset import ClipSet
from skelrec.motion.geometry import body_size, mean_seen, squared_length
from skelrec.readers.options import ReadKeywords, ReadOptions
from skelrec.recognizer import Recognizer

_VERSIONS_IN_ALL, _MOST_VERSIONS = 2400, 32
_BATCH = 256
# The strongest versions stand for strangers, so that a model of one person's clips accepts others.
_STRENGTHS = (0.9, 2.4)
_STILL = 0.25  # in body sizes: the furthest that a joint strays in a held pose


def fit(
    data: PathLike,
    output: PathLike,
    model: PathLike | None = None,
    *,
    split: str | None = None,
    background: Iterable[str] = (),
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
    **reading: Unpack[ReadKeywords],
) -> FitReport:
    """Write a model that knows the classes of `data`, and return how well it cross-validates.

    Args:
        data: a folder with a sub-folder per class, or a prepared set; its training side if split.
        model: the encoder to build on; by default the shipped one that fits the data.
        background: the classes that a stream must never report, such as "idle".
        on_error: takes each unusable clip's error, so that the others go on.
    """
    require_suffix(output, ".onnx")
    # onnx takes a second to import and only writing needs it, so it loads beside the work.
    Thread(target=import_module, args=("skelrec.model.writer",)).start()
    recognizer = Recognizer(model, device)
    options = ReadOptions(**reading)
    base, clips = load_for_model(data, recognizer, options, on_error, progress, processes)
    clips, joints, duration_s = _usable(clips.side(split, "train"), base, on_error)
    labels, names = clips.require_labels(), clips.class_names
    quiet = tuple(dict.fromkeys([*background, *(set(base.info.background) & set(names))]))
    if strangers := [name for name in quiet if name not in names]:
        raise UsageError(f"{data} has no class {strangers[0]!r}; it has {', '.join(names)}")

    embeddings = _embed_versions(base, joints, duration_s, progress)
    folds = assign_folds(embeddings[:, 0], labels, clips.subjects)
    head, held_out = cross_validated_head(embeddings, labels, folds)
    poses = _is_pose(joints)
    held = [name for label, name in enumerate(names) if poses[labels == label].mean() > 0.5]
    info = replace(
        base.info,
        class_names=names,
        background=quiet,
        threshold=DEFAULT_THRESHOLD,
        duration_range_s=(float(duration_s.min()), float(duration_s.max())),
        class_durations_s=tuple(
            (float(own.min()), float(own.max()))
            for own in (duration_s[labels == label] for label in range(len(names)))
        ),
        held=tuple(name for name in held if name not in quiet),
        training={"fitted_clips": len(clips), "base": dict(base.info.training)},
        trained_on=tuple(clips.fingerprints()),
    )
    import onnx

    from skelrec.model.writer import write_model

    write_model(output, onnx.load_from_string(base.content), info, head)
    people = 0 if clips.subjects is None else len(set(clips.subjects.tolist()))
    return FitReport(
        str(output),
        base.name,
        *class_results(clips, held_out),
        people if people > 1 else None,
        suspects(clips, held_out),
        len({max(pair) for pair in duplicate_pairs(embeddings[:, 0])}),
        info.held,
        info.background,
    )


def _usable(clips: ClipSet, base: Model, on_error: OnError) -> tuple[ClipSet, Floats, Floats]:
    """Return the clips that show enough of a body, with only their classes, and resampled."""
    labels = clips.require_labels()
    joints, duration_s = clips.resampled(base.info.frames)
    usable = enough_seen(joints)
    for index in np.flatnonzero(~usable):
        on_error(DataError(f"{clips.source}/{clips.names[index]}: too little of the body is seen"))
    if not usable.any():
        raise DataError(f"{clips.source}: no clip shows enough of a body")
    present, labels = np.unique(labels[usable], return_inverse=True)
    names = tuple(clips.class_names[label] for label in present)
    clips = replace(clips.select(usable), labels=labels, class_names=names)
    return clips, joints[usable], duration_s[usable]


def _embed_versions(base: Model, joints: Floats, duration_s: Floats, progress: Progress) -> Floats:
    """Return (clips, versions, embedding): each clip as it is, then as others might do it."""
    clips = len(joints)
    versions = min(_MOST_VERSIONS, max(1, _VERSIONS_IN_ALL // clips))
    rng, parts = np.random.default_rng(0), []
    for version, strength in enumerate(np.linspace(*_STRENGTHS, versions).tolist()):
        for rows in batched(range(clips), _BATCH):
            inputs = joints[rows], duration_s[rows]
            if version:
                inputs = varied(*inputs, base.info.layout, rng, strength)
            parts.append(base.embed(*inputs))
            progress(version * clips + rows[-1] + 1, clips * versions, "embedding")
    return np.concatenate(parts).reshape(versions, clips, -1).swapaxes(0, 1)


def _is_pose(joints: Floats) -> Mask:
    """Return whether each clip keeps one pose throughout."""
    clips, frames = joints.shape[:2]
    eighths = joints[:, : frames // 8 * 8, 0].reshape(clips, 8, frames // 8, -1)
    poses = mean_seen(eighths).reshape(clips, 8, *joints.shape[3:])
    strays = np.sqrt(squared_length(poses - poses[:, 4:5])).reshape(clips, -1)
    return np.fmax.reduce(strays, axis=1) < _STILL * body_size(poses[:, 4])
