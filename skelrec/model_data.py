"""Loading DATA on the layout of the model that is to judge it or learn from it."""

from pathlib import Path

from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress
from skelrec.data_folders import list_entries
from skelrec.datasets import is_stored_set, load_clips
from skelrec.errors import OnError, SkelrecError
from skelrec.model.model import Model
from skelrec.motion.clipset import ClipSet
from skelrec.readers import read
from skelrec.readers.options import ReadOptions
from skelrec.recognizer import Recognizer


def load_for_model(
    data: PathLike,
    recognizer: Recognizer,
    options: ReadOptions,
    on_error: OnError,
    progress: Progress,
    processes: int | None,
) -> tuple[Model, ClipSet]:
    """Return the recognizer's model for this data, 2D or 3D, and the clips on its layout."""
    if is_stored_set(Path(data)):
        clips = load_clips(data)
        model = recognizer.model_for(clips.layout.dims)
        return model, clips.mapped(model.info.layout, model.info.people)
    model = recognizer.model_for(_dims_of(Path(data), options))
    layout, people = model.info.layout, model.info.people
    return model, load_clips(data, options, layout, people, on_error, progress, processes)


def _dims_of(data: Path, options: ReadOptions) -> int:
    for entry in sorted(list_entries(data)[0], key=lambda entry: entry.is_loose):
        try:
            return read(entry.path, options).layout.dims
        except SkelrecError:
            continue  # loading reports it
    return 3
