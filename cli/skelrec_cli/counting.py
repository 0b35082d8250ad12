"""The `count` command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from skelrec.errors import SkelrecError, UsageError
from skelrec.readers.options import ReadOptions
from skelrec_cli.live import fed_from_input, print_span
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import Failures, Notes, print_json, print_note, print_table

if TYPE_CHECKING:
    from skelrec import Recognizer, RepetitionCounter

_NOTHING = "no repeated movement was found; a set is two repetitions or more"


@with_read_options
def count(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...|-", help="Files or folders, or - for JSON Lines on standard input."
        ),
    ],
    options: ReadOptions,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Count each person's sets and repetitions of any exercise, in recordings or live.

    Example: skelrec count workout.json
    """
    from skelrec import Recognizer

    is_live = Path("-") in inputs
    if is_live and len(inputs) > 1:
        raise UsageError("- reads standard input, and cannot be given together with files")
    recognizer, failures = Recognizer(model, device, threshold=threshold), Failures()
    if is_live:
        _count_live(recognizer.counter(**vars(options)), options, as_json, failures)
    else:
        _count_files(recognizer, inputs, options, as_json, failures)
    failures.finish()


def _count_files(
    recognizer: "Recognizer",
    inputs: list[Path],
    options: ReadOptions,
    as_json: bool,
    failures: Failures,
) -> None:
    from skelrec.readers import find_recordings

    files, rows = list(find_recordings(inputs)), []
    notes = Notes(name_files=len(files) > 1)
    for path in files:
        try:
            sets = recognizer.count(path, on_note=partial(notes, file=path), **vars(options))
        except SkelrecError as error:
            failures(error)
            continue
        if not sets:
            print_note(f"{path}: {_NOTHING}")
        for one in sets:
            if as_json:
                print_json(one.to_dict())
            else:
                times = f"{one.start_s:.2f}", f"{one.end_s:.2f}"
                rows.append([one.file, one.person, one.label or "unknown", one.repetitions, *times])
    if rows:
        print_table(["file", "person", "label", "repetitions", "start s", "end s"], rows)


def _count_live(
    counter: "RepetitionCounter", options: ReadOptions, as_json: bool, failures: Failures
) -> None:
    found = False
    shown: set[tuple[object, float, int]] = set()
    for ended in fed_from_input(counter, options, failures):
        current = {(one.person, one.start_s, one.repetitions): one for one in counter.current}
        risen = [current[key] for key in current if key not in shown]
        for one in ended + risen:
            text = f"{one.label or 'unknown'}  {one.repetitions} repetitions"
            print_span(one, text, as_json, provisional=one in risen)
        shown, found = set(current), found or bool(ended)
    if not found:
        print_note(_NOTHING)
