"""Loading DATA: a prepared set, a folder per class, or a flat folder without labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skelrec.cleaning import Track, clean, clip_of
from skelrec.clipset import ClipSet
from skelrec.errors import DataError, LayoutError, OnError, SkelrecError, raise_error
from skelrec.files import PathLike, natural_key
from skelrec.layouts import LAYOUTS, Layout
from skelrec.options import ReadOptions
from skelrec.progress import Progress, silent
from skelrec.readers import find_recordings, read

_PAIR_SHARE = 0.1  # of the clips must show two people for a set to keep two


@dataclass(frozen=True)
class Entry:
    """A recording in a folder, and what its place there says: class/person/clip."""

    path: Path
    name: str
    label: str | None
    subject: str | None


def list_folder(folder: Path) -> list[Entry]:
    """Return the recordings under a folder; they are labelled if they lie in sub-folders."""
    entries = []
    for path in find_recordings([folder]):
        parts = path.relative_to(folder).parts
        label, subject, *_ = (*parts[:-1], None, None)
        entries.append(Entry(path, "/".join(parts) or folder.name, label, subject))
    if not entries:
        raise DataError(f"{folder}: holds no recordings")
    # Beside class folders, a loose file is a list, a layout or a model's input, not a clip.
    return [entry for entry in entries if entry.label] or entries


def load_clips(
    path: PathLike,
    options: ReadOptions | None = None,
    layout: Layout | None = None,
    people: int | None = None,
    on_error: OnError = raise_error,
    progress: Progress = silent,
) -> ClipSet:
    """Return the clips of a prepared set or a folder.

    Without `layout` and `people`, they are the data's own. A folder that mixes layouts gets the
    13 joints that every sensor has.
    """
    source = Path(path)
    if not source.is_dir():
        clips = ClipSet.load(source)
        return clips.mapped(layout or clips.layout, people)

    entries = list_folder(source)
    found: list[tuple[Entry, Layout, list[Track]]] = []
    for done, entry in enumerate(entries, 1):
        try:
            recording = read(entry.path, options)
            found.append((entry, layout or recording.layout, clean(recording, layout)[:2]))
        except SkelrecError as error:
            on_error(error)
        progress(done, len(entries), "reading")
    if not found:
        raise DataError(f"{source}: none of its {len(entries)} recordings could be read")
    if len({own.joint_names + (own.dims,) for _, own, _ in found}) > 1:
        shared = _shared_layout([(entry, own) for entry, own, _ in found])
        readable = {entry.path for entry, _, _ in found}
        found = []
        for entry in entries:
            if entry.path in readable:
                found.append((entry, shared, clean(read(entry.path, options), shared)[:2]))

    kept, layouts, tracks = zip(*found, strict=True)
    pairs = sum(len(pair) > 1 for pair in tracks)
    people = people or (2 if pairs >= _PAIR_SHARE * len(tracks) else 1)
    classes = sorted({entry.label for entry in kept if entry.label}, key=natural_key)
    subjects = [entry.subject for entry in kept]
    return ClipSet.from_clips(
        [clip_of(pair, people) for pair in tracks],
        layouts[0],
        [entry.name for entry in kept],
        labels=[classes.index(entry.label) for entry in kept] if classes else None,
        class_names=classes,
        subjects=subjects if all(subjects) else None,
        source=str(source),
    )


def _shared_layout(found: Sequence[tuple[Entry, Layout]]) -> Layout:
    examples = {layout.dims: entry.path for entry, layout in found}
    if len(examples) > 1:
        raise LayoutError(f"{examples[2]} is 2D but {examples[3]} is 3D; a set cannot mix them")
    return LAYOUTS["common13" if 3 in examples else "common13_2d"]
