"""The `export` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from skelrec_cli.options import DeviceOption, JsonOption, OutputOption
from skelrec_cli.output import (
    Failures,
    needs_training_extra,
    print_json,
    print_line,
    print_note,
    print_table,
    progress_bar,
)
from skelrec_cli.training import RunArgument

if TYPE_CHECKING:
    from skelrec_export import Exported
    from skelrec_export.int8.cost import Int8Cost


def export(
    run: RunArgument,
    output: OutputOption,
    probe: Annotated[
        str | None, Option(help="The probe to take; required if the run has several.")
    ] = None,
    int8: Annotated[
        bool, Option("--int8", help="Quantise to 8 bits, if that costs a point at most.")
    ] = False,
    data: Annotated[
        Path | None, Option(help="Where the probe's or the run's data lies now, if it has moved.")
    ] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Write a run's encoder and classifier as one ONNX model, checked against torch.

    With no probe yet, a linear head is fitted on the run's labelled clips.

    Example: skelrec export runs/utd -o utd.onnx --int8
    """
    needs_training_extra("torch", "onnxscript")
    import skelrec_export

    failures = Failures()
    with progress_bar() as progress:
        result = skelrec_export.export(
            run,
            output,
            probe=probe,
            int8=int8,
            data=data,
            device=device,
            on_error=failures,
            progress=progress,
        )
    if as_json:
        print_json(
            {
                "model": str(result.path),
                "bytes": result.bytes,
                "classes": len(result.info.class_names),
                "training": dict(result.info.training),
                "parity_error": result.parity_error,
                "int8_cost": result.int8_cost and asdict(result.int8_cost),
                "notes": result.notes,
            }
        )
    else:
        _print_summary(result)
        if result.int8_cost:
            _print_cost(result.int8_cost)
    for note in result.notes:
        print_note(note)
    failures.finish()


def _print_summary(result: "Exported") -> None:
    info = result.info
    classes = "none, as the data has no classes; `fit --model` gives it some"
    if info.class_names:
        classes = f"{len(info.class_names)}, with a linear head {info.training['head']}"
    rows = [
        ("model", f"{result.path} ({result.bytes / 1e6:.2f} MB)"),
        ("probe", info.training.get("probe", "none")),
        ("epoch", info.training["pretraining_epochs"]),
        ("classes", classes),
        ("parity", f"the float32 graph is within {result.parity_error:.0e} of torch"),
    ]
    print_table([], rows)


def _print_cost(cost: "Int8Cost") -> None:
    rows = [
        (
            name,
            *("-" if x is None else f"{x:.1f}" for x in (figures.top1, figures.right_label)),
            f"{figures.bytes / 1e6:.2f}",
            f"{figures.ms_per_clip:.2f}",
        )
        for name, figures in (("float32", cost.float32), ("int8", cost.int8))
    ]
    side = "test" if cost.held_out else "training"
    title = f"on {cost.clips} {side} clips, INT8 moves an embedding by {cost.embedding_error:.1%}"
    if cost.changed is not None:
        title += f" and changes the best class of {cost.changed}"
    print_line()
    print_table(["", "top-1 %", "right label %", "MB", "ms a clip, one thread"], rows, title)
