"""Reading any supported file, or an array, into a Recording."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from numpy.typing import ArrayLike

from skelrec.base.files import PathLike
from skelrec.motion.recording import Recording
from skelrec.readers.array import read_array
from skelrec.readers.finding import find_recordings, recordings_under
from skelrec.readers.formats import read_path
from skelrec.readers.interpret.rereading import with_options
from skelrec.readers.options import ReadKeywords, ReadOptions

__all__ = ["Source", "find_recordings", "read", "recordings_under"]

Source = PathLike | ArrayLike | Recording
_NO_OPTIONS = ReadOptions()


def read(
    source: Source, options: ReadOptions | None = None, **fields: Unpack[ReadKeywords]
) -> Recording:
    """Return the recording in a file, a folder of frames or an array.

    Args:
        source: an array is (frames, joints, dims) or (frames, people, joints, dims); one more
            column is the confidence. A Recording is read again if any option is given.
        fields: fields of `options`, given singly.

    Raises:
        RecordingError: the source cannot be read.
        LayoutError: its joint order is unknown, or is not the one given.
    """
    if fields:
        options = replace(options, **fields) if options else ReadOptions(**fields)
    if isinstance(source, Recording):
        return with_options(source, options) if options else source
    if isinstance(source, str | os.PathLike):
        return read_path(Path(source), options or _NO_OPTIONS)
    return read_array(source, options or _NO_OPTIONS)
