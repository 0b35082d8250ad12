"""The people in one frame of JSON, in the shapes that pose tools and their users' scripts write."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import MAX_NESTING
from skelrec.base.text import squashed
from skelrec.errors import RecordingError
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.detections import PersonId, person_id
from skelrec.readers.interpret.point_columns import find_points
from skelrec.readers.interpret.vocabulary import MAX_COLUMNS, MIN_JOINTS

# The keys that give each tool away.
_TOOLS = {
    "OpenPose": ("posekeypoints2d", "posekeypoints"),
    "Azure Kinect": ("jointpositions",),
    "ZED": ("uniqueobjectid", "headposition", "keypointcov"),
    "MMPose": ("keypointscores",),
    "AlphaPose": ("imageid",),
    "Ultralytics": ("box",),
    "MediaPipe": ("poselandmarks", "poseworldlandmarks", "worldlandmarks"),
}
_ROLES = {
    "people": vocabulary.PEOPLE,
    "scores": vocabulary.JOINT_SCORES,
    "id": vocabulary.PERSON,
    "frame": vocabulary.FRAME,
    "time": vocabulary.TIME,
    "joint": vocabulary.JOINT,
    "position": (
        "position",
        "real",
        "pos",
        "location",
        "coordinates",
        "coords",
        "xyz",
        "xy",
        "point",
    ),
    "score": vocabulary.POINT_SCORE,
    **{axis: (axis, f"camera{axis}") for axis in "xyz"},
}


@dataclass(slots=True)
class Person:
    """One detection.

    Attributes:
        values: (joints, columns), or (numbers,) where the file does not group them.
        dims: how many columns are coordinates, if the file says.
    """

    values: Floats
    dims: int | None = None
    names: tuple[str, ...] | None = None
    id: PersonId = None
    tool: str | None = None


@dataclass(frozen=True)
class Keys:
    """What the keys of an object mean; `roles` gives the key that plays each role."""

    roles: dict[str, str]
    joints: tuple[str, ...]
    tool: str | None


@lru_cache(maxsize=1024)
def keys_of(keys: tuple[str, ...]) -> Keys:
    spelled = {squashed(key): key for key in reversed(keys)}
    roles = {role: vocabulary.lookup(spelled, words) for role, words in _ROLES.items()}
    return Keys(
        {role: key for role, key in roles.items() if key is not None},
        tuple(spelled[word] for word in vocabulary.JOINTS if word in spelled),
        next((tool for tool, words in _TOOLS.items() if spelled.keys() & words), None),
    )


def people_in(value: Any, where: str) -> list[Person]:
    """Return the people in a frame, a list of people or one person; `where` is for messages."""
    try:
        with np.errstate(over="ignore"):
            return _people(value, 0)
    except RecursionError as error:
        raise RecordingError(f"{where}: nested more than {MAX_NESTING} levels deep") from error
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        word = str(error).partition("string to float: ")[2]
        cause = f"{word[:40]} is not a number" if word else "joints must be equal lists of numbers"
        raise RecordingError(f"{where}: {cause}") from error


def is_point(value: Any) -> bool:
    """Return whether a value is one joint's position."""
    if isinstance(value, list):
        return 2 <= len(value) <= MAX_COLUMNS and not isinstance(value[0], list | dict)
    if not isinstance(value, dict):
        return False
    keys = keys_of(tuple(value))
    roles = keys.roles
    # A person may have a place too, beside the joints.
    if "people" in roles or any(isinstance(value[key], list | dict) for key in keys.joints):
        return False
    if "x" in roles and "y" in roles:
        return not isinstance(value[roles["x"]], list)
    return "position" in roles and is_point(value[roles["position"]])


def _people(value: Any, depth: int) -> list[Person]:
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(value, str) and value.startswith("["):
        value = json.loads(value)  # Ultralytics' to_json returns text
    if isinstance(value, dict):
        return _people_in_object(value, depth + 1)
    first = next(filter(None, value), None) if isinstance(value, list) else None
    if first is None:
        return []
    if not isinstance(first, list | dict) and not str(first).startswith("["):
        return [Person(np.array(value, np.float32).reshape(len(value)))]
    if is_point(first):
        return [_person_of_points(value)]
    return [person for item in value for person in _people(item, depth + 1)]


