"""Tables of joint positions: wide, with a row per person, or long, with a row per joint."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from skelrec.base.arrays import Floats, Ints
from skelrec.base.limits import check_size
from skelrec.base.text import squashed
from skelrec.errors import LayoutError, RecordingError
from skelrec.layouts import get_layout
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.detections import PersonId, by_frame, person_id, places_within
from skelrec.readers.interpret.point_columns import column_key
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.interpret.timing import timeline
from skelrec.readers.interpret.vocabulary import with_fps
from skelrec.readers.options import ReadOptions
from skelrec.readers.tables.columns import find_columns
from skelrec.readers.tables.labels import marks_of_rows
from skelrec.readers.tables.opening import open_table
from skelrec.readers.tables.rows import Labels, RowReader
from skelrec.readers.tables.text import (
    describe_table,
    is_blank,
    is_numeric,
    looks_like_poses,
    table_lines,
)


def read_table(path: Path, options: ReadOptions) -> Recording:
    source = str(path)
    with open_table(path, looks_like_poses) as file:
        table = describe_table(table_lines(file, source), source)
        columns = find_columns(table, options)
        reader = RowReader(table, columns.points.columns, columns.roles, columns.bracketed)
        values, labels = reader.read(table_lines(file, source))
    options = with_fps(options, table.fps)
    values, labels = _without_unplaced(values, labels, source)
    names: list[str] | None = list(columns.points.names)
    rows = np.arange(len(values))
    if columns.points.names == ("",):
        values, rows, names = _widened(values[:, 0, 0], labels, options, source)

    frames, times, persons = (
        labels[role].at(rows) if role in labels else None for role in ("frame", "time", "person")
    )
    people = values.shape[1]
    ids: list[PersonId] | None = None
    if persons and people == 1 and len(set(persons)) < len(persons):
        known = {text: person_id(text) for text in set(persons)}
        ids = [known[text] for text in persons]
    time_key = column_key(table.header[columns.roles["time"]]) if times else ""
    if times and time_key in ("sec", "secs") and "nanoseconds" in labels:  # as ROS writes them
        parts = zip(times, labels["nanoseconds"].at(rows), strict=True)
        times = [f"{whole}.{part:0>9}" for whole, part in parts]
    detections = values[:, 0] if people == 1 else None
    line = timeline(len(rows), options, source, frames, times, time_key, ids, detections)
    values, arranged_ids = by_frame(
        values.reshape(-1, *values.shape[2:]),
        line.frame_of.repeat(people),
        line.frames,
        ids,
        source,
    )
    poses = Poses(
        values,
        source,
        "table",
        columns.points.dims,
        names,
        time_s=line.time_s,
        ids=arranged_ids,
        notes=line.notes,
    )
    recording = recording_of(poses, options)
    if "label" not in labels:
        return recording
    texts = labels["label"].at(rows.repeat(people))
    return replace(recording, marks=marks_of_rows(texts, line.frame_of.repeat(people), recording))


def _without_unplaced(
    values: Floats, labels: dict[str, Labels], source: str
) -> tuple[Floats, dict[str, Labels]]:
    """Drop the empty rows that lack a frame, time or joint, and Holistic's face and hands."""
    kept = np.ones(len(values), bool)
    for role in labels.keys() & {"frame", "time", "joint"}:
        blank = np.array(list(map(is_blank, labels[role].texts)), bool)[labels[role].codes]
        if np.isfinite(values[blank]).any():
            row = np.flatnonzero(blank)[np.isfinite(values[blank]).any(axis=(1, 2, 3)).argmax()]
            raise RecordingError(f"{source}: row {row + 1:,} of the data has no {role}")
        kept &= ~blank
    if "group" in labels and "joint" in labels:
        is_body = np.array([squashed(text) in ("pose", "body") for text in labels["group"].texts])
        kept &= is_body[labels["group"].codes] | ~is_body.any()
    if not kept.any():
        raise RecordingError(f"{source}: has no rows of joint positions")
    if kept.all():
        return values, labels
    return values[kept], {role: Labels(own.codes[kept], own.texts) for role, own in labels.items()}


def _widened(
    points: Floats, labels: dict[str, Labels], options: ReadOptions, source: str
) -> tuple[Floats, Ints, list[str] | None]:
    """Gather rows of one joint into (detections, 1, joints, values).

    Also returns each detection's first row, and the joints' names if the table has them.
    """
    group = np.zeros(len(points), np.int64)
    # A script may stamp every joint with its own time, so that only marks frames if it repeats.
    shared_time = "time" in labels and 3 * len(labels["time"].texts) < len(points)
    for role in ("frame" if "frame" in labels or not shared_time else "time", "person"):
        if role in labels:
            group = group * len(labels[role].texts) + labels[role].codes
    group = _ranks(group)[0]
    names = None
    if "joint" in labels:
        spellings = [text if is_numeric(text) else squashed(text) for text in labels["joint"].texts]
        alike = np.unique(np.array(spellings, object), return_inverse=True)[1]
        joint, first_rows = _ranks(alike[labels["joint"].codes])
        names, count = labels["joint"].at(first_rows), len(first_rows)
        turn = places_within(group * count + joint)
    else:
        count = int(np.bincount(group).min()) if group.any() else 0
        if options.layout is not None:
            count = len(get_layout(options.layout))
        elif not count:
            raise LayoutError(f"{source}: has a row per joint, but names no joints; pass --layout")
        if (np.bincount(group) % count).any():
            raise RecordingError(
                f"{source}: its rows do not come in whole bodies of {count} joints"
            )
        turn, joint = np.divmod(places_within(group), count)
    detection, rows = _ranks(group * (turn.max() + 1) + turn)
    check_size(source, len(rows), 1, count)
    values = np.full((len(rows), 1, count, points.shape[1]), np.nan, np.float32)
    values[detection, 0, joint] = points
    return values, rows, names


def _ranks(keys: Ints) -> tuple[Ints, Ints]:
    """Number the distinct keys as they first appear; also return where each first appears."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return np.argsort(order)[inverse], first[order]
