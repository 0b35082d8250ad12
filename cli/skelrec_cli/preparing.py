"""The `prepare` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import JsonOption, OutputOption, with_read_options
from skelrec_cli.output import Failures, print_json, print_note, print_table, progress_bar


@with_read_options
def prepare(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="A folder, an archive, a marked recording or a pyskl pickle; "
            "several for a set that comes in parts.",
        ),
    ],
    output: OutputOption,
    options: ReadOptions,
    exclude: Annotated[
        Path | None, Option("--exclude", help="A file that names a clip to leave out on each line.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Import NTU-60/120, PKU-MMD, NW-UCLA, UTD-MHAD, KARD, a pyskl pickle or a folder as one file.

    Example: skelrec prepare nturgbd_skeletons_s001_to_s017.zip -o ntu60.npz --exclude missing.txt
    """
    from skelrec_pretrain import importers

    failures = Failures()
    with progress_bar() as progress:
        prepared = importers.prepare(sources, output, options, exclude, failures, progress, None)
    clips = prepared.clips
    summary = {
        "file": str(output),
        "source": prepared.title,
        "clips": len(clips),
        "classes": len(clips.class_names),
        "marks": sum(len(marks or ()) for marks in clips.marks),
        "layout": clips.layout.name,
        "people": clips.people,
        "excluded": prepared.excluded,
        "unreadable": failures.count,
    }
    sides = {
        name: {"train": int(training.sum()), "test": int((~training).sum())}
        for name, training in clips.splits.items()
    }
    for note in prepared.notes:
        print_note(f"note: {note}")
    if as_json:
        print_json({**summary, "splits": sides})
    else:
        splits = [
            (f"split {name}", f"{side['train']} train, {side['test']} test")
            for name, side in sides.items()
        ]
        print_table((), [*summary.items(), *splits])
    failures.finish()
