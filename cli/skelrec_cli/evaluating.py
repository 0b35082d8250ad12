"""The `evaluate` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    SplitOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import Failures, Notes, print_json, print_line, print_table, progress_bar

if TYPE_CHECKING:
    from skelrec.evaluation.events import EventEvaluation
    from skelrec.evaluation.results import Evaluation

_CONFUSIONS_PRINTED = 10


@with_read_options
def evaluate(
    data: Annotated[
        Path,
        Argument(metavar="DATA", help="Class folders, marked recordings or a prepared set."),
    ],
    options: ReadOptions,
    model: ModelOption = None,
    split: SplitOption = None,
    report: Annotated[
        Path | None, Option(help="Also write an HTML page, with the worst mistakes playable.")
    ] = None,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled clips, or its events on marked recordings.

    Example: skelrec evaluate clips/ --model own.onnx --report report.html
    """
    from skelrec import evaluation

    failures = Failures()
    with progress_bar() as progress:
        result = evaluation.evaluate(
            data,
            model,
            split=split,
            report=report,
            threshold=threshold,
            device=device,
            on_error=failures,
            progress=progress,
            processes=None,
            **vars(options),
        )
    Notes()(*result.notes)
    if as_json:
        print_json(result.to_dict())
    else:
        print_table((), [*_summary(result), *([("report", report)] if report else [])])
        _print_details(result)
    failures.finish()


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}%"


def _number(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.2f}{unit}"


def _event_summary(events: "EventEvaluation") -> list[tuple[str, object]]:
    scores = events.overall
    false = scores.events - scores.found
    rows: list[tuple[str, object]] = [
        ("streamed", f"{len(events.recordings)} marked recordings, {events.minutes:.1f} minutes"),
        ("event F1", _number(scores.f1)),
        ("precision", f"{_number(scores.precision)} ({scores.found} of {scores.events} events)"),
        ("recall", f"{_number(scores.recall)} ({scores.found} of {scores.actions} actions)"),
        ("false events", f"{events.false_per_minute(scores):.2f} a minute ({false} in all)"),
    ]
    if scores.found:
        median, most = (_number(scores.delay_s(share), " s") for share in (0.5, 0.9))
        rows.append(("delay", f"{median} after an action's end (median); nine in ten by {most}"))
    return rows


def _summary(result: "Evaluation") -> list[tuple[str, object]]:
    side = f", the test side of the split {result.split}" if result.split else ""
    rows: list[tuple[str, object]] = [
        ("model", f"{result.model}, {len(result.model_classes)} classes"),
        ("data", f"{result.data}{side}: {len(result.outcomes)} clips"),
    ]
    if result.unreadable:
        rows.append(("unreadable", f"{result.unreadable} more files, not scored"))
    if result.events:
        rows += _event_summary(result.events)
    if not result.outcomes:
        return rows
    if not result.scored:
        classes = ", ".join(result.model_classes)
        return [*rows, ("top-1", f"none: no class of the data is one of the model's ({classes})")]
    trained = "not known: the model lists no training clips"
    if result.trained_on is not None:
        trained = f"{result.trained_on} of these clips"
    if result.trained_on:
        unseen = result.top1_unseen
        others = "" if unseen is None else f"; on the others it is {_percent(unseen)}"
        trained += f", which flatters top-1{others}"
    unknown = _percent(result.unknown)
    if result.unknown and result.top1_answered is not None:
        unknown += f"; top-1 on the others is {_percent(result.top1_answered)}"
    right = sum(outcome.right for outcome in result.scored)
    return [
        *rows,
        ("right label", f"{_percent(result.right_label)} (mean per class; unknown is wrong)"),
        ("top-1", f"{_percent(result.top1)} ({right} of {len(result.scored)})"),
        ("unknown", unknown),
        ("trained on", trained),
    ]


def _print_details(result: "Evaluation") -> None:
    events = [
        (
            *(label, one.actions, one.found, one.events - one.found),
            *map(_number, (one.precision, one.recall, one.f1)),
            _number(one.delay_s(), " s"),
        )
        for label, one in (result.events.classes.items() if result.events else ())
    ]
    classes = [
        (
            *(one.label, one.clips),
            *map(_percent, (one.right_label, one.top1, one.precision, one.unknown)),
        )
        for one in result.classes
    ]
    confusions = result.confusions[:_CONFUSIONS_PRINTED]
    lacking = [(one.label, one.clips, _percent(one.unknown), one.nearest) for one in result.lacking]
    cut = len(confusions) < len(result.confusions)
    tables = (
        (
            ("class", "actions", "found", "false", "precision", "recall", "F1", "delay"),
            events,
            "events:",
        ),
        (
            ("class", "clips", "right label", "top-1", "precision", "unknown"),
            classes,
            "the marked actions, cut out and classified as clips:" if result.events else None,
        ),
        (
            ("class", "taken for", "clips"),
            confusions,
            f"the {len(confusions)} commonest of {len(result.confusions)} confusions:"
            if cut
            else "confusions:",
        ),
        (
            ("class", "clips", "unknown", "nearest class"),
            lacking,
            "classes that the model lacks, left out of the figures above:",
        ),
    )
    for columns, rows, title in tables:
        if rows:
            print_line()
            print_table(columns, rows, title)
