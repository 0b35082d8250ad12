"""Recognising what a source holds, and writing it as a prepared set."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from skelrec.base.files import PathLike, require_suffix
from skelrec.base.parallel import Progress, silent
from skelrec.base.text import open_spreadsheet_text
from skelrec.datasets import load_clips
from skelrec.errors import DataError, OnError, SkelrecError, UsageError, raise_error
from skelrec.motion.clipset import ClipSet
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.importers import members, ntu, pku_mmd, pyskl, small_sets
from skelrec_pretrain.importers.packing import pack
from skelrec_pretrain.importers.plan import Plan

_PLANNERS = (
    ntu.plan_ntu,
    pku_mmd.plan_pku_mmd,
    small_sets.plan_kard,
    small_sets.plan_utd_mhad,
    small_sets.plan_nw_ucla,
)
# Folders that organise a download, unlike a user's "wave" and "fall".
_NOT_A_CLASS = re.compile(r"\d|skelet|ntu|pku|data|label|train|test|^val", re.IGNORECASE)


@dataclass(frozen=True)
class Prepared:
    """What `prepare` wrote: the clips, what the source held, and how many were left out."""

    clips: ClipSet
    title: str
    excluded: int
    notes: tuple[str, ...] = ()


def prepare(
    source: PathLike | Sequence[PathLike],
    output: PathLike,
    options: ReadOptions | None = None,
    exclude: PathLike | None = None,
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
) -> Prepared:
    """Import a data set, clean its clips as `classify` would, and write it to `output`.

    Args:
        source: a folder, an archive, a marked recording or a pyskl pickle; several for a set
            that comes in parts.
        options: for folders of the user's own and pickles. The public sets need none.
        exclude: a text file with the name of a clip to leave out on each line.
        on_error: takes the error of each unreadable clip, so that the others go on.
        processes: how many read at once; None is one a core. With more than one, a script
            needs its `if __name__ == "__main__"` guard.
    """
    sources = [
        Path(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)
    ]
    require_suffix(output, ".npz")
    for path in sources:
        if not path.exists():
            raise DataError(f"{path}: No such file or directory")
        if Path(output).exists() and path.samefile(output):
            raise UsageError(f"{output}: the output would replace its source; give it another name")
    unwanted = _names_in(Path(exclude)) if exclude else set()
    with TemporaryDirectory(prefix="skelrec-") as scratch:
        job = _Job(sources, Path(scratch), options or ReadOptions(), unwanted, on_error, progress)
        try:
            prepared = job.run(processes)
        except SkelrecError as error:
            raise job.renamed(error) from error
        finally:
            members.close_archives()
    if exclude and not prepared.excluded:
        prepared = replace(prepared, notes=(*prepared.notes, f"{exclude} names none of the clips"))
    prepared.clips.save(output)
    return prepared


@dataclass(frozen=True)
class _Job:
    sources: Sequence[Path]
    scratch: Path
    options: ReadOptions
    unwanted: set[str]
    on_error: OnError
    progress: Progress

    def run(self, processes: int | None) -> Prepared:
        name = ", ".join(map(str, self.sources))
        # A compressed tar file can only be read from front to back.
        paths = [self._unpacked(path) if members.is_tar(path) else path for path in self.sources]
        plan, excluded = self._plan(paths), 0
        if plan is None:
            clips, title = self._folder(paths, name, processes), "a folder"
            if not (paths[0].is_dir() or members.is_zip(paths[0])):
                title = "a recording" if clips.paths[0] else "a prepared set"
        else:
            readers = {key: read for key, read in plan.readers.items() if self._is_wanted(key)}
            title, excluded = plan.title, len(plan.readers) - len(readers)
            clips = pack(
                replace(plan, readers=readers), name, self._report, self.progress, processes
            )
        kept = clips.select([self._is_wanted(clip) for clip in clips.names])
        if not len(kept):
            raise DataError(f"{name}: every clip is excluded")
        return Prepared(
            kept, title, excluded + len(clips) - len(kept), plan.notes if plan else clips.notes
        )

    def renamed(self, error: SkelrecError) -> SkelrecError:
        """Return the error with the archives' names in place of where they were unpacked."""
        message = str(error)
        for source in self.sources:
            message = message.replace(str(self._place_for(source)), str(source))
        return type(error)(message)

    def _report(self, error: SkelrecError) -> None:
        self.on_error(self.renamed(error))

    def _is_wanted(self, clip: str) -> bool:
        return not self.unwanted or not {clip.casefold(), _bare(clip)} & self.unwanted

    def _place_for(self, archive: Path) -> Path:
        return self.scratch / str(self.sources.index(archive)) / archive.name

    def _unpacked(self, archive: Path) -> Path:
        self.progress(0, 1, f"unpacking {archive.name}")
        folder = self._place_for(archive)
        folder.mkdir(parents=True, exist_ok=True)
        members.unpack(archive, folder)
        return folder

    def _plan(self, paths: Sequence[Path]) -> Plan | None:
        """Return the plan of the public data set or pickle in these paths, if they hold one."""
        if len(paths) == 1 and paths[0].suffix.casefold() in (".pkl", ".pickle"):
            return pyskl.plan_pyskl(paths[0], self.options)
        files = [member for path in paths for member in members.list_members(path)]
        plans = [plan for planner in _PLANNERS if (plan := planner(files)).readers]
        if len(plans) > 1:
            titles = " and ".join(plan.title for plan in plans)
            raise DataError(f"{paths[0]}: holds {titles}; prepare one at a time")
        if not plans:
            return None
        # Files of a public set that a user sorted into classes are labelled by those folders.
        folders = {Path(file.path).parent.name for file in files if file.stem in plans[0].readers}
        is_sorted = len(folders) > 1 and not any(map(_NOT_A_CLASS.search, folders))
        if is_sorted and plans[0].title.startswith("NTU"):
            return None
        if self.options != ReadOptions():
            note = f"{plans[0].title} has its own layout, axes and rate; no reading option is used"
            return replace(plans[0], notes=(*plans[0].notes, note))
        return plans[0]

    def _folder(self, paths: Sequence[Path], name: str, processes: int | None) -> ClipSet:
        folder = self._unpacked(paths[0]) if members.is_zip(paths[0]) else paths[0]
        if len(paths) > 1:
            raise DataError(
                f"{name}: not NTU, PKU-MMD, NW-UCLA, UTD-MHAD, KARD, "
                "a pyskl pickle, one folder or one recording"
            )
        if folder != self.sources[0]:
            folder = _inside_wrapper(folder)
        clips = load_clips(
            folder, self.options, on_error=self._report, progress=self.progress, processes=processes
        )
        return replace(clips, source=name)


def _inside_wrapper(folder: Path) -> Path:
    """Return the one folder that an archive was made from, if it has one at its top."""
    inner = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return inner[0] if len(inner) == 1 and inner[0].is_dir() else folder


def _bare(name: str) -> str:
    return PurePosixPath(name).stem.casefold()


def _names_in(path: Path) -> set[str]:
    """Return the names in a list, with and without their extensions."""
    try:
        with open_spreadsheet_text(path) as file:
            names = {line.strip().casefold() for line in file}
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    return names | {_bare(name) for name in names if "/" not in name}
