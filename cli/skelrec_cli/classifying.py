"""The `classify` and `embed` commands."""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import (
    DeviceOption,
    JsonOption,
    ModelOption,
    OutputOption,
    ThresholdOption,
    with_read_options,
)
from skelrec_cli.output import Failures, Notes, print_json, print_line, print_table

if TYPE_CHECKING:
    from skelrec import Prediction, Recognizer

InputsArgument = Annotated[list[Path], Argument(metavar="INPUT...", help="Files or folders.")]
PerPersonOption = Annotated[bool, Option("--per-person", help="Answer for each person.")]

_TABLE_ROWS = 1000  # a longer table is printed in parts, in flat memory


@with_read_options
def classify(
    inputs: InputsArgument,
    options: ReadOptions,
    model: ModelOption = None,
    top: Annotated[int, Option(min=1, help="How many of the best classes to give.")] = 3,
    per_person: PerPersonOption = False,
    threshold: ThresholdOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Label recordings, or call them unknown.

    Example: skelrec classify examples/wave.skeleton
    """
    from skelrec import Recognizer

    recognizer, failures = Recognizer(model, device, threshold=threshold), Failures()
    files, processes = _files_and_processes(inputs)
    predictions = recognizer.classify_many(
        files, top, per_person=per_person, on_error=failures, processes=processes, **vars(options)
    )
    predictions = _noted(predictions, Notes(name_files=len(files) > 1))
    if as_json:
        for prediction in predictions:
            print_json(prediction.to_dict())
    else:
        _print_predictions(predictions, recognizer, per_person)
    failures.finish()


@with_read_options
def embed(
    inputs: InputsArgument,
    output: OutputOption,
    options: ReadOptions,
    model: ModelOption = None,
    per_person: PerPersonOption = False,
    device: DeviceOption = "auto",
) -> None:
    """Write the recordings' embeddings to an .npz file, as `embeddings`, `files` and `people`.

    Example: skelrec embed clips/ -o embeddings.npz
    """
    from skelrec import Recognizer
    from skelrec.embeddings import save_embeddings

    failures = Failures()
    files, processes = _files_and_processes(inputs)
    embedded = Recognizer(model, device).embed_many(
        files, per_person=per_person, on_error=failures, processes=processes, **vars(options)
    )
    count, size = save_embeddings(embedded, output)
    print_line(f"{output}: {count} embeddings of {size} values")
    failures.finish()


def _noted(predictions: Iterable["Prediction"], notes: Notes) -> Iterator["Prediction"]:
    for prediction in predictions:
        notes(*prediction.notes, file=prediction.file)
        yield prediction


def _files_and_processes(inputs: list[Path]) -> tuple[list[Path], int | None]:
    from skelrec.base.parallel import FILES_WORTH_WORKERS
    from skelrec.readers import find_recordings

    files = list(find_recordings(inputs))
    return files, None if len(files) >= FILES_WORTH_WORKERS else 1


def _print_predictions(
    predictions: Iterable["Prediction"], recognizer: "Recognizer", per_person: bool
) -> None:

    columns = ["file", *["person"] * per_person, "label", "score", "top"]
    for part in batched(predictions, _TABLE_ROWS):
        rows = [
            [
                item.file,
                *[item.person] * per_person,
                item.label or f"unknown: {item.reason}",
                f"{item.score:.2f}" if item.label else "-",
                ", ".join(f"{label} {score:.2f}" for label, score in item.top),
            ]
            for item in part
        ]
        models = [recognizer.model_for(dims) for dims in sorted({item.dims for item in part})]
        title = "; ".join(f"{one.name}, {len(one.info.class_names)} classes" for one in models)
        print_table(columns, rows, f"model: {title}")
