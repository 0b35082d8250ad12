"""Collecting detections one by one, compactly, and making a Recording of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.detections import PersonId, by_frame
from skelrec.readers.interpret.joint_order import unflatten
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.interpret.timing import timeline
from skelrec.readers.json.people import Person
from skelrec.readers.options import ReadOptions

_USUAL_LAYOUTS = {
    "OpenPose": ("body25", "openpose18"),
    "AlphaPose": ("coco17", "halpe26", "wholebody133"),
    "MMPose": ("coco17", "halpe26", "wholebody133", "h36m17"),
    "Azure Kinect": ("azure",),
    "ZED": ("zed18", "zed34", "zed38"),
    "Ultralytics": ("coco17",),
}
_FLAT_TRIPLES = ("OpenPose", "AlphaPose")


@dataclass(slots=True)
class Row:
    """A frame, or one detection in it, with its frame number or picture name and its time."""

    where: str
    people: list[Person]
    label: str | None = None
    time: str | None = None
    time_key: str = ""


@dataclass
class _Group:
    """The detections that have the same joints."""

    first: Person
    where: str
    data: bytearray = field(default_factory=bytearray)
    indices: list[int] = field(default_factory=list)

    def values(self) -> Floats:
        shape = (len(self.indices), *self.first.values.shape)
        return np.frombuffer(self.data, np.float32).reshape(shape)


class Collector:
    def __init__(self, source: str) -> None:
        self._source = source
        self._groups: dict[object, _Group] = {}
        self._row_of: list[int] = []
        self._ids: list[PersonId] = []
        self._labels: list[str | None] = []
        self._times: list[str | None] = []
        self._time_key = ""
        self._untimed: str | None = None  # the place of the first people without a time

    def add(self, row: Row) -> None:
        if row.time is None and row.people:
            self._untimed = self._untimed or row.where
        for person in row.people:
            kind = (person.values.shape, person.dims, person.names)
            if (group := self._groups.get(kind)) is None:
                group = self._groups[kind] = _Group(person, row.where)
            group.data += person.values.tobytes()
            group.indices.append(len(self._ids))
            self._row_of.append(len(self._labels))
            self._ids.append(person.id)
        self._labels.append(row.label)
        self._times.append(row.time)
        self._time_key = self._time_key or row.time_key
        check_size(row.where, len(self._labels), len(row.people), 0)

    def recording(self, options: ReadOptions, format: str, header: Mapping[str, Any]) -> Recording:
        """Return the Recording; `header` holds what the file states, under squashed keys."""
        source = self._source
        if not self._groups:
            raise RecordingError(
                f'{source}: nobody is in any frame (no "joints", "keypoints" or "landmarks" found)'
            )
        if self._time_key and self._untimed:
            raise RecordingError(f"{self._untimed}: this frame has no time, though others do")
        first = next(iter(self._groups.values())).first
        values, names = self._merged()
        dims = first.dims
        if values.ndim == 2:
            if first.tool in _FLAT_TRIPLES and values.shape[1] % 3 == 0:
                values, dims = values.reshape(len(values), -1, 3), 2
            else:
                values = unflatten(values, options, source)
        if first.tool == "ZED":
            values[..., 3:] /= 100  # its confidence is a percentage

        options = vocabulary.with_fps(options, vocabulary.lookup(header, vocabulary.FPS))
        row_of, rows = np.array(self._row_of), range(len(self._labels))
        # An empty frame may lack the number or time that the others have.
        marks = self._times if self._time_key else self._labels
        kept = [row for row in rows if marks[row] is not None]
        if any(marks[row] is None for row in self._row_of):
            kept = list(rows)
        has_a_row_each = np.array_equal(row_of, kept)
        line = timeline(
            len(kept),
            options,
            source,
            _complete(self._labels, kept),
            _complete(self._times, kept),
            self._time_key,
            self._ids if has_a_row_each else None,
            values if has_a_row_each else None,
        )
        frame_of = line.frame_of[np.searchsorted(kept, row_of)]
        values, ids = by_frame(values, frame_of, line.frames, self._ids, source)
        poses = Poses(
            values,
            source,
            first.tool or format,
            dims,
            names or _stated_names(header, values.shape[2]),
            vocabulary.stated_layout(header) or _USUAL_LAYOUTS.get(first.tool or "", ()),
            line.time_s,
            ids,
            _stated_aspect(header),
            line.notes,
        )
        return recording_of(poses, options)

    def _merged(self) -> tuple[Floats, Sequence[str] | None]:
        """Return all detections; named joints may come and go, or change their order."""
        first, *others = groups = list(self._groups.values())
        if not others:
            return first.values(), first.first.names
        for group in others:
            own, usual = group.first, first.first
            if not (own.names and usual.names) or own.values.shape[1:] != usual.values.shape[1:]:
                raise RecordingError(
                    f"{group.where}: a person has {_size(own)} values, "
                    f"but the first had {_size(usual)}"
                )
        names = dict.fromkeys(name for group in groups for name in group.first.names or ())
        check_size(self._source, len(self._ids), 1, len(names))
        place = {name: joint for joint, name in enumerate(names)}
        shape = (len(self._ids), len(names), first.first.values.shape[1])
        values = np.full(shape, np.nan, np.float32)
        for group in groups:
            joints = [place[name] for name in group.first.names or ()]
            values[np.ix_(group.indices, joints)] = group.values()
        return values, list(names)


def _size(person: Person) -> str:
    return " x ".join(map(str, person.values.shape))


def _complete(marks: Sequence[str | None], rows: Sequence[int]) -> list[str] | None:
    chosen = [mark for row in rows if (mark := marks[row]) is not None]
    return chosen if len(chosen) == len(rows) else None


def _stated_names(header: Mapping[str, Any], count: int) -> list[str] | None:
    names = vocabulary.lookup(header, vocabulary.JOINT_NAMES)
    if isinstance(names, dict):
        names = [names.get(str(joint)) for joint in range(count)]
    usable = isinstance(names, list) and len(names) == count
    return list(map(str, names or ())) if usable else None


def _stated_aspect(header: Mapping[str, Any]) -> float | None:
    width, height = (
        vocabulary.positive_number(
            vocabulary.lookup(header, tuple(of + side for of in ("", "image", "frame", "video")))
        )
        for side in ("width", "height")
    )
    return width / height if width and height and 0.01 < width / height < 100 else None
