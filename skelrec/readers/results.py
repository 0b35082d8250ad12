"""One frame as an application holds it: an array, or a pose estimator's own result.

MediaPipe's landmarks and Ultralytics' keypoints are known by their attributes, so neither package
is imported.
"""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.tracking import PersonId, plain_id
from skelrec.readers.interpret.poses import Poses, without_joint_numbers

if TYPE_CHECKING:
    from skelrec.readers.json.people import Person

_SHAPES = "(joints, dims) or (people, joints, dims)"
_DEEPEST = 8  # levels of lists and dictionaries in a result


class Detections(NamedTuple):
    """The people in one frame, as (people, joints, columns); the other fields are as in Poses."""

    values: Floats
    ids: Sequence[PersonId | None] | None = None
    dims: int | None = None
    names: tuple[str, ...] | None = None
    usual: tuple[str, ...] = ()


def detections_of(frame: Any, ids: Any = None) -> Detections | None:
    """Return a copy of a frame's people, with `ids` in place of its own; None for nobody."""
    if isinstance(frame, list) and len(frame) == 1 and hasattr(frame[0], "keypoints"):
        frame = frame[0]  # Ultralytics returns a result for each picture
    elif isinstance(frame, dict):
        frame = frame.get("output_0", frame)  # MoveNet's only output
    if isinstance(frame, Detections) or frame is None:
        found = frame
    elif isinstance(frame, np.ndarray) or hasattr(frame, "__array__"):
        found = _of_numbers(frame)
    elif has_keypoints(frame):
        keypoints = getattr(frame, "keypoints", frame)
        points = keypoints.data if hasattr(keypoints, "data") else getattr(keypoints, "xy", ())
        found = _of_numbers(points)
        found = found and found._replace(dims=2, usual=("coco17",))
        ids = getattr(getattr(frame, "boxes", None), "id", None) if ids is None else ids
    else:
        try:
            found = _of_numbers(frame)
        except RecordingError:
            if isinstance(frame, str | bytes):
                raise
            from skelrec.readers.json.people import people_in  # arrays should not wait for it

            found = of_people(people_in(_plain(frame, _DEEPEST), "a frame"), "a frame")
    if found is None or ids is None:
        return found
    if len(ids) != len(found.values):
        raise RecordingError(f"a frame has {len(found.values)} people but {len(ids)} ids")
    return found._replace(ids=[plain_id(name) for name in ids])


def has_keypoints(result: Any) -> bool:
    """Return whether this is a result of Ultralytics', or its keypoints."""
    return any(hasattr(result, name) for name in ("keypoints", "xy", "xyn"))


def of_people(people: Sequence["Person"], where: str) -> Detections | None:
    """Return the people that were found in a frame of JSON; `where` names it in messages."""
    if not people:
        return None
    first, ids = people[0], [person.id for person in people]
    if any(person.values.ndim != 2 for person in people):
        raise RecordingError(f"{where}: a person needs a list of [x, y, ...] joints")
    values, names = first.values[None], first.names
    if len(people) > 1:
        parts = [Detections(person.values[None], names=person.names) for person in people]
        if not all(are_alike(part, parts[0]) for part in parts):
            raise RecordingError(f"{where}: everybody needs the same number of [x, y, ...] joints")
        names = names_of(parts)
        values = np.concatenate([_on_names(part, names) for part in parts])
    check_size(where, 1, *values.shape[:2])
    is_tracked = len(set(ids)) == len(ids) and ids != [None]
    return Detections(values, ids if is_tracked else None, first.dims, names)


def are_alike(one: Detections, other: Detections) -> bool:
    """Return whether two frames can be stacked. Named joints may come and go."""
    if one.names is None or other.names is None:
        return one.names is other.names and one.values.shape[1:] == other.values.shape[1:]
    return one.values.shape[2] == other.values.shape[2]


