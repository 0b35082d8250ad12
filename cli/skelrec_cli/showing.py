"""The `show` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import (
    DeviceOption,
    ModelOption,
    OutputOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import print_line, print_note


@with_read_options
def show(
    source: Annotated[Path, Argument(metavar="INPUT", help="A recording.")],
    output: OutputOption,
    options: ReadOptions,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Write an HTML page that plays a recording with the actions found, and lets you mark it.

    Example: skelrec show examples/wave.skeleton -o wave.html
    """
    from skelrec import pages

    shown = pages.show(source, output, model, threshold=threshold, device=device, **vars(options))
    summary = f"{shown.path}: {shown.duration_s:.1f} s, people: {shown.people}"
    if shown.unlabelled:
        print_note(f"shown without predictions: {shown.unlabelled}")
    else:
        summary += f", events: {len(shown.events)}"
    print_line(summary)
