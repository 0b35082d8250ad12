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
from skelrec_cli.output import Failures, Notes, print_json, print_line, print_table, progress_bar

if TYPE_CHECKING:
    from skelrec.fitting.report import FitReport

_MOST_CUTS = 40


@with_read_options
def fit(
    data: Annotated[
        Path, Argument(help="A folder per class, marked recordings, or a prepared set.")
    ],
    output: OutputOption,
    options: ReadOptions,
    model: ModelOption = None,
    add: Annotated[bool, Option("--add", help="Keep the base model's classes too.")] = False,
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
    """Learn your own classes from a few recordings, on a frozen encoder.

    Example: skelrec fit my_clips/ -o mine.onnx
    """
    from skelrec.fitting import fitting

    failures = Failures()
    with progress_bar() as progress:
        report = fitting.fit(
            data,
            output,
            model,
            add=add,
            split=split,
            background=background or (),
            device=device,
            on_error=failures,
            progress=progress,
            processes=None,
            **vars(options),
        )
    Notes()(*report.notes)
    if as_json:
        print_json(report.to_dict())
    else:
        _print_report(report)
    failures.finish()


def _print_report(report: "FitReport") -> None:
    for cut in report.cuts[:_MOST_CUTS]:
        count, first_s, last_s = len(cut.spans_s), cut.spans_s[0][0], cut.spans_s[-1][1]
        found = {"repetitions": f"{count} repetitions", "ongoing": "one long action"}
        print_line(f"{cut.file}: {found.get(cut.kind, cut.kind)}, {first_s:.1f} to {last_s:.1f} s")
    if len(report.cuts) > _MOST_CUTS:
        print_line(f"... and {len(report.cuts) - _MOST_CUTS} more files; --json lists them all.")
    kinds = dict.fromkeys(report.ongoing, "ongoing") | dict.fromkeys(report.held, "held pose")
    kinds |= dict.fromkeys(report.background, "background")
    rows = []
    for label, clips, accuracy in report.classes:
        events = report.class_events.get(label)
        streamed = (f"{events.found} of {events.actions}", events.false) if events else ("-", "-")
        ranked = "-" if accuracy is None else f"{accuracy:.0f}%"
        rows.append((label, clips, ranked, *streamed, kinds.get(label, "")))
    print_table(("class", "clips", "cross-validated", "streamed", "false events", ""), rows)
    print_line()
    if report.accuracy is None:
        print_line("No accuracy: that takes two classes, and clips of them to hold out.")
    else:
        print_line(f"Accuracy {report.accuracy}% on held-out clips.")
    if events := report.events:
        where = "your clips joined end to end" if events.spliced else "your recordings"
        print_line(
            f"In {where}, a stream found {events.found} of {events.actions} held-out actions and "
            f"gave {events.false} false events (F1 {events.f1:.2f})."
        )
    if report.people:
        print_line(f"Each of the {report.people} people was tested on a head taught by others.")
    elif events or report.accuracy is not None:
        print_line(
            "People are unknown, so expect less on a new person; "
            "folders named class/person/clip measure that."
        )
    if report.duplicates:
        print_line(f"{report.duplicates} clips are duplicates; each was held out with its twin.")
    for file, label, looks_like in report.suspects:
        print_line(
            f"Mislabelled? {file} is under {label} but looks like {looks_like or 'no class'}."
        )
    kept = f", whose {len(report.kept)} classes it keeps" if report.kept else ""
    print_line(f"Wrote {report.model}, on the encoder of {report.base}{kept}.")
