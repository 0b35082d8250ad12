"""The `stream` command."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skelrec.errors import UsageError
from skelrec.readers.options import ReadOptions
from skelrec_cli.live import fed_from_input, print_span
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import Failures, Notes, print_json, print_line, print_note

if TYPE_CHECKING:
    from skelrec import Event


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
    postures: Annotated[
        bool,
        Option("--postures", help="Also print who is standing, sitting or lying, as it changes."),
    ] = False,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find who did what, and when, in a long recording or live.

    Example: my_camera | skelrec stream - --layout coco17 --json
    """
    from skelrec import Recognizer

    recognizer, failures = Recognizer(model, device, threshold=threshold), Failures()
    print_postures = _PostureChanges(as_json) if postures else None
    if postures and model and "posture" not in recognizer.model_for(3).outputs:
        raise UsageError(f"{model} cannot tell postures; the shipped models can")
    found = 0
    if str(source) == "-":
        live = recognizer.stream(**vars(options))
        shown: set[tuple[object, str]] = set()
        for events in fed_from_input(live, options, failures):
            found += _print_events(events, as_json)
            if provisional:
                current = {(event.person, event.label): event for event in live.current}
                _print_events([current[key] for key in current if key not in shown], as_json, True)
                shown = set(current)
            if print_postures:
                print_postures(live.time_s, live.postures)
    else:
        ended = recognizer.find_events(
            source, on_note=Notes(), on_postures=print_postures, **vars(options)
        )
        found = _print_events(ended, as_json)
    if not found:
        print_note("no events were found; `skelrec show` draws a recording's scores, to see why")
    failures.finish()


def _print_events(events: Iterable["Event"], as_json: bool, provisional: bool = False) -> int:
    """Print a line for each event, and return how many there are."""
    count = 0
    for event in events:
        print_span(event, f"{event.label}  {event.score:.2f}", as_json, provisional)
        count += 1
    return count


class _PostureChanges:
    """Prints a person's posture when it is first known, and whenever it changes."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._shown: dict[int | str, str] = {}

    def __call__(self, time_s: float, postures: dict[int | str, str]) -> None:
        for person, posture in postures.items():
            if self._shown.get(person) == posture:
                continue
            if self._as_json:
                print_json({"person": person, "posture": posture, "time_s": round(time_s, 3)})
            else:
                print_line(f"{time_s:8.2f}{'':12} s  person {person}  is {posture}")
        self._shown = postures
