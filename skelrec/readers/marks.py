"""`NAME.marks.csv`, which says what happens when in the recording beside it."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from skelrec.base.files import PathLike
from skelrec.base.limits import MAX_MARKS
from skelrec.base.text import shown, squashed, tidied
from skelrec.errors import RecordingError
from skelrec.motion.cleaning import clean
from skelrec.motion.marks import Mark, Marks, frame_ends
from skelrec.motion.recording import Recording
from skelrec.readers.files import MARKS_NAME
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.detections import PersonId, person_id
from skelrec.readers.tables.opening import open_table
from skelrec.readers.tables.text import is_comment

_TIME_NAME = re.compile(
    r"(?:t|time)?(?:(start|begin|onset|from)|end|stop|offset|to)(?:time)?(?:in)?"
    f"({'|'.join(vocabulary.TIME_UNITS)})?"
)
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?:s|sec)?")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@'])")
_TITLE_LINES = 40
_OVERRUN_S = 0.5  # people round the end of a video up

_Columns = dict[str, tuple[int, float]]
"""For "start", "end", "label" and "person": the column, and for a time its unit in seconds."""


def read_marks(path: PathLike, recording: Recording) -> Marks | None:
    """Return the marks of the recording read from `path`; None if it is not marked.

    A marks file beside it comes before the recording's own label column or segments.
    """
    file = find_marks_files([Path(path)])[0].get(Path(path))
    return recording.marks if file is None else read_marks_file(file, recording)


def marks_path(path: PathLike) -> Path:
    """Return where the marks of a file, a folder of frames or a `name_*.json` series belong."""
    place = Path(path)
    if place.is_dir():
        place = Path(os.path.abspath(place))  # noqa: PTH100  (`resolve` would follow a link)
        return place.with_name(f"{place.name}.marks.csv")
    name = place.stem.partition("*")[0].rstrip("_-. ") if "*" in place.name else place.stem
    return place.with_name(f"{name}.marks.csv")


def find_marks_files(recordings: Iterable[Path]) -> tuple[dict[Path, Path], list[Path]]:
    """Return the marks file of each recording that has one, and those beside them left over."""
    folders: dict[Path, dict[str, list[Path]]] = {}
    found = {}
    for recording in recordings:
        usual = marks_path(recording)
        if usual.parent not in folders:
            folders[usual.parent] = _marks_files_in(usual.parent)
        names = {usual.name.removesuffix(".marks.csv").casefold(), recording.name.casefold()}
        files = [file for name in names for file in folders[usual.parent].get(name, ())]
        if len(files) > 1:
            listed = " and ".join(sorted(file.name for file in files))
            raise RecordingError(
                f"{recording}: has the marks files {listed}; keep one, named {usual.name}"
            )
        if files:
            found[recording] = files[0]
    every = {file for named in folders.values() for files in named.values() for file in files}
    return found, sorted(every - set(found.values()))


def _marks_files_in(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in folder.glob("*.[mM][aA][rR][kK][sS]*"):
        if (match := MARKS_NAME.fullmatch(path.name)) and not path.name.startswith(("._", "~$")):
            files[match[1].casefold()].append(path)
    return files


def read_marks_file(path: Path, recording: Recording) -> Marks:
    """Return the marks in a file by their start, each checked against the recording."""
    duration_s = float(frame_ends(recording.time_s)[-1])
    marks, people = [], None
    try:
        for line, cells, columns in _rows(path):
            try:
                start_s, end_s = _interval(cells, columns, duration_s)
                if not cells["label"]:
                    raise ValueError("the mark has no label")
                if (person := person_id(cells.get("person"))) is not None:
                    people = people or _people_in(recording)
                    person = _known_person(person, people)
            except ValueError as error:
                raise RecordingError(f"{path}:{line}: {error}") from None
            if vocabulary.names_an_action(cells["label"]):
                marks.append(Mark(start_s, end_s, cells["label"], person))
            if len(marks) > MAX_MARKS:
                raise RecordingError(f"{path}: over the limit of {MAX_MARKS:,} marks")
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror or error}") from error
    return tuple(sorted(dict.fromkeys(marks), key=lambda mark: mark.start_s))


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str], _Columns]]:
    """Yield the line number and the cells of each mark, with the file's columns."""
    if not path.is_file():
        raise RecordingError(f"{path}: not a regular file")
    with open_table(path, _is_header) as file:
        head = [file.readline(2**16) for _ in range(_TITLE_LINES)]
        skipped, separator, header, columns = _find_header(head, path)
        file.seek(0)
        lines = islice(file, skipped, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=False)
        try:
            for row in reader:
                row = list(map(tidied, row))
                if row == header or _is_remark(row, columns):
                    continue
                line = skipped + reader.line_num
                if any(row[len(header) :]):
                    raise RecordingError(
                        f"{path}:{line}: a row needs {len(header)} values, found {len(row)}; "
                        f"put quotes round a value that holds {separator!r}"
                    )
                row += [""] * len(header)
                cells = {role: _FORMULA_GUARD.sub("", row[at]) for role, (at, _) in columns.items()}
                yield line, cells, columns
        except csv.Error as error:
            raise RecordingError(f"{path}:{skipped + reader.line_num}: {error}") from error


