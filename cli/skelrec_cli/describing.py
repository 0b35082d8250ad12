"""The `info` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from skelrec.readers.options import ReadOptions
from skelrec_cli.options import JsonOption, with_read_options
from skelrec_cli.output import print_json, print_line, print_table


@with_read_options
def info(
    options: ReadOptions,
    path: Annotated[
        Path | None, Argument(metavar="[MODEL|INPUT]", help="A model, recording or prepared set.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Describe a model, or how a recording is understood; alone, the shipped models and devices.

    Example: skelrec info examples/wave.skeleton
    """
    from skelrec.descriptions import describe, describe_installation

    for index, facts in enumerate([describe(path, options)] if path else describe_installation()):
        if as_json:
            print_json(facts)
            continue
        if index:
            print_line()
        if isinstance(ids := facts.get("people"), list):  # "people 0" would read as nobody
            facts["people"] = f"{len(ids)} ({'id' if len(ids) == 1 else 'ids'} {_text(ids)})"
        print_table((), [(key.replace("_", " "), _text(value)) for key, value in facts.items()])


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "none"
    return str(value)