def _people_in_object(fields: dict[str, Any], depth: int) -> list[Person]:
    keys = keys_of(tuple(fields))
    roles = keys.roles
    if "people" in roles and (people := _people(fields[roles["people"]], depth)):
        return people
    for key in keys.joints:
        if people := _people(fields[key], depth):
            _add_scores(people, fields.get(roles.get("scores", "")))
            for person in people:
                person.tool = person.tool or keys.tool
            if len(people) == 1 and "id" in roles:
                people[0].id = person_id(fields[roles["id"]])
            return people
    if keys.joints or "people" in roles:
        return []
    if "x" in roles and "y" in roles and isinstance(fields[roles["x"]], list):
        axes = [fields[roles[axis]] for axis in "xyz" if axis in roles]
        people = [Person(np.array(axes, np.float32).reshape(len(axes), len(axes[0])).T, len(axes))]
        _add_scores(people, fields.get(roles.get("score", "")))
        return people
    if named := _person_of_named_points(fields) or _person_of_flat_record(fields):
        named.id = person_id(fields.get(roles.get("id", "")))
        return [named]
    return _people_by_id(fields, depth)


def _add_scores(people: list[Person], scores: Any) -> None:
    if not isinstance(scores, list) or people[0].values.ndim != 2:
        return
    numbers = np.array(scores, np.float32)
    if numbers.size == sum(len(person.values) for person in people):
        for person, row in zip(people, numbers.reshape(len(people), -1, 1), strict=True):
            person.dims = person.dims or min(person.values.shape[1], 3)
            person.values = np.concatenate([person.values[:, : person.dims], row], axis=1)


def _person_of_points(points: list[Any], names: tuple[str, ...] | None = None) -> Person:
    """Return the person whose joints are these lists or objects; a null joint is missing."""
    first = next(filter(None, points))
    dims, rows = None, points
    if isinstance(first, dict):
        if not all(isinstance(point, dict) for point in filter(None, points)):
            raise TypeError
        dims = len(_coordinates(first))
        rows = [point and [*_coordinates(point), _score(point)] for point in points]
        key = keys_of(tuple(first)).roles.get("joint")
        if names is None and key is not None and all(points):
            names = tuple(str(point[key]) for point in points)
    if not all(rows):
        width = len(next(filter(None, rows)))
        rows = [row or [None] * width for row in rows]
    values = np.array(rows, np.float32)
    if values.ndim != 2 or values.shape[1] < 2:
        raise ValueError
    return Person(values, dims, names)


def _coordinates(point: Any) -> list[Any]:
    if isinstance(point, list):
        return point[:3]
    roles = keys_of(tuple(point)).roles
    if "x" not in roles:
        return _coordinates(point[roles["position"]])
    return [point[roles[axis]] for axis in "xyz" if axis in roles]


def _score(point: dict[str, Any]) -> Any:
    score = point.get(keys_of(tuple(point)).roles.get("score", ""))
    return vocabulary.STATES.get(squashed(score), score) if isinstance(score, str) else score


def _person_of_named_points(fields: dict[str, Any]) -> Person | None:
    points = {name: point for name, point in fields.items() if is_point(point)}
    if len(points) < MIN_JOINTS:
        return None
    # Lists beside the joints, such as a box, have another length.
    lengths = [len(point) for point in points.values() if isinstance(point, list)]
    usual = max(set(lengths), key=lengths.count) if 2 * len(lengths) > len(points) else None
    points = {
        name: point
        for name, point in points.items()
        if (len(point) if isinstance(point, list) else None) == usual
    }
    return _person_of_points(list(points.values()), tuple(points))


def _person_of_flat_record(fields: dict[str, Any]) -> Person | None:
    """Return the person in a table's row, such as {"nose_x": 0.5, "nose_y": 0.2, ...}."""
    points = find_points(tuple(fields))
    if points is None or len(points.names) < MIN_JOINTS:
        return None
    cells = np.empty(len(fields) + 1, object)
    cells[:-1] = list(fields.values())
    return Person(cells[points.columns[0]].astype(np.float32), points.dims, points.names)


def _people_by_id(fields: dict[str, Any], depth: int) -> list[Person]:
    """Return the people in an object such as {"person_1": ..., "person_2": ...}."""
    people = []
    for key, value in fields.items():
        name = vocabulary.PERSON_TAG.fullmatch(squashed(key))
        if (name or key.isdecimal()) and isinstance(value, list | dict):
            found = _people(value, depth)
            if len(found) == 1:
                found[0].id = person_id(name[1] if name else key)
            people += found
    return people
