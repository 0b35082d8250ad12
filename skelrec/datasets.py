"""Loading DATA: a prepared set, a folder per class, or a flat folder without labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from skelrec.base.files import PathLike, natural_key
from skelrec.base.parallel import Progress, map_in_processes, silent
from skelrec.errors import DataError, LayoutError, OnError, SkelrecError, raise_error
from skelrec.layouts import LAYOUTS, Layout
from skelrec.motion.cleaning import Track, clean, clip_of
from skelrec.motion.clipset import ClipSet
from skelrec.readers import read, recordings_under
from skelrec.readers.options import ReadOptions

FILES_WORTH_WORKERS = 200  # starting the workers takes about as long as reading so many
_PAIR_SHARE = 0.1  # of the clips must show two people for a set to keep two
_TRAINING_FOLDERS = frozenset(("train", "training"))
_SIDE_FOLDERS = _TRAINING_FOLDERS | {"val", "valid", "validation", "test", "testing"}


@dataclass(frozen=True)
class Entry:
    """A recording in a folder, and what its place there says: [side/]class/[person/]clip."""

    path: Path
    name: str
    label: str | None
    subject: str | None
    trains: bool = True


_Read = tuple[Entry, Layout, list[Track]]


def list_folder(folder: Path) -> list[Entry]:
    """Return the recordings under a folder; they are labelled if they lie in sub-folders."""
    places = {path: path.relative_to(folder).parts for path in recordings_under(folder)}
    if not places:
        raise DataError(f"{folder}: holds no recordings")
    # Beside class folders, a loose file is a list, a layout or a model's input, not a clip.
    places = {path: parts for path, parts in places.items() if len(parts) > 1} or places
    has_sides = all(
        len(parts) > 2 and parts[0].casefold() in _SIDE_FOLDERS for parts in places.values()
    )
    entries = []
    for path, parts in places.items():
        label, subject, *_ = (*parts[has_sides:-1], None, None)
        trains = not has_sides or parts[0].casefold() in _TRAINING_FOLDERS
        entries.append(Entry(path, "/".join(parts) or folder.name, label, subject, trains))
    return entries


def load_clips(
    path: PathLike,
    options: ReadOptions | None = None,
    layout: Layout | None = None,
    people: int | None = None,
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
) -> ClipSet:
    """Return the clips of a prepared set or a folder.

    Without `layout` and `people`, they are the data's own. A folder that mixes layouts gets the
    13 joints that every sensor has. `processes` read a large folder; None is one a core.
    """
    source = Path(path)
    if not source.is_dir():
        clips = ClipSet.load(source)
        return clips.mapped(layout or clips.layout, people)

    def read_all(entries: Sequence[Entry], layout: Layout | None) -> list[_Read]:
        workers = processes if len(entries) >= FILES_WORTH_WORKERS else 1
        found = []
        results = map_in_processes(partial(_read_entry, options, layout), entries, workers)
        for done, result in enumerate(results, 1):
            if isinstance(result, SkelrecError):
                on_error(result)
            else:
                found.append(result)
            progress(done, len(entries), "reading")
        if not found:
            raise DataError(f"{source}: none of its {len(entries)} recordings could be read")
        return found

    found = read_all(list_folder(source), layout)
    if len({(own.joint_names, own.dims) for _, own, _ in found}) > 1:
        found = read_all([entry for entry, _, _ in found], _shared_layout(found))
    return _packed(found, people, str(source))


def _read_entry(
    options: ReadOptions | None, layout: Layout | None, entry: Entry
) -> _Read | SkelrecError:
    try:
        recording = read(entry.path, options)
        return entry, layout or recording.layout, clean(recording, layout)[:2]
    except SkelrecError as error:
        return error


def _shared_layout(found: Sequence[_Read]) -> Layout:
    examples = {layout.dims: entry.path for entry, layout, _ in found}
    if len(examples) > 1:
        raise LayoutError(f"{examples[2]} is 2D but {examples[3]} is 3D; a set cannot mix them")
    return LAYOUTS["common13" if 3 in examples else "common13_2d"]


def _packed(found: Sequence[_Read], people: int | None, source: str) -> ClipSet:
    entries, layouts, tracks = zip(*found, strict=True)
    pairs = sum(len(pair) > 1 for pair in tracks)
    people = people or (2 if pairs >= _PAIR_SHARE * len(tracks) else 1)
    classes = sorted({entry.label for entry in entries if entry.label}, key=natural_key)
    subjects = [entry.subject for entry in entries]
    training = np.array([entry.trains for entry in entries])
    return ClipSet.from_clips(
        [clip_of(pair, people) for pair in tracks],
        layouts[0],
        [entry.name for entry in entries],
        labels=[classes.index(entry.label) for entry in entries] if classes else None,
        class_names=classes,
        subjects=subjects if all(subjects) else None,
        splits={"folders": training} if 0 < training.sum() < len(training) else {},
        source=source,
    )
