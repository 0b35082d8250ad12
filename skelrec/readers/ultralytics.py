"""The label files that Ultralytics writes with `save_txt`.

A line is one person: class, box, 17 keypoints with or without confidence, and then perhaps the
box's confidence and a track id. Positions are fractions of the picture.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from skelrec.base.text import numbered_lines, open_text
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.json.collector import Collector, Row
from skelrec.readers.json.people import Person
from skelrec.readers.options import ReadOptions

_BOX, _JOINTS = 5, 17


def is_label_file(path: Path) -> bool:
    with open_text(path) as file:
        line = file.read(4096).lstrip().partition("\n")[0]
    return line.partition(" ")[0].isdecimal() and _person(line) is not None


def read_labels(path: Path, options: ReadOptions) -> Recording:
    """Read one file to which every frame was appended; only track ids can group its lines."""
    collector = Collector(str(path))
    for row in label_rows(path):
        collector.add(row)
    return collector.recording(options, "Ultralytics", {})


def label_rows(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        for number, line in numbered_lines(file, str(path)):
            if (person := _person(line)) is None:
                raise RecordingError(f"{path}:{number}: needs a class, a box and 17 keypoints")
            yield Row(f"{path}:{number}", [person])


def _person(line: str) -> Person | None:
    try:
        numbers = np.array(line.split(), np.float64).clip(-1e30, 1e30)
    except ValueError:
        return None
    columns, extras = divmod(len(numbers) - _BOX, _JOINTS)
    if columns not in (2, 3) or extras > 2 or not (np.abs(numbers[1:_BOX] - 0.5) <= 0.5).all():
        return None
    keypoints = numbers[_BOX : _BOX + columns * _JOINTS].astype(np.float32)
    track = int(numbers[-1]) if extras and numbers[-1] >= 1 else None
    return Person(keypoints.reshape(_JOINTS, columns), 2, None, track, "Ultralytics")
