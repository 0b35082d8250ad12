"""Printing: results to standard output, the rest to standard error, users' text as text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from skelrec.base.parallel import Progress, silent
from skelrec.errors import DataError, SkelrecError


def plain(value: object) -> str:
    """Return text in which control characters are spelled out, so no terminal obeys them."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def drop_unwritten_output() -> None:
    """Keep what standard output could not take from failing once more as Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_result(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise  # the reader has had enough, and Typer ends quietly
    except OSError as error:
        drop_unwritten_output()
        raise DataError(f"cannot write to standard output: {error.strerror}") from error


def print_line(text: object = "") -> None:
    _print_result(plain(text))


def print_note(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def print_error(error: object) -> None:
    print_note(f"error: {error}")


def print_json(value: Any) -> None:
    _print_result(json.dumps(value, allow_nan=False))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """Print aligned columns. Nothing is wrapped or cut, so that file names can be copied."""
    cells = [[plain(cell) for cell in row] for row in (columns, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]
    if columns and sys.stdout.isatty() and "NO_COLOR" not in os.environ:
        lines[0] = f"\x1b[1m{lines[0]}\x1b[0m"
    _print_result("\n".join([plain(title), *lines] if title else lines))


class Notes:
    """Prints each distinct guess of the readers once, however many files it was made for."""

    def __init__(self, name_files: bool = False) -> None:
        self._name_files = name_files
        self._printed: set[str] = set()

    def __call__(self, *notes: str, file: object = None) -> None:
        for note in notes:
            if note not in self._printed:
                self._printed.add(note)
                where = f"; first in {file}" if self._name_files else ""
                print_note(f"note: {note}{where}")


class Failures:
    """Prints each failed input as it comes; `finish` then ends the command with status 1."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: object) -> None:
        self.count += 1
        print_error(error)

    def finish(self) -> None:
        if self.count:
            raise SystemExit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar with the time left, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    terminal = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=terminal, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)

        def report(done: int, total: int, note: str) -> None:
            bar.update(task, completed=done, total=total, description=plain(note))

        yield report


def needs_training_extra(*modules: str) -> None:
    """Stop with one line unless these modules, by default torch, are installed."""
    for module in modules or ("torch",):
        if find_spec(module) is None:
            raise SkelrecError(f"this command needs {module}: pip install '.[train]' in the clone")
