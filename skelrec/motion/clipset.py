"""A set of clips on one layout, and the `.npz` file that holds it."""

import hashlib
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skelrec.base.arrays import ZIP_ERRORS, Floats, Ints, Mask, Times, load_npz
from skelrec.base.files import PathLike, atomic_write
from skelrec.base.limits import MAX_SET_BYTES
from skelrec.errors import DataError, LayoutError, UsageError
from skelrec.layouts import Layout, map_joints
from skelrec.motion.cleaning import MIN_CONFIDENCE
from skelrec.motion.clips import Clip
from skelrec.motion.gaps import fill_gaps
from skelrec.motion.marks import Marks
from skelrec.motion.prepared import NO_LABEL, SPLIT_PREFIX, fields_of, segment_arrays, spans_of
from skelrec.motion.recording import Recording

SET_MEMBERS = frozenset(("joints.npy", "offsets.npy"))  # what tells a set from a recording
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class ClipSet:
    """Clips stored end to end. Selecting and mapping share the storage and copy nothing.

    Attributes:
        stored: (all frames, people, joints, dims) on `stored_layout`; times `unit` gives positions,
            and a missing joint is all zeros.
        spans: (clips, 2), each clip's first frame and the frame after its last.
        layout, people: what `clip` returns.
        labels: (clips,) indices into `class_names`, where known; -1 for a clip that has none.
        class_names: the classes of the labels and of the marks.
        subjects: (clips,) who performs each clip, where known.
        splits: per split, (clips,) True on the training side.
        marks: for each clip its marks, on its own `time_s`; None for a clip that is not marked.
        paths: for each clip the file that it was read from; None in a prepared set.
        confidence: (all frames, people, joints), where a prepared set has one.
        notes: what was assumed in reading the clips, each once.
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
    marks: tuple[Marks | None, ...] = ()
    paths: tuple[Path | None, ...] = ()
    confidence: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("marks", "paths"):
            if not getattr(self, name):
                object.__setattr__(self, name, (None,) * len(self))

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def is_marked(self) -> bool:
        """Whether any clip has marks."""
        return any(marks is not None for marks in self.marks)

    def clip(self, index: int) -> Clip:
        """Return one clip, NaN where a joint is missing."""
        joints, time_s = self._frames(index, self.people)
        if absent := self.people - joints.shape[1]:
            joints = np.pad(joints, [(0, 0), (0, absent), (0, 0), (0, 0)], constant_values=np.nan)
        return Clip(fill_gaps(map_joints(joints, self.stored_layout, self.layout), time_s), time_s)

    def recording(self, index: int) -> Recording:
        """Return one clip as it is stored, with all its people and on its own times."""
        joints, time_s = self._frames(index, self.stored.shape[1])
        return Recording(
            joints, time_s, self.stored_layout, source=self.names[index], format="prepared set"
        )

    def _frames(self, index: int, people: int) -> tuple[Floats, Times]:
        start, end = self.spans[index]
        stored = self.stored[start:end, :people]
        joints = stored.astype(np.float32) * np.float32(self.unit)
        joints[(stored == 0).all(axis=-1)] = np.nan
        if self.confidence is not None:
            joints[self.confidence[start:end, :people] < MIN_CONFIDENCE] = np.nan
        return joints, self.time_s[start:end].astype(np.float64)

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
            marks=tuple(self.marks[index] for index in chosen),
            paths=tuple(self.paths[index] for index in chosen),
        )

    def annotated(self) -> "ClipSet":
        """Return the clips that have a label or marks, with a note on any that are left out."""
        kept = np.array([marks is not None for marks in self.marks])
        if self.labels is not None:
            kept |= self.labels != NO_LABEL
        if kept.all():
            return self
        if not kept.any():
            raise self._unlabelled()
        first = self.names[kept.argmin()]
        note = f"recordings without a class or marks are left out: {(~kept).sum()}, such as {first}"
        return replace(self.select(kept), notes=(*self.notes, note))

    def cut(self) -> "ClipSet":
        """Return the set with a labelled clip for each mark, in the place of the marked clips.

        A mark in which nobody is seen gives no clip. Clips that are not marked stay as they are.
        """
        if not self.is_marked:
            return self
        pieces: list[tuple[int, int, int, int, str]] = []
        for index, (start, end) in enumerate(self.spans.tolist()):
            name, marks = self.names[index], self.marks[index]
            if marks is None:
                label = NO_LABEL if self.labels is None else int(self.labels[index])
                pieces.append((index, start, end, label, name))
            for mark in marks or ():
                first, last = (start + frame for frame in mark.frames(self.time_s[start:end]))
                if last > first:
                    label = self.class_names.index(mark.label)
                    pieces.append((index, first, last, label, f"{name}@{mark.start_s:.2f}s"))
        if not pieces:
            raise DataError(f"{self.source}: its marks name no action")
        indices, starts, ends, labels, names = zip(*pieces, strict=True)
        spans = np.column_stack([starts, ends])
        return replace(
            self.select(indices), spans=spans, labels=np.array(labels), names=names, marks=()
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
        """Return each clip's label. Marked clips have theirs after `cut`."""
        if self.labels is None or (self.labels == NO_LABEL).any():
            raise self._unlabelled()
        return self.labels

    def _unlabelled(self) -> DataError:
        name = self.names[0 if self.labels is None else self.labels.argmin()]
        return DataError(
            f"{self.source}: has no labels for {name}; give it one sub-folder per class, "
            "or put a NAME.marks.csv beside each recording"
        )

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
        marks: Sequence[Marks | None] = (),
    ) -> "ClipSet":
        """Pack clips that share a layout and a number of people.

        A marked clip keeps its times; those of the others start at 0.
        """
        times = [
            clip.time_s - (clip.time_s[0] if own is None else 0)
            for clip, own in zip(clips, marks or [None] * len(clips), strict=True)
        ]
        stored = np.nan_to_num(np.concatenate([clip.joints for clip in clips]), copy=False)
        return cls(
            stored=stored,
            unit=1.0,
            time_s=np.concatenate(times),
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
            marks=tuple(marks),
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
            **{SPLIT_PREFIX + name: training for name, training in self.splits.items()},
        }
        if self.labels is not None:
            arrays |= {"label": self.labels, "class_names": self.class_names}
        if self.is_marked:
            times = [self.time_s[start:end] for start, end in self.spans]
            arrays |= segment_arrays(self.marks, times, self.class_names)
            arrays["class_names"] = np.array(self.class_names, str)
        if self.confidence is not None:
            arrays["confidence"] = self.confidence[frames]
        if self.notes:
            arrays["notes"] = self.notes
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
            return cls(**fields_of(arrays, str(path)))
        except KeyError as error:
            raise DataError(f"{path}: not a prepared set: it has no {error} array") from error
        except (ValueError, TypeError, IndexError) as error:
            raise DataError(f"{path}: a damaged prepared set: {error}") from error


def is_prepared_set(path: PathLike) -> bool:
    """Return whether a file has a prepared set's arrays, without reading them."""
    try:
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist()) >= SET_MEMBERS
    except (OSError, *ZIP_ERRORS):
        return False
