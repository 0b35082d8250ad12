"""The page that plays one recording above its events, and lets the user mark it."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from skelrec.base.arrays import Ints
from skelrec.base.files import PathLike
from skelrec.errors import SkelrecError
from skelrec.layouts import Layout
from skelrec.motion.cleaning import MIN_CONFIDENCE, trusted_joints
from skelrec.motion.clips import Clip
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import Tracker
from skelrec.pages.document import page_path, write_page
from skelrec.pages.findings import Findings, span_of
from skelrec.pages.motion import figure_of, motion_of
from skelrec.readers import Source, read
from skelrec.readers.marks import marks_path, read_marks
from skelrec.readers.options import ReadKeywords
from skelrec.recognizer import Recognizer
from skelrec.streaming import Event

MOST_POINTS = 3_000_000  # an hour of one Kinect skeleton fits, in a page of about 25 MB
_SCRIPTS = ("timeline", "list", "windows", "marks", "editor", "dragging")


@dataclass(frozen=True)
class Shown:
    """What a page holds.

    Attributes:
        people: the most that are seen at one time.
        unlabelled: why the page has no predictions, if it has none.
    """

    path: Path
    duration_s: float
    people: int
    events: tuple[Event, ...]
    unlabelled: str | None


def show(
    source: Source,
    output: PathLike,
    model: PathLike | None = None,
    *,
    threshold: float | None = None,
    device: str = "auto",
    **reading: Unpack[ReadKeywords],
) -> Shown:
    """Write an HTML page that plays a file, an array or a Recording as it was read.

    A model that does not fit the recording is no error: the page then says why it has no labels.
    """
    path = page_path(output)
    recognizer = Recognizer(model, device, threshold=threshold)
    recording = read(source, recognizer.read_options(**reading))
    if isinstance(source, str | os.PathLike):
        marks, marks_file = read_marks(source, recording), marks_path(source)
    else:
        marks, marks_file = recording.marks, marks_path(recording.source)
    duration_s = Clip(recording.joints, recording.time_s).duration_s
    try:
        found, unlabelled = Findings.of(recording, duration_s, recognizer), None
    except SkelrecError as error:
        found, unlabelled = None, str(error).removeprefix(f"{recording.source}: ")

    followed_on = found.model.info.layout if found else recording.layout
    names, people, tracking_notes = _people(recording, followed_on)
    most_at_once = int((people >= 0).sum(axis=1).max())
    doubtful = None if recording.confidence is None else recording.confidence < MIN_CONFIDENCE
    data = (found.to_dict() if found else {}) | {
        "file": Path(recording.source).name,
        "format": recording.format,
        "layout": Path(recording.layout.name).name,
        "frames": len(recording.time_s),
        "notes": recording.notes + tracking_notes,
        "people": names,
        "most_at_once": most_at_once,
        "own_model": model is not None,
        "unlabelled": unlabelled,
        "marks": None if marks is None else [span_of(asdict(mark)) for mark in marks],
        "marks_file": marks_file.name,
        "figure": figure_of(recording.layout),
        "motion": motion_of(recording.joints, recording.time_s, MOST_POINTS, people, doubtful),
    }
    write_page(path, "show", _SCRIPTS, data)
    return Shown(path, duration_s, most_at_once, found.events if found else (), unlabelled)


def _people(recording: Recording, layout: Layout) -> tuple[list[str], Ints, tuple[str, ...]]:
    """Return the people's names, (frames, places) indices into them, and the tracker's notes.

    The index is -1 for nobody's pose. People are followed on the model's layout, so that they get
    the same numbers as in its events.
    """
    joints = trusted_joints(recording.joints, recording.confidence, recording.layout, layout)
    tracker = Tracker()
    numbers: dict[str, int] = {}
    people = np.full(joints.shape[:2], -1)
    for person, (frames, places) in tracker.follow(joints, recording.time_s, recording.ids).items():
        people[frames, places] = numbers.setdefault(str(person.id), len(numbers))
    return list(numbers), people, tracker.notes
