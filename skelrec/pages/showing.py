"""The page that plays one recording above its events, and lets the user mark it."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from skelrec.base.arrays import Ints
from skelrec.base.files import PathLike
from skelrec.errors import SkelrecError
from skelrec.layouts import Layout
from skelrec.motion.cleaning import MIN_CONFIDENCE, trusted_joints
from skelrec.motion.clips import Clip
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import Tracker
from skelrec.pages.document import guess_of, page_path, write_page
from skelrec.pages.motion import figure_of, motion_of
from skelrec.readers import Source, read
from skelrec.readers.marks import marks_path, read_marks
from skelrec.readers.options import ReadKeywords
from skelrec.recognizer import Recognizer

if TYPE_CHECKING:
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
    events: tuple["Event", ...]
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
    recording = read(source, **reading)
    if isinstance(source, str | os.PathLike):
        marks, marks_file = read_marks(source, recording), marks_path(source)
    else:
        marks, marks_file = recording.marks, marks_path(recording.source)
    duration_s = Clip(recording.joints, recording.time_s).duration_s
    events: tuple[Event, ...] = ()
    answers: dict[str, Any] = {}
    followed_on, unlabelled = recording.layout, None
    try:
        chosen = recognizer.model_for(recording.layout.dims)
        chosen.require_classes()
        whole = recognizer.classify(recording)
    except SkelrecError as error:
        unlabelled = str(error).removeprefix(f"{recording.source}: ")
    else:
        info = chosen.info
        events, followed_on = tuple(recognizer.find_events(recording)), info.layout
        answers["model"] = {
            "name": chosen.name,
            "classes": info.class_names,
            "background": info.background,
            "threshold": recognizer.threshold_of(chosen),
        }
        if duration_s <= info.duration_range_s[1]:
            answers["whole"] = guess_of(whole)

    names, people, tracking_notes = _people(recording, followed_on)
    most_at_once = int((people >= 0).sum(axis=1).max())
    doubtful = None if recording.confidence is None else recording.confidence < MIN_CONFIDENCE
    data = answers | {
        "file": Path(recording.source).name,
        "format": recording.format,
        "layout": Path(recording.layout.name).name,
        "frames": len(recording.time_s),
        "notes": recording.notes + tracking_notes,
        "people": names,
        "most_at_once": most_at_once,
        "unlabelled": unlabelled,
        "events": [_span(event.to_dict()) for event in events],
        "sets": [],
        "repetitions": [],
        "marks": None if marks is None else [_span(asdict(mark)) for mark in marks],
        "marks_file": marks_file.name,
        "figure": figure_of(recording.layout),
        "motion": motion_of(recording.joints, recording.time_s, MOST_POINTS, people, doubtful),
    }
    write_page(path, "show", _SCRIPTS, data)
    return Shown(path, duration_s, most_at_once, events, unlabelled)


def _span(fields: dict[str, Any]) -> dict[str, Any]:
    """Return an event or a mark with its person as text: JavaScript would round a long number."""
    return fields | {"person": None if fields["person"] is None else str(fields["person"])}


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
