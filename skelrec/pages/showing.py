"""The page that plays one recording above its events and best classes."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from skelrec.base.arrays import Ints
from skelrec.base.files import PathLike
from skelrec.errors import SkelrecError
from skelrec.layouts import Layout
from skelrec.model.model import Model
from skelrec.motion.cleaning import MIN_CONFIDENCE, clean, trusted_joints
from skelrec.motion.clips import Clip
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import Tracker
from skelrec.pages.document import page_path, write_page
from skelrec.pages.guesses import guess_of, guesses_along, window_s
from skelrec.pages.motion import figure_of, motion_of
from skelrec.readers import Source, read
from skelrec.readers.options import ReadKeywords
from skelrec.recognizer import Recognizer

if TYPE_CHECKING:
    from skelrec.streaming import Event

MOST_POINTS = 3_000_000  # an hour of one Kinect skeleton fits, in a page of about 25 MB


@dataclass(frozen=True)
class Shown:
    """What a page holds. `unlabelled` says why it has no predictions, if it has none."""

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
    duration_s = Clip(recording.joints, recording.time_s).duration_s
    events: tuple[Event, ...] = ()
    followed_on, answers, unlabelled = recording.layout, None, None
    try:
        chosen = recognizer.model_for(recording.layout.dims)
        answers = _answers(recording, duration_s, recognizer, chosen)
    except SkelrecError as error:
        unlabelled = str(error).removeprefix(f"{recording.source}: ")
    else:
        events, followed_on = tuple(recognizer.find_events(recording)), chosen.info.layout

    names, people = _people(recording, followed_on)
    doubtful = None if recording.confidence is None else recording.confidence < MIN_CONFIDENCE
    data = {
        "file": Path(recording.source).name,
        "format": recording.format,
        "layout": Path(recording.layout.name).name,
        "frames": len(recording.time_s),
        "notes": recording.notes,
        "people": names,
        "unlabelled": unlabelled,
        "answers": answers,
        "events": [event.to_dict() | {"person": str(event.person)} for event in events],
        "figure": figure_of(recording.layout),
        "motion": motion_of(recording.joints, recording.time_s, MOST_POINTS, people, doubtful),
    }
    write_page(path, "show", ["timeline"], data)
    return Shown(path, duration_s, len(names), events, unlabelled)


def _answers(
    recording: Recording, duration_s: float, recognizer: Recognizer, model: Model
) -> dict[str, Any]:
    """Return the guess for the whole if it could be one clip, and along it if it could be more."""
    model.require_classes()
    info = model.info
    tracks = clean(recording, info.layout)
    one_clip = duration_s <= max(info.duration_range_s[1], 2 * window_s(info))
    several = duration_s > 2 * window_s(info)
    return {
        "model": model.name,
        "classes": info.class_names,
        "whole": guess_of(recognizer.classify(recording)) if one_clip else None,
        "along": guesses_along(tracks, recognizer, info) if several else None,
        "window_s": window_s(info),
    }


def _people(recording: Recording, layout: Layout) -> tuple[list[str], Ints]:
    """Return the people's names, and (frames, places) indices into them, -1 for nobody's pose.

    They are followed on the model's layout, so that they get the same numbers as in its events.
    """
    joints = trusted_joints(recording.joints, recording.confidence, recording.layout, layout)
    followed = Tracker().follow(joints, recording.time_s, recording.ids)
    numbers: dict[str, int] = {}
    people = np.full(joints.shape[:2], -1)
    for person, (frames, places) in followed.items():
        people[frames, places] = numbers.setdefault(str(person.id), len(numbers))
    return list(numbers), people
