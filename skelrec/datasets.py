"""Loading DATA: a prepared set, a marked recording, or a folder of recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from skelrec.base.files import PathLike, natural_key
from skelrec.base.parallel import FILES_WORTH_WORKERS, Progress, map_in_processes, silent
from skelrec.data_folders import Entry, list_entries, with_roles
from skelrec.errors import DataError, LayoutError, OnError, SkelrecError, raise_error
from skelrec.layouts import LAYOUTS, Layout
from skelrec.motion.cleaning import Track, clean, clean_with_notes, clip_of, with_partner
from skelrec.motion.clipset import ClipSet, is_prepared_set
from skelrec.motion.marks import Mark, Marks
from skelrec.motion.prepared import NO_LABEL
from skelrec.motion.recording import Recording
from skelrec.readers import read
from skelrec.readers.marks import find_marks_files, read_marks_file
from skelrec.readers.options import ReadOptions

_PAIR_SHARE = 0.1  # of the clips must show two people for a set to keep two


@dataclass(frozen=True, eq=False)
class _Found:
    """One clip of a recording: the person who acts first, then any partner.

    `own_label` is the label of a table that has one throughout, which makes it a cut clip.
    """

    entry: Entry
    layout: Layout
    tracks: list[Track]
    notes: tuple[str, ...]
    marks: Marks | None = None
    own_label: str | None = None


def load_clips(
    path: PathLike,
    options: ReadOptions | None = None,
    layout: Layout | None = None,
    people: int | None = None,
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
) -> ClipSet:
    """Return the clips of a prepared set, a recording or a folder.

    A marked recording stays whole, with a clip for each marked person; `ClipSet.cut` cuts it.
    Without `layout` and `people`, they are the data's own. A folder that mixes layouts gets the
    13 joints that every sensor has. `processes` read a large folder; None is one a core.
    """
    source = Path(path)
    if is_stored_set(source):
        clips = ClipSet.load(source)
        return clips.mapped(layout or clips.layout, people)

    def read_all(entries: Sequence[Entry], layout: Layout | None) -> list[_Found]:
        workers = processes if len(entries) >= FILES_WORTH_WORKERS else 1
        found = []
        results = map_in_processes(partial(_read_entry, options, layout), entries, workers)
        for done, result in enumerate(results, 1):
            if isinstance(result, SkelrecError):
                (on_error if source.is_dir() else raise_error)(result)
            else:
                found += result
            progress(done, len(entries), "reading")
        if not found:
            raise DataError(f"{source}: none of its {len(entries)} recordings could be read")
        return found

    entries, notes = list_entries(source)
    found = read_all(entries, layout)
    if len({(one.layout.joint_names, one.layout.dims) for one in found}) > 1:
        readable = {one.entry.path for one in found}
        found = read_all([one for one in entries if one.path in readable], _shared_layout(found))
    clips = _packed(found, people, str(source))
    return replace(clips, notes=tuple(dict.fromkeys([*notes, *clips.notes])))


def is_stored_set(path: Path) -> bool:
    """Return whether DATA is a prepared set, and not a one-clip set with marks beside it."""
    return is_prepared_set(path) and not find_marks_files([path])[0]


def marked_recordings(
    clips: ClipSet, options: ReadOptions | None = None
) -> Iterator[tuple[Recording, Marks]]:
    """Yield each marked recording once, with all its marks, as a stream would be given it.

    A file is read again, with all its people. A prepared set has only the people that it kept.
    """
    together: dict[Path | int, list[Mark]] = {}
    for index, (path, marks) in enumerate(zip(clips.paths, clips.marks, strict=True)):
        if marks is not None:
            together.setdefault(path or index, []).extend(marks)
    for key, found in together.items():
        recording = read(key, options) if isinstance(key, Path) else clips.recording(key)
        yield recording, tuple(sorted(found, key=lambda mark: mark.start_s))


def _read_entry(
    options: ReadOptions | None, layout: Layout | None, entry: Entry
) -> list[_Found] | SkelrecError:
    # Beside class folders, a loose file is a list, a layout or a model's input, unless marked.
    try:
        recording = read(entry.path, options)
    except SkelrecError as error:
        return [] if entry.is_loose else error
    try:
        marks, own_label = _marks_or_label(entry, recording)
        if entry.is_loose and not marks:
            return []
        tracks, notes = clean_with_notes(recording, layout)
        found = _Found(entry, layout or recording.layout, tracks[:2], notes, marks)
        if not marks:
            return [replace(found, own_label=own_label)]
        return _by_person(found, marks, tracks, recording)
    except SkelrecError as error:
        return error


def _marks_or_label(entry: Entry, recording: Recording) -> tuple[Marks | None, str | None]:
    if entry.marks_file is not None:
        return read_marks_file(entry.marks_file, recording), None
    marks, last_s = recording.marks, recording.time_s[-1]
    if entry.label and marks is not None and {mark.label for mark in marks} <= {"0", "1"}:
        return None, None  # a flag, or "idle" on every row, says less than the class folder
    if marks and len(marks) == 1 and marks[0].start_s == 0 and marks[0].end_s > last_s:
        return (marks, None) if marks[0].person is not None else (None, marks[0].label)
    return marks, None


def _by_person(
    found: _Found, marks: Marks, tracks: list[Track], recording: Recording
) -> list[_Found]:
    """Return a clip for each person who has marks."""
    known: dict[object, Track] = {track.id: track for track in tracks}
    named = {mark.person for mark in marks if mark.person is not None}
    if named - known.keys():  # someone who holds a pose or passes briefly looks like a ghost
        known = {track.id: track for track in clean(recording, found.layout, ghosts=True)} | known
    for person in named - known.keys():
        if recording.ids is not None:  # the tracker joined this id to another
            own = (recording.ids == person)[:, :, None, None]
            alone = replace(recording, joints=np.where(own, recording.joints, np.nan))
            known[person] = replace(clean(alone, found.layout)[0], id=person)
    shares: dict[Track, list[Mark]] = {}
    for mark in marks:
        track = known.get(mark.person) or _actor(mark, tracks)
        shares.setdefault(track, []).append(mark)
    clips = []
    for track, own_marks in shares.items():
        name = found.entry.name + (f"#{track.id}" if len(shares) > 1 else "")
        pair = with_partner(track, tracks)
        entry = replace(found.entry, name=name)
        clips.append(replace(found, entry=entry, tracks=pair, marks=tuple(own_marks)))
    return clips


def _actor(mark: Mark, tracks: Sequence[Track]) -> Track:
    """Return the most active of the people who are in view during a mark that names nobody."""
    seen = [end - first for first, end in (mark.frames(track.time_s) for track in tracks)]
    enough = max(seen) / 2
    return next(track for track, frames in zip(tracks, seen, strict=True) if frames >= enough)


def _shared_layout(found: Sequence[_Found]) -> Layout:
    examples = {one.layout.dims: one.entry.path for one in found}
    if len(examples) > 1:
        raise LayoutError(f"{examples[2]} is 2D but {examples[3]} is 3D; a set cannot mix them")
    return LAYOUTS["common13" if 3 in examples else "common13_2d"]


def _packed(found: Sequence[_Found], people: int | None, source: str) -> ClipSet:
    # Someone who is marked by name acts alone, whoever else is in view.
    pairs = sum(
        len(one.tracks) > 1 and all(mark.person is None for mark in one.marks or ())
        for one in found
    )
    people = people or (2 if pairs >= _PAIR_SHARE * len(found) else 1)
    marks = [one.marks for one in found]
    entries = with_roles([one.entry for one in found], marks, [one.own_label for one in found])
    labels = [entry.label for entry in entries]
    # "Wave" and "wave" are one class, spelled as it first comes.
    every = [*filter(None, labels), *(mark.label for own in marks for mark in own or ())]
    spelled = {label.casefold(): label for label in reversed(every)}
    classes = sorted(spelled.values(), key=natural_key)
    numbers = {name.casefold(): number for number, name in enumerate(classes)}
    subjects = [entry.subject or "" for entry in entries]
    training = np.array([entry.trains for entry in entries])
    clips = ClipSet.from_clips(
        [clip_of(one.tracks, people) for one in found],
        found[0].layout,
        [entry.name for entry in entries],
        labels=[numbers[x.casefold()] if x else NO_LABEL for x in labels] if any(labels) else None,
        class_names=classes,
        subjects=subjects if all(subjects) else None,
        splits={"folders": training} if 0 < training.sum() < len(training) else {},
        source=source,
        marks=[
            own and tuple(replace(mark, label=spelled[mark.label.casefold()]) for mark in own)
            for own in marks
        ],
    )
    folders = sorted({one.entry.label for one in found if one.entry.label} - {*labels})
    notes = [f"folders such as {name} are taken for people, not classes" for name in folders[:1]]
    notes += [note for one in found for note in one.notes]
    return replace(clips, paths=tuple(one.path for one in entries), notes=tuple(notes))
