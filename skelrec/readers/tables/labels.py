"""From a table's label column to marks."""

from collections.abc import Sequence

import numpy as np

from skelrec.base.arrays import Ints, Times
from skelrec.base.text import tidied
from skelrec.motion.cleaning import clean
from skelrec.motion.gaps import MAX_GAP_S
from skelrec.motion.marks import Mark, Marks, frame_ends
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.detections import PersonId, places_within
from skelrec.readers.interpret.vocabulary import names_an_action
from skelrec.readers.tables.text import is_blank

_NO_ACTION = -1


def marks_of_rows(labels: Sequence[str], frame_of: Ints, recording: Recording) -> Marks | None:
    """Return a mark for each run of one label; None if the column is empty.

    `labels` and `frame_of` have an entry for each detected person, in the table's order.
    """
    texts = {text: tidied(text).removesuffix(".0") for text in dict.fromkeys(labels)}
    if all(is_blank(text) or text == "person" for text in texts.values()):  # a detector's class
        return None
    names = {name.casefold(): name for name in reversed(texts.values()) if names_an_action(name)}
    number = {key: code for code, key in enumerate(names)}
    code_of = {text: number.get(name.casefold(), _NO_ACTION) for text, name in texts.items()}
    codes = np.array([code_of[text] for text in labels])
    grid = np.full(recording.joints.shape[:2], _NO_ACTION)
    grid[frame_of, places_within(frame_of)] = codes
    spelled, shared = list(names.values()), grid.max(axis=1)
    if (shared[frame_of] == codes).all():
        return tuple(_runs(shared, recording.time_s, spelled, None))
    # People have labels of their own. A row goes with the track that lies on it, whatever its id.
    marks = []
    for track in clean(recording, ghosts=True):
        frames = np.searchsorted(recording.time_s, track.time_s)
        offsets = np.abs(recording.joints[frames] - track.joints[:, None])
        places = (offsets == 0).sum(axis=(2, 3)).argmax(axis=1)
        marks += _runs(grid[frames, places], track.time_s, spelled, track.id)
    return tuple(sorted(marks, key=lambda mark: mark.start_s))


def _runs(codes: Ints, time_s: Times, names: Sequence[str], person: PersonId) -> list[Mark]:
    ends_s = frame_ends(time_s)
    breaks = np.flatnonzero((np.diff(codes) != 0) | (time_s[1:] - ends_s[:-1] > MAX_GAP_S))
    return [
        Mark(float(time_s[first]), float(ends_s[last]), names[codes[first]], person)
        for first, last in zip([0, *breaks + 1], [*breaks, len(codes) - 1], strict=True)
        if codes[first] != _NO_ACTION
    ]
