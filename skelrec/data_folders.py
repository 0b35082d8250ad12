"""What a recording's place in DATA says about it: [side/]class/[person/]recording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skelrec.base.text import squashed, tidied
from skelrec.errors import DataError
from skelrec.motion.marks import Marks
from skelrec.readers import recordings_under
from skelrec.readers.marks import find_marks_files

_TRAINING_FOLDERS = frozenset(("train", "training"))
_SIDE_FOLDERS = _TRAINING_FOLDERS | {"val", "valid", "validation", "test", "testing"}


@dataclass(frozen=True)
class Entry:
    """A recording in DATA.

    Attributes:
        label, subject: the names of the first two folders that it lies in, below any side.
        is_loose: it lies beside the folders, where only a marked recording counts.
    """

    path: Path
    name: str
    label: str | None = None
    subject: str | None = None
    trains: bool = True
    marks_file: Path | None = None
    is_loose: bool = False


def list_entries(data: Path) -> tuple[list[Entry], list[str]]:
    """Return the recordings in a folder, or the one that is named, and notes on unused marks."""
    if not data.is_dir():
        return [Entry(data, data.name, marks_file=find_marks_files([data])[0].get(data))], []
    places = {path: path.relative_to(data).parts for path in recordings_under(data)}
    if not places:
        raise DataError(f"{data}: holds no recordings")
    marks_files, unused = find_marks_files(places)
    tops = {parts[0].casefold() for parts in places.values() if len(parts) > 1}
    has_sides = bool(tops) and tops <= _SIDE_FOLDERS
    sides = {path: parts[0] if has_sides and parts[1:] else "" for path, parts in places.items()}
    folders = {path: parts[bool(sides[path]) : -1] for path, parts in places.items()}
    nested = {sides[path] for path in places if folders[path]} | ({""} if has_sides else set())
    entries = []
    for path, parts in places.items():
        label, subject, *_ = (*map(tidied, folders[path]), None, None)
        trains = not sides[path] or sides[path].casefold() in _TRAINING_FOLDERS
        is_loose = label is None and sides[path] in nested and path not in marks_files
        name = "/".join(parts) or data.name
        entries.append(Entry(path, name, label, subject, trains, marks_files.get(path), is_loose))
    notes = [f"{path} is not used: no recording beside it has its name" for path in unused]
    return entries, [] if list(places) == [data] else notes


def with_roles(
    entries: Sequence[Entry], marks: Sequence[Marks | None], own_labels: Sequence[str | None]
) -> list[Entry]:
    """Return the entries with their class and their subject, now that the files are read.

    A folder is a class unless the recordings in it say otherwise; then it is a person.

    Args:
        marks: each recording's marks.
        own_labels: the label of each recording that carries one label throughout.
    """
    marked: dict[str | None, set[str]] = defaultdict(set)
    stated: dict[str | None, set[str]] = defaultdict(set)
    for entry, own_marks, own_label in zip(entries, marks, own_labels, strict=True):
        if own_marks:
            marked[entry.label] |= {squashed(mark.label) for mark in own_marks}
        if own_label:
            stated[entry.label].add(squashed(own_label))
    actions = set().union(*marked.values(), *stated.values())

    def is_person(folder: str) -> bool:
        # Kinds of one class, such as forward and backward falls, do not come again elsewhere.
        elsewhere = set().union(*(labels for key, labels in stated.items() if key != folder))
        is_mixed = len(stated.get(folder, set()) & elsewhere) > 1
        return squashed(folder) not in actions and (folder in marked or is_mixed)

    people = {folder for folder in {*marked, *stated} if folder and is_person(folder)}
    settled = []
    for entry, own_marks, own_label in zip(entries, marks, own_labels, strict=True):
        if entry.label in people or (
            own_marks == () and squashed(entry.label or "") not in actions
        ):
            entry = replace(entry, label=own_label, subject=entry.label)
        settled.append(entry if entry.label else replace(entry, label=own_label))
    return settled
