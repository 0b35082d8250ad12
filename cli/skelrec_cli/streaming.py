"""The `stream` command."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.interrupts import Interruptible
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import Failures, print_json, print_line

if TYPE_CHECKING:
    from skelrec import Event, Stream


@with_read_options
def stream(
    source: Annotated[
        Path,
        Argument(metavar="INPUT|-", help="A recording, or - for JSON Lines on standard input."),
    ],
    options: ReadOptions,
    model: ModelOption = None,
    provisional: Annotated[
        bool, Option("--provisional", help="With -, also print what is under way as it changes.")
    ] = False,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find who did what, and when, in a long recording or live.

    Example: my_camera | skelrec stream - --layout coco17 --json
    """
    from skelrec import Recognizer

    recognizer = Recognizer(model, device, threshold=threshold)
    if str(source) == "-":
        _follow(recognizer.stream(**vars(options)), options.fps is None, provisional, as_json)
    else:
        _print_events(recognizer.find_events(source, **vars(options)), as_json)


def _follow(live: "Stream", timed: bool, provisional: bool, as_json: bool) -> None:
    from skelrec.streaming.lines import push_lines

    failures, shown = Failures(), set[tuple[object, str]]()
    with Interruptible(sys.stdin.buffer) as lines:
        for events in push_lines(live, lines.readline, failures, timed):
            _print_events(events, as_json)
            if provisional:
                current = {(event.person, event.label): event for event in live.current}
                _print_events([current[key] for key in current if key not in shown], as_json, True)
                shown = set(current)
        _print_events(live.close(), as_json)
    failures.finish()


def _print_events(events: Iterable["Event"], as_json: bool, provisional: bool = False) -> None:
    for event in events:
        if as_json:
            print_json(event.to_dict() | ({"provisional": True} if provisional else {}))
        else:
            end = "     ..." if provisional else f"{event.end_s:8.2f}"
            print_line(
                f"{event.start_s:8.2f} to {end} s  person {event.person}  "
                f"{event.label}  {event.score:.2f}"
            )
