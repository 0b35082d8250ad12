"""The `fit` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    OutputOption,
    SplitOption,
    with_read_options,
)
from skelrec_cli.output import Failures, print_json, print_line, print_table, progress_bar

if TYPE_CHECKING:
    from skelrec.fitting.report import FitReport


@with_read_options
def fit(
    data: Annotated[
        Path, Argument(help="A folder with a sub-folder per class, or a prepared set.")
    ],
    output: OutputOption,
    options: ReadOptions,
    model: ModelOption = None,
    background: Annotated[
        list[str] | None,
        Option(
            metavar="CLASS", help="A class that is never an event in a stream; may be repeated."
        ),
    ] = None,
    split: SplitOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Learn your own classes from a few clips each, on a frozen encoder.

    Example: skelrec fit my_clips/ -o mine.onnx
    """
    from skelrec.fitting import fitting

    failures = Failures()
    with progress_bar() as progress:
        report = fitting.fit(
            data,
            output,
            model,
            split=split,
            background=background or (),
            device=device,
            on_error=failures,
            progress=progress,
            processes=None,
            **vars(options),
        )
    if as_json:
        print_json(report.to_dict())
    else:
        _print_report(report)
    failures.finish()


def _print_report(report: "FitReport") -> None:
    kinds = dict.fromkeys(report.held, "held pose") | dict.fromkeys(report.background, "background")
    rows = [
        (label, clips, "-" if accuracy is None else f"{accuracy:.0f}%", kinds.get(label, ""))
        for label, clips, accuracy in report.classes
    ]
    print_table(("class", "clips", "cross-validated", ""), rows)
    print_line()
    if report.accuracy is None:
        print_line("No accuracy: that takes two classes, and clips of them to hold out.")
    elif report.people:
        print_line(
            f"Accuracy {report.accuracy}%, each time on others of the {report.people} people."
        )
    else:
        print_line(
            f"Accuracy {report.accuracy}%. People are unknown, so expect less on a new person; "
            "folders named class/person/clip measure that."
        )
    if report.duplicates:
        print_line(f"{report.duplicates} clips are duplicates; each was held out with its twin.")
    for file, label, looks_like in report.suspects:
        print_line(
            f"Mislabelled? {file} is under {label} but looks like {looks_like or 'no class'}."
        )
    print_line(f"Wrote {report.model}, on the encoder of {report.base}.")
