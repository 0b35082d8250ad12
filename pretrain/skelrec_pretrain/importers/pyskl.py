"""The annotation pickles of pyskl and MMAction2."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from skelrec.errors import DataError, RecordingError
from skelrec.layouts import Layout
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.importers import ntu
from skelrec_pretrain.importers.plain_pickle import load_plain_pickle
from skelrec_pretrain.importers.plan import Example, Plan, Reader, number

_MAX_CLASSES = 100_000
_STEPS_TO_EDGE = 8_000  # a quarter of int16, which leaves room for outliers


def plan_pyskl(path: Path, options: ReadOptions) -> Plan:
    content = load_plain_pickle(path)
    try:
        return _plan(content, str(path), options)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise DataError(
            f"{path}: not a pyskl pickle, whose annotations each have a frame_dir, a label and "
            f"a keypoint array ({type(error).__name__}: {error})"
        ) from error


def _plan(content: Any, source: str, options: ReadOptions) -> Plan:
    items = content["annotations"] if isinstance(content, dict) else content
    names = [str(item.get("frame_dir") or item["filename"]) for item in items]
    labels = [int(np.asarray(item["label"]).item()) for item in items]
    if not 0 <= min(labels) <= max(labels) < _MAX_CLASSES:
        raise DataError(f"{source}: labels must lie from 0 to {_MAX_CLASSES:,}")
    if len(set(names)) < len(names):
        raise DataError(f"{source}: two annotations have the same frame_dir")
    keypoints = [np.asarray(item["keypoint"]) for item in items]
    whole = [array for array in keypoints if array.ndim == 4 and array.size]
    # Two coordinates come with scores and a picture; NTU's three come with neither.
    dims = 2 if "img_shape" in items[0] or "keypoint_score" in items[0] else whole[0].shape[3]
    first = recording_of(_poses(whole[0], None, min(dims, 3), source), options)
    layout, notes = first.layout, first.notes

    is_ntu = all(map(ntu.CLIP_NAME.fullmatch, names)) and max(labels) < ntu.class_count(names)
    class_names = (
        ntu.CLASSES[: ntu.class_count(names)]
        if is_ntu
        else tuple(f"class {label}" for label in range(max(labels) + 1))
    )
    readers: dict[str, Reader] = {}
    for name, label, item, keypoint in zip(names, labels, items, keypoints, strict=True):
        score = np.asarray(item["keypoint_score"]) if "keypoint_score" in item else None
        example = partial(Example, name, label=label, subject=number("P", name) if is_ntu else None)
        readers[name] = partial(
            _read, keypoint, score, layout, options, f"{source}/{name}", example
        )

    lists = content.get("split", {}) if isinstance(content, dict) else {}
    splits = _training_sides(lists)
    sample = whole[:: max(1, len(whole) // 500)]
    edge = np.percentile([np.abs(np.nan_to_num(array)).max().item() for array in sample], 90)
    return Plan(
        "a pyskl pickle",
        layout,
        min(2, max(map(len, whole))),
        class_names,
        readers,
        {name: training.__contains__ for name, training in splits.items()},
        (float(edge) or 1) / _STEPS_TO_EDGE * max(1, options.aspect or 1),
        notes,
    )


def _training_sides(lists: Mapping[str, Any]) -> dict[str, set[str]]:
    """Return {"xsub": names} for lists called xsub_train and xsub_val."""
    splits = {}
    for key, names in lists.items():
        if "train" in key:
            name = key.replace("train", "").strip("_- ")
            splits[f"split{name}" if not name or name.isdigit() else name] = set(map(str, names))
    return splits


def _read(
    keypoint: Any,
    score: Any,
    layout: Layout,
    options: ReadOptions,
    source: str,
    example: partial[Example],
) -> Iterator[Example]:
    shaped = keypoint.ndim == 4 and keypoint.dtype.kind in "fiu"
    shaped = shaped and keypoint.shape[2] == len(layout) and keypoint.shape[3] >= layout.dims
    if not shaped or (score is not None and score.shape != keypoint.shape[:3]):
        raise RecordingError(f"{source}: its keypoints or their scores do not fit {layout.name}")
    poses = _poses(keypoint, score, layout.dims, source)
    yield example(recording_of(poses, replace(options, layout=layout)))


def _poses(keypoint: Any, score: Any, dims: int, source: str) -> Poses:
    if score is not None:
        keypoint = np.concatenate([keypoint[..., :dims], score[..., None]], axis=-1)
    with np.errstate(over="ignore"):
        values = keypoint.swapaxes(0, 1).astype(np.float32)
    return Poses(values, source, "pyskl", dims, usual=("coco17", "kinect2"), trusted=True)
