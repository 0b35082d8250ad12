"""Reading and writing a run's files: whole or not at all, versioned, and without running code."""

import io
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from skelrec.base.files import atomic_write
from skelrec.errors import DataError, UsageError

FORMAT_VERSION = 2


def write_record(path: Path, record: dict[str, Any], **beside: dict[str, Any]) -> None:
    """Write a JSON record, and each further state as `NAME.pt` beside it.

    Nothing is replaced until the record has found room, so it never describes other tensors.
    """
    with atomic_write(path) as partial:
        text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1)
        partial.write_text(text + "\n", encoding="utf-8")
        for name, state in beside.items():
            write_tensors(path.with_name(f"{name}.pt"), state)


@contextmanager
def opened_record(path: Path) -> Iterator[dict[str, Any]]:
    """Yield a JSON record. A field found missing or wrong inside the block is the file's fault."""
    with _blamed_on(path):
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if record["format_version"] > FORMAT_VERSION:
            raise DataError(f"{path}: run format {record['format_version']} needs a newer skelrec")
        yield record


def write_tensors(path: Path, state: dict[str, Any]) -> None:
    content = io.BytesIO()  # writing to a file, torch would hide a full disk behind its own error
    torch.save(state, content)
    with atomic_write(path) as partial:
        partial.write_bytes(content.getvalue())


@contextmanager
def opened_tensors(path: Path) -> Iterator[dict[str, Any]]:
    """Yield what `write_tensors` saved, on the CPU; ill-fitting weights are its fault."""
    with _blamed_on(path):
        yield torch.load(path, map_location="cpu", weights_only=True)


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{path}: cannot read: {error.strerror or error}") from error
    except UsageError as error:
        raise DataError(f"{path}: {error}") from error
    except (
        pickle.UnpicklingError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise DataError(f"{path}: damaged, or not from this run") from error
