"""Writing files whole or not at all, and ordering file names as people do."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skelrec.errors import DataError, UsageError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` on success."""
    target = Path(path)
    partial = target.parent / f".{target.stem[:40]}.{os.urandom(4).hex()}.partial{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except Exception as error:
        # After a failed write, `torch.save` raises a RuntimeError of its own while closing.
        cause = error.__context__ if isinstance(error, RuntimeError) else error
        if not isinstance(cause, OSError):
            raise
        raise DataError(f"{target}: cannot write: {cause.strerror or cause}") from error


def require_suffix(output: PathLike, *suffixes: str) -> None:
    """Refuse any other name, which keeps a slip of the hand from overwriting a recording."""
    if Path(output).suffix.casefold() not in suffixes:
        raise UsageError(f"{output}: the output's name must end in {suffixes[0]}")


def natural_key(name: str) -> list[str | int]:
    """Return a sort key under which `clip_2` comes before `clip_10`."""
    pieces = re.split(r"([0-9]{1,40})", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
