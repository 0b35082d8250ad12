"""Which data a run or a probe used, in a form that can be saved and loaded again."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress, silent
from skelrec.datasets import load_clips
from skelrec.errors import DataError, OnError, raise_error
from skelrec.layouts import Layout, get_layout
from skelrec.motion.clipset import ClipSet
from skelrec.readers.options import ReadOptions

Data = PathLike | ClipSet


@dataclass(frozen=True)
class DataSource:
    """`path` is None for clips that were passed in memory."""

    path: str | None
    split: str | None
    options: ReadOptions = field(default_factory=ReadOptions)

    def load(
        self,
        layout: Layout,
        people: int,
        on_error: OnError = raise_error,
        progress: Progress = silent,
    ) -> ClipSet:
        """Return both sides of the data, on the given layout."""
        if self.path is None:
            raise DataError("the clips were passed in memory and were not kept: pass the data too")
        return load_clips(self.path, self.options, layout, people, on_error, progress)

    def to_dict(self) -> dict[str, Any]:
        options = asdict(replace(self.options, layout=None))
        if self.options.layout is not None:
            options["layout"] = get_layout(self.options.layout).to_dict()
        return {"path": self.path, "split": self.split, "options": options}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "DataSource":
        options = dict(data["options"])
        if options["layout"] is not None:
            options["layout"] = Layout.from_dict(options["layout"])
        return cls(data["path"], data["split"], ReadOptions(**options))


def open_data(
    data: Data,
    split: str | None,
    options: ReadOptions | None,
    layout: Layout | None = None,
    people: int | None = None,
    on_error: OnError = raise_error,
    progress: Progress = silent,
) -> tuple[ClipSet, DataSource]:
    """Return both sides of the data, and a source that names the split that is meant."""
    if isinstance(data, ClipSet):
        clips, path = data.mapped(layout or data.layout, people), None
    else:
        clips = load_clips(data, options, layout, people, on_error, progress)
        path = str(Path(data).resolve())
    return clips, DataSource(path, clips.split_name(split), options or ReadOptions())
