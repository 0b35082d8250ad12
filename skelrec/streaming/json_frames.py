"""One frame of the JSON Lines that `stream` reads."""

import math

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.base.text import shown
from skelrec.errors import RecordingError
from skelrec.readers.interpret.detections import PersonId
from skelrec.readers.interpret.timing import stated_unit
from skelrec.readers.json.documents import row_of
from skelrec.readers.json.people import keys_of
from skelrec.readers.json.text import parse_line

_FORM = '{"time_s": 0.1, "people": [{"id": 0, "joints": [[x, y, z], ...]}]}'


def parse_frame(
    line: str | bytes, where: str
) -> tuple[float | None, Floats, list[PersonId] | None]:
    """Return a line's time in seconds, its (people, joints, columns) values and their ids.

    With nobody in the frame the shape is (0, 0, 0). `where` names the line in messages.
    """
    value = parse_line(line, where)
    keys = keys_of(tuple(value) if isinstance(value, dict) else ())
    if not keys.joints and "people" not in keys.roles:
        raise RecordingError(f"{where}: a frame must look like {_FORM}")
    row = row_of(value, where)
    time_s = None
    if row.time is not None:
        try:
            time_s = float(row.time) * (stated_unit(row.time_key) or 1)
        except ValueError:
            time_s = math.nan
        if not math.isfinite(time_s):
            raise RecordingError(f"{where}: {shown(row.time)} is not a time")
    if not row.people:
        return time_s, np.empty((0, 0, 0), np.float32), None
    shape = row.people[0].values.shape
    if len(shape) != 2 or any(person.values.shape != shape for person in row.people):
        raise RecordingError(f"{where}: everybody needs the same number of [x, y, ...] joints")
    check_size(where, 1, len(row.people), shape[0])
    ids = [person.id for person in row.people]
    named = any(name is not None for name in ids)
    return time_s, np.array([person.values for person in row.people]), ids if named else None
