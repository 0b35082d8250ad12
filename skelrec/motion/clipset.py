"""A set of clips on one layout, and the `.npz` file that holds it."""

import hashlib
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skelrec.base.arrays import ZIP_ERRORS, Floats, Ints, Mask, load_npz
from skelrec.base.files import PathLike, atomic_write
from skelrec.base.limits import MAX_SET_BYTES
from skelrec.errors import DataError, LayoutError, UsageError
from skelrec.layouts import Layout, layout_from_names, map_joints
from skelrec.motion.clips import Clip
from skelrec.motion.gaps import fill_gaps

FORMAT_VERSION = 1
_SPLIT = "split_"


@dataclass(frozen=True, eq=False)
class ClipSet:
    """Clips stored end to end. Selecting and mapping share the storage and copy nothing.

    Attributes:
        stored: (all frames, people, joints, dims) on `stored_layout`; times `unit` gives positions,
            and a missing joint is all zeros.
        spans: (clips, 2), each clip's first frame and the frame after its last.
        layout, people: what `clip` returns.
        labels: (clips,) indices into `class_names`, where known.
        subjects: (clips,) who performs each clip, where known.
        splits: per split, (clips,) True on the training side.
    """

    stored: NDArray[Any]
    unit: float
    time_s: NDArray[np.floating]
    spans: Ints
    stored_layout: Layout
    layout: Layout
    people: int
    names: tuple[str, ...]
    labels: Ints | None = None
    class_names: tuple[str, ...] = ()
    subjects: NDArray[Any] | None = None
    splits: Mapping[str, Mask] = field(default_factory=dict)
    source: str = "clips"

    def __len__(self) -> int:
        return len(self.spans)

    def clip(self, index: int) -> Clip:
        """Return one clip, NaN where a joint is missing."""
        start, end = self.spans[index]
        stored = self.stored[start:end, : self.people]
        joints = stored.astype(np.float32) * np.float32(self.unit)
        joints[(stored == 0).all(axis=-1)] = np.nan
        if absent := self.people - joints.shape[1]:
            joints = np.pad(joints, [(0, 0), (0, absent), (0, 0), (0, 0)], constant_values=np.nan)
        time_s = self.time_s[start:end].astype(np.float64)
        return Clip(fill_gaps(map_joints(joints, self.stored_layout, self.layout), time_s), time_s)

    def resampled(self, frames: int) -> tuple[Floats, Floats]:
        """Return every clip as (clips, frames, people, joints, dims), and the durations."""
        shape = (len(self), frames, self.people, len(self.layout), self.layout.dims)
        joints, duration_s = np.empty(shape, np.float32), np.empty(len(self), np.float32)
        for index in range(len(self)):
            clip = self.clip(index)
            joints[index], duration_s[index] = clip.resampled(frames), clip.duration_s
        return joints, duration_s

    def fingerprints(self) -> list[str]:
        """Return a short digest of each clip's joints, equal for exact copies."""
        return [
            hashlib.blake2b(self.stored[start:end].tobytes(), digest_size=6).hexdigest()
            for start, end in self.spans
        ]

    def select(self, indices: ArrayLike) -> "ClipSet":
        """Return the clips at these indices, or where this mask is true."""
        picks = np.asarray(indices)
        chosen = np.arange(len(self))[picks if picks.size else []]
        return replace(
            self,
            spans=self.spans[chosen],
            names=tuple(self.names[index] for index in chosen),
            labels=None if self.labels is None else self.labels[chosen],
            subjects=None if self.subjects is None else self.subjects[chosen],
            splits={name: training[chosen] for name, training in self.splits.items()},
        )

    def split_name(self, split: str | None) -> str | None:
        """Return the split that is meant: the one named, the only one, or None if there is none."""
        known = ", ".join(self.splits) or "none"
        if split is None:
            if len(self.splits) > 1:
                raise UsageError(f"{self.source} has several splits; pass --split, one of {known}")
            return next(iter(self.splits), None)
        if split not in self.splits:
            raise UsageError(f"{self.source} has no split {split!r}; it has {known}")
        return split

    def side(self, split: str | None, side: str) -> "ClipSet":
        """Return the "train" or "test" side of a split; a set without splits is both."""
        name = self.split_name(split)
        if name is None:
            return self
        chosen = self.select(self.splits[name] == {"train": True, "test": False}[side])
        if not len(chosen):
            raise DataError(f"{self.source}: the {side} side of the split {name} is empty")
        return chosen

    def mapped(self, layout: Layout, people: int | None = None) -> "ClipSet":
        """Return the same clips on another layout, and with another number of people."""
        try:
            map_joints(self.stored[:0].astype(np.float32), self.stored_layout, layout)
        except LayoutError as error:
            raise LayoutError(f"{self.source}: {error}") from error
        return replace(self, layout=layout, people=people or self.people)

    def require_labels(self) -> Ints:
        if self.labels is None:
            raise DataError(f"{self.source}: has no labels; give it one sub-folder per class")
        return self.labels

    @classmethod
    def from_clips(
        cls,
        clips: Sequence[Clip],
        layout: Layout,
        names: Sequence[str],
        labels: ArrayLike | None = None,
        class_names: Sequence[str] = (),
        subjects: ArrayLike | None = None,
        splits: Mapping[str, Mask] | None = None,
        source: str = "clips",
    ) -> "ClipSet":
        """Pack clips that share a layout and a number of people."""
        stored = np.nan_to_num(np.concatenate([clip.joints for clip in clips]), copy=False)
        return cls(
            stored=stored,
            unit=1.0,
            time_s=np.concatenate([clip.time_s - clip.time_s[0] for clip in clips]),
            spans=spans_of(np.cumsum([0, *(len(clip.time_s) for clip in clips)])),
            stored_layout=layout,
            layout=layout,
            people=stored.shape[1],
            names=tuple(names),
            labels=None if labels is None else np.asarray(labels, np.int64),
            class_names=tuple(class_names),
            subjects=None if subjects is None else np.asarray(subjects),
            splits=splits or {},
            source=source,
        )

    def save(self, path: PathLike) -> None:
        """Write the prepared set, with the joints as they are stored."""
        offsets = np.cumsum([0, *(self.spans[:, 1] - self.spans[:, 0])])
        frames: slice | Ints = slice(offsets[-1])
        if not np.array_equal(self.spans, spans_of(offsets)):
            frames = np.concatenate([np.arange(start, end) for start, end in self.spans])
        arrays: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "joints": self.stored[frames],
            "unit": self.unit,
            "offsets": offsets,
            "time_s": self.time_s[frames],
            "joint_names": self.stored_layout.joint_names,
            "layout": json.dumps(self.stored_layout.to_dict()),
            "name": self.names,
            **{_SPLIT + name: training for name, training in self.splits.items()},
        }
        if self.labels is not None:
            arrays |= {"label": self.labels, "class_names": self.class_names}
        if self.subjects is not None:
            arrays["subject"] = self.subjects
        with atomic_write(path) as partial, partial.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "ClipSet":
        """Read a prepared set."""
        arrays = load_npz(path, MAX_SET_BYTES)
        try:
            if (version := int(arrays.get("format_version", 1))) > FORMAT_VERSION:
                raise DataError(f"{path}: prepared-set format {version} needs a newer skelrec")
            return _unpack(arrays, str(path))
        except KeyError as error:
            raise DataError(f"{path}: not a prepared set: it has no {error} array") from error
        except (ValueError, TypeError, IndexError) as error:
            raise DataError(f"{path}: a damaged prepared set: {error}") from error


