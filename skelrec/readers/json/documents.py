"""JSON and JSON Lines files: OpenPose, AlphaPose, MMPose, Azure Kinect, Ultralytics and alike."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from skelrec.base.limits import MAX_JOINTS, MAX_LINE_BYTES
from skelrec.base.text import numbered_lines, open_text, squashed
from skelrec.motion.recording import Recording
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.joint_names import anatomical_names
from skelrec.readers.json.collector import Collector, Row
from skelrec.readers.json.people import is_point, keys_of, people_in
from skelrec.readers.json.text import JsonCursor, parse_line
from skelrec.readers.options import ReadOptions

Item = tuple[str, Any]
"""A value and its place in the file."""

_ONE_FRAME = frozenset(("people", "instances", "bodies", "persons", "humans", "bodylist"))
_CROWD = 8  # a longer list of bare poses is a clip, not the people in one frame


def read_json(path: Path, options: ReadOptions) -> Recording:
    collector, header = Collector(str(path)), dict[str, Any]()
    for row in json_rows(path, header):
        collector.add(row)
    return collector.recording(options, "JSON", header)


def json_rows(path: Path, header: dict[str, Any]) -> Iterator[Row]:
    """Yield a file's frames or single detections, and put what else it states in `header`."""
    source = str(path)
    with open_text(path) as file:
        items = _lines(file, source) if _is_lines(file) else _document(file, source, header)
        for where, value in _with_points_joined(items):
            yield row_of(value, where)


def row_of(value: Any, where: str) -> Row:
    row = Row(where, people_in(value, where))
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict):
        roles = keys_of(tuple(first)).roles
        label, time = first.get(roles.get("frame")), first.get(roles.get("time"))
        if isinstance(label, str | int | float):
            row.label = str(label)
        if isinstance(time, str | int | float):
            row.time, row.time_key = str(time), squashed(roles["time"])
    return row


def _is_lines(file: TextIO) -> bool:
    """Return whether the first line closes all that it opens, and more follows."""
    first = ""
    while not first.strip() and (first := file.readline(MAX_LINE_BYTES)):
        pass
    opened, closed = (sum(map(first.count, marks)) for marks in ("[{", "]}"))
    answer = opened == closed > 0 and file.read(4096).lstrip().startswith(("[", "{"))
    file.seek(0)
    return answer


def _lines(file: TextIO, source: str) -> Iterator[Item]:
    for number, line in numbered_lines(file, source):
        yield (where := f"{source}:{number}"), parse_line(line, where)


def _document(file: TextIO, source: str, header: dict[str, Any]) -> Iterator[Item]:
    cursor = JsonCursor(file, source)
    if cursor.peek() == "[":
        yield from cursor.items()
    elif cursor.peek() == "{":
        fields, streamed = {}, False
        for key in cursor.keys():  # noqa: SIM118
            if squashed(key) in vocabulary.FRAMES and cursor.peek() == "[" and not streamed:
                for item in cursor.items():
                    if isinstance(item[1], list | dict) or streamed:
                        streamed = True
                        yield item
            else:
                fields[key] = cursor.value()
        for group in (*(value for value in fields.values() if isinstance(value, dict)), fields):
            header.update((squashed(key), value) for key, value in group.items())
        if not streamed:
            yield from ((source, frame) for frame in _frames_in(fields))
    else:
        cursor.value()
    cursor.finish()


def _frames_in(fields: dict[str, Any]) -> Iterable[Any]:
    """Return the frames of an object that has no list called "frames"."""
    spelled = {squashed(key): value for key, value in fields.items()}
    if _ONE_FRAME & spelled.keys():
        return [fields]
    known = vocabulary.lookup(spelled, vocabulary.JOINTS + vocabulary.PEOPLE)
    if tracks := _joint_tracks(known if isinstance(known, dict) else fields):
        return (dict(zip(tracks, pose, strict=True)) for pose in zip(*tracks.values(), strict=True))
    lists = [value for value in fields.values() if isinstance(value, list)]
    clip = max(lists, key=len, default=None) if known is None else known
    first = next(filter(None, clip), None) if isinstance(clip, list) else None
    if isinstance(clip, list) and isinstance(first, list | dict) and not is_point(first):
        if isinstance(first, dict) and keys_of(tuple(first)).roles.keys() & {"frame", "time"}:
            return clip
        if len(clip) > _CROWD:
            # Lists of the same length, such as scores and times, run alongside.
            columns = {
                key: value
                for key, value in fields.items()
                if isinstance(value, list) and len(value) == len(clip) and value is not clip
            }
            return (
                {"joints": frame, **{key: value[index] for key, value in columns.items()}}
                for index, frame in enumerate(clip)
            )
    by_name = vocabulary.lookup(spelled, vocabulary.FRAMES)
    frames = {
        name: frame
        for name, frame in (by_name if isinstance(by_name, dict) else fields).items()
        if any(map(str.isdigit, name)) and isinstance(frame, list | dict) and not is_point(frame)
    }
    if known is not None or not frames:
        return [fields]
    return (
        {**(frame if isinstance(frame, dict) else {}), "frame": name, "people": frame}
        for name, frame in frames.items()
    )


def _joint_tracks(fields: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the fields of an object that lists each named joint's positions over time."""
    tracks = {
        name: track
        for name, track in fields.items()
        if isinstance(track, list) and is_point(next(filter(None, track), None))
    }
    if len(set(map(len, tracks.values()))) != 1 or len(tracks) > MAX_JOINTS:
        return {}
    return tracks if sum(map(bool, anatomical_names(list(tracks)))) >= vocabulary.MIN_JOINTS else {}


def _with_points_joined(items: Iterable[Item]) -> Iterator[Item]:
    """Join items that are single joints into people: a long table, or one frame's landmarks."""
    points: list[Any] = []
    start, owner, seen = "", dict[str, Any](), set[str]()
    for where, value in items:
        keys = keys_of(tuple(value) if isinstance(value, dict) else ())
        single = is_point(value)
        joint = keys.roles.get("joint") if single else None
        shared = (keys.roles.get(role) for role in ("frame", "time", "id") if single)
        fields = {key: value[key] for key in shared if key is not None and key != joint}
        again = joint is not None and str(value[joint]) in seen
        if points and (not single or again or fields != owner):
            yield start, {**owner, "joints": points}
            points, seen = [], set()
        if not single:
            yield where, value
            continue
        if not points:
            start, owner = where, fields
        points.append(value)
        if joint is not None:
            seen.add(str(value[joint]))
    if points:
        yield start, {**owner, "joints": points}
