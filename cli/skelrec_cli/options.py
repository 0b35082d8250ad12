"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skelrec.readers.options import ReadOptions

ModelOption = Annotated[
    Path | None,
    Option("--model", "-m", help="A model file. Default: the shipped one that fits the input."),
]
DeviceOption = Annotated[str, Option("--device", help="auto, cpu or cuda.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON Lines.")]
OutputOption = Annotated[Path, Option("--output", "-o", help="Where to write.")]
SplitOption = Annotated[str | None, Option("--split", help="The split of a prepared set.")]
ThresholdOption = Annotated[
    float | None,
    Option("--threshold", help="The familiarity, 0 to 1, below which a clip is unknown."),
]

_READ_OPTIONS = {
    "layout": (str | None, "The joint order: a name that `skelrec info` lists, or a JSON file."),
    "fps": (float | None, "Frames a second, where the input has no times. Default: 30."),
    "up": (str | None, "The axis that points up: x, y, z, -x, -y or -z."),
    "mirrored": (bool, "The source saw a mirror image, as a selfie camera does."),
    "aspect": (float | None, "The picture's width over height, for joints given as fractions."),
    "left_handed": (bool, "The 3D axes are left-handed, as Unity's are."),
    "right_handed": (bool, "The 3D axes are right-handed, whatever the layout suggests."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the reading options as flags, and pass them as the command's `options` parameter."""
    signature = inspect.signature(command, eval_str=True)
    own = [item for item in signature.parameters.values() if item.name != "options"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(ReadOptions, name),
            annotation=Annotated[
                kind, Option(f"--{name.replace('_', '-')}", help=text, rich_help_panel="Reading")
            ],
        )
        for name, (kind, text) in _READ_OPTIONS.items()
    ]

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        options = ReadOptions(**{name: values.pop(name) for name in _READ_OPTIONS})
        command(options=options, **values)

    wrapper.__dict__["__signature__"] = signature.replace(parameters=own + added)
    wrapper.__annotations__ = {item.name: item.annotation for item in own + added}
    return wrapper