def is_prepared_set(path: PathLike) -> bool:
    """Return whether a file has a prepared set's arrays, without reading them."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"joints.npy", "offsets.npy", "unit.npy"} <= set(archive.namelist())
    except (OSError, *ZIP_ERRORS):
        return False


def spans_of(offsets: Ints) -> Ints:
    """Return the (clips, 2) spans between consecutive offsets."""
    return np.stack([offsets[:-1], offsets[1:]], axis=1).astype(np.int64)


def _unpack(arrays: dict[str, NDArray[Any]], source: str) -> ClipSet:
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
        key.removeprefix(_SPLIT): value.astype(bool)
        for key, value in arrays.items()
        if key.startswith(_SPLIT)
    }
    for key, value in arrays.items():
        per_clip = key in ("name", "label", "subject") or key.startswith(_SPLIT)
        if per_clip and value.shape != (len(spans),):
            raise ValueError(f"{key} needs one value for each of the {len(spans)} clips")
    labels = arrays["label"].astype(np.int64) if "label" in arrays else None
    class_names = () if labels is None else tuple(map(str, arrays["class_names"]))
    if labels is not None and not 0 <= labels.min() <= labels.max() < len(class_names):
        raise ValueError("a label lies outside class_names")
    return ClipSet(
        stored=stored,
        unit=float(arrays["unit"]),
        time_s=time_s,
        spans=spans,
        stored_layout=layout,
        layout=layout,
        people=stored.shape[1],
        names=tuple(map(str, arrays["name"])),
        labels=labels,
        class_names=class_names,
        subjects=arrays.get("subject"),
        splits=splits,
        source=source,
    )