def names_of(frames: Sequence[Detections], known: Sequence[str] = ()) -> tuple[str, ...] | None:
    """Return the `known` names followed by any others in the frames; None if there are none."""
    if frames[0].names is None:
        return None
    spellings = dict.fromkeys(frame.names or () for frame in frames)
    return tuple(dict.fromkeys([*known, *(name for names in spellings for name in names)]))


def stacked(
    frames: Sequence[Detections | None], names: tuple[str, ...] | None, source: str, format: str
) -> Poses:
    """Return frames that are alike, of which at least one has somebody, as Poses."""
    seen = {index: frame for index, frame in enumerate(frames) if frame}
    first = next(iter(seen.values()))
    people = max(len(frame.values) for frame in seen.values())
    count = len(names) if names else first.values.shape[1]
    check_size(source, len(frames), people, count)
    values = np.full((len(frames), people, count, first.values.shape[2]), np.nan, np.float32)
    is_tracked = any(frame.ids is not None for frame in seen.values())
    ids = np.full((len(frames), people), None, object) if is_tracked else None
    for index, frame in seen.items():
        values[index, : len(frame.values)] = _on_names(frame, names)
        if ids is not None and frame.ids is not None:
            ids[index, : len(frame.ids)] = frame.ids
    poses = Poses(values, source, format, first.dims, names, first.usual, ids=ids)
    return without_joint_numbers(poses)


def movenet_people(values: Floats, lead: int) -> Floats | None:
    """Return (..., people, 17, 3) if the axes after the first `lead` have a shape of MoveNet's."""
    frames = values.shape[:lead]
    if values.shape[lead:] == (1, 1, 17, 3):
        return values.reshape(*frames, 1, 17, 3)
    if values.shape[lead:] in ((1, 6, 56), (6, 56)):  # the joints, a box, and the person's score
        people = values.reshape(*frames, 6, 56)
        return np.where(people[..., 55:] < 0.2, 0, people[..., :51]).reshape(*frames, 6, 17, 3)
    return None


def _of_numbers(frame: Any) -> Detections | None:
    try:
        values = np.array(frame.tolist() if hasattr(frame, "cpu") else frame, np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        raise RecordingError(f"a frame must be numbers of shape {_SHAPES}") from error
    if not values.size:
        return None
    if values.ndim == 1 and len(values) > 5:
        return Detections(values[None, :, None])  # a flat row, which the layout cuts into joints
    if values.ndim not in (2, 3) or not 2 <= values.shape[-1] <= 5:
        if (people := movenet_people(values, 0)) is None:
            raise RecordingError(f"a frame has the shape {values.shape}, not {_SHAPES}")
        return Detections(people, usual=("movenet",))
    if values.ndim == 2:
        values = values[None]
    check_size("a frame", 1, len(values), values.shape[1])
    return Detections(values)


def _on_names(frame: Detections, names: tuple[str, ...] | None) -> Floats:
    if names is None or frame.names is None or frame.names == names:
        return frame.values
    values = np.full((len(frame.values), len(names), frame.values.shape[2]), np.nan, np.float32)
    values[:, [names.index(name) for name in frame.names]] = frame.values
    return values


def _plain(value: Any, depth: int) -> Any:
    """Return a result as the lists, dictionaries and numbers that JSON would hold."""
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "x") and hasattr(value, "y"):
        fields = (name for name in ("x", "y", "z", "visibility") if hasattr(value, name))
        return {name: getattr(value, name) for name in fields}
    if depth and isinstance(value, Mapping):
        return {
            key.name if isinstance(key, Enum) else str(key): _plain(item, depth - 1)
            for key, item in value.items()
        }
    for name in ("pose_landmarks", "landmark"):
        if depth and hasattr(value, name):
            return _plain(getattr(value, name), depth - 1)
    if depth and hasattr(value, "__getitem__"):
        return [_plain(item, depth - 1) for item in value]
    raise RecordingError(f"a frame must be numbers of shape {_SHAPES}, or an estimator's result")