def _is_remark(row: list[str], columns: _Columns) -> bool:
    """Return whether a row is empty, a comment, a lone note, a total or the times' units."""
    first, *others = row or [""]
    start, end = ("".join(row[at : at + 1]) for at, _ in (columns["start"], columns["end"]))
    if _TIME.fullmatch(start.replace(",", ".")) and squashed(first) != "total":
        return False
    is_units = squashed(start) == squashed(end) in ("s", "sec", "seconds")
    is_note = not any(others) and (columns["label"][0] > 0 or not first)
    return is_units or is_note or is_comment(first) or squashed(first) in vocabulary.SUMMARIES


def _is_header(line: str) -> bool:
    return "start" in _columns(line.split(","))


def _find_header(head: list[str], path: Path) -> tuple[int, str, list[str], _Columns]:
    """Return how many lines lie above the first mark, the separator, the header and its columns."""
    for index, line in enumerate(head):
        for separator in "\t;|, ":
            row = next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True))
            row = list(map(tidied, row))
            if {"start", "end", "label"} <= (columns := _columns(row)).keys():
                return index + 1, separator, row, columns
            is_first = not "".join(head[:index]).strip()
            if is_first and len(row) == 3 and all(_TIME.fullmatch(cell) for cell in row[:2]):
                return index, separator, ["", "", ""], _columns(["start", "end", "label"])
    raise RecordingError(f"{path}:1: needs a header with the columns start_s, end_s and label")


def _columns(header: list[str]) -> _Columns:
    names = {squashed(name): column for column, name in reversed(list(enumerate(header)))}
    columns: _Columns = {}
    for name, column in names.items():
        if match := _TIME_NAME.fullmatch(name):
            columns["start" if match[1] else "end"] = column, vocabulary.TIME_UNITS[match[2] or "s"]
    # A bare "id" numbers the marks more often than it names a person.
    for role, words in (("label", (*vocabulary.LABEL, "name")), ("person", vocabulary.PERSON[:-2])):
        if key := vocabulary.first_key(names, words):
            columns[role] = names[key], 1
    return columns


def _interval(cells: dict[str, str], columns: _Columns, duration_s: float) -> tuple[float, float]:
    times = []
    for role in ("start", "end"):
        text = cells[role].casefold().replace(",", ".").replace("−", "-")
        if not (match := _TIME.fullmatch(text)):
            raise ValueError(f"the {role} {shown(cells[role])} is not a time in seconds")
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        times.append((hours * 3600 + minutes * 60 + seconds) * columns[role][1])
    start_s, end_s = times
    if end_s <= start_s:
        raise ValueError(
            f"the mark ends at {end_s:g} s, which is not after its start, {start_s:g} s"
        )
    if not (0 <= start_s < duration_s and end_s <= duration_s + _OVERRUN_S):
        raise ValueError(
            f"the mark from {start_s:g} to {end_s:g} s goes beyond the recording, "
            f"which runs from 0 to {duration_s:.2f} s"
        )
    return start_s, end_s


def _people_in(recording: Recording) -> list[PersonId]:
    stated = () if recording.ids is None else recording.ids.ravel()
    people = dict.fromkeys([*(track.id for track in clean(recording, ghosts=True)), *stated])
    return [person for person in people if person is not None]


def _known_person(person: PersonId, people: Collection[PersonId]) -> PersonId:
    spelled = {str(known).casefold(): known for known in people}
    if str(person).casefold() in spelled:
        return spelled[str(person).casefold()]
    if len(people) == 1 and isinstance(person, str):
        return None  # the name of the only performer
    raise ValueError(
        f"the recording has no person {shown(person)}; it has {', '.join(list(spelled)[:20])}"
    )
