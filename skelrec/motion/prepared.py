"""The arrays of a prepared set's `.npz` file, checked and turned into a ClipSet's fields."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import Ints, Times
from skelrec.layouts import Layout, layout_from_names
from skelrec.motion.marks import Mark, Marks, frame_ends

SPLIT_PREFIX = "split_"
NO_LABEL = -1

Arrays = dict[str, NDArray[Any]]


def spans_of(offsets: Ints) -> Ints:
    """Return the (clips, 2) spans between consecutive offsets."""
    return np.stack([offsets[:-1], offsets[1:]], axis=1).astype(np.int64)


def fields_of(arrays: Arrays, source: str) -> dict[str, Any]:
    """Return the fields of a ClipSet. A missing array is a KeyError, a wrong one a ValueError."""
    spans, stored, time_s = spans_of(arrays["offsets"]), arrays["joints"], arrays["time_s"]
    if stored.ndim != 4 or stored.dtype.kind not in "iuf":
        raise ValueError("joints must be numbers of shape (frames, people, joints, dims)")
    if "layout" in arrays:
        layout = Layout.from_dict(json.loads(str(arrays["layout"])), source)
    else:
        layout = layout_from_names([str(name) for name in arrays["joint_names"]], stored.shape[-1])
    if stored.shape[2:] != (len(layout), layout.dims) or len(time_s) != len(stored):
        raise ValueError("joints, joint_names and time_s do not fit each other")
    if time_s.ndim != 1 or time_s.dtype.kind not in "iuf" or not np.isfinite(time_s).all():
        raise ValueError("time_s needs a number for each frame")
    if not 0 < float(arrays["unit"]) < np.inf:
        raise ValueError("unit must be above 0")
    if not len(spans) or spans.min() < 0 or spans.max() > len(stored) or np.diff(spans).min() < 1:
        raise ValueError("offsets must rise from clip to clip and stay within the frames")
    splits = {
        key.removeprefix(SPLIT_PREFIX): value.astype(bool)
        for key, value in arrays.items()
        if key.startswith(SPLIT_PREFIX)
    }
    for key, value in arrays.items():
        per_clip = key in ("name", "label", "subject", "marked") or key.startswith(SPLIT_PREFIX)
        if per_clip and value.shape != (len(spans),):
            raise ValueError(f"{key} needs one value for each of the {len(spans)} clips")
    has_classes = "label" in arrays or "segments" in arrays
    class_names = tuple(map(str, arrays["class_names"])) if has_classes else ()
    labels = arrays["label"].astype(np.int64) if "label" in arrays else None
    if labels is not None and not NO_LABEL <= labels.min() <= labels.max() < len(class_names):
        raise ValueError("a label lies outside class_names")
    confidence = arrays.get("confidence")
    if confidence is not None and (
        confidence.shape != stored.shape[:3] or confidence.dtype.kind not in "biuf"
    ):
        raise ValueError("confidence must be numbers of shape (frames, people, joints)")
    return {
        "stored": stored,
        "unit": float(arrays["unit"]),
        "time_s": time_s,
        "spans": spans,
        "stored_layout": layout,
        "layout": layout,
        "people": stored.shape[1],
        "names": tuple(map(str, arrays["name"])),
        "labels": labels,
        "class_names": class_names,
        "subjects": arrays.get("subject"),
        "splits": splits,
        "source": source,
        "marks": _marks_of(arrays, spans, class_names) if "segments" in arrays else (),
        # A confidence of all zeros is one that the tool never filled in.
        "confidence": confidence if confidence is not None and confidence.any() else None,
        "notes": tuple(map(str, arrays.get("notes", ()))),
    }


def segment_arrays(
    marks: Sequence[Marks | None], times: Sequence[NDArray[Any]], class_names: Sequence[str]
) -> Arrays:
    """Return the arrays that hold each clip's marks, given each clip's times."""
    found = [(clip, mark) for clip, own in enumerate(marks) for mark in own or ()]
    rows = [(i, *mark.frames(times[i]), class_names.index(mark.label)) for i, mark in found]
    return {
        "segments": np.array(rows, np.int64).reshape(-1, 4),
        "segment_times_s": np.array([(m.start_s, m.end_s) for _, m in found]).reshape(-1, 2),
        "marked": np.array([own is not None for own in marks]),
    }


def _marks_of(arrays: Arrays, spans: Ints, class_names: Sequence[str]) -> tuple[Marks | None, ...]:
    segments, exact = arrays["segments"], arrays.get("segment_times_s")
    if segments.size and (segments.shape[1:] != (4,) or (segments % 1).any()):
        raise ValueError("segments needs rows of four whole numbers: clip, first, end and class")
    if exact is not None and (exact.shape != (len(segments), 2) or not (np.diff(exact) > 0).all()):
        raise ValueError("segment_times_s needs a start and a later end for each segment")
    marks: list[list[Mark]] = [[] for _ in spans]
    times: dict[int, tuple[Times, Times]] = {}
    for row, (clip, first, end, label) in enumerate(segments.astype(np.int64).tolist()):
        where = f"row {row + 1} of segments"
        if not (0 <= clip < len(spans) and 0 <= label < len(class_names)):
            raise ValueError(f"{where} names a clip or a class that the set does not have")
        if clip not in times:
            time_s = arrays["time_s"][slice(*spans[clip])].astype(np.float64)
            times[clip] = time_s, frame_ends(time_s)
        starts, ends = times[clip]
        # A mark has no frames if its person was lost throughout; only its own times can say so.
        if not 0 <= first < end + (exact is not None) or end > len(starts):
            raise ValueError(
                f"{where} runs from frame {first} to {end}, in a clip of {len(starts)} frames"
            )
        start_s, end_s = (starts[first], ends[end - 1]) if exact is None else exact[row]
        marks[clip].append(Mark(float(start_s), float(end_s), class_names[label]))
    marked = arrays.get("marked", [bool(own) or "label" not in arrays for own in marks])
    return tuple(
        tuple(sorted(own, key=lambda mark: mark.start_s)) if own or is_marked else None
        for own, is_marked in zip(marks, marked, strict=True)
    )
