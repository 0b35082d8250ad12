"""Finding a layout by its name, its file or its joints."""

import json
from collections.abc import Sequence
from pathlib import Path

from skelrec.base.files import PathLike
from skelrec.errors import LayoutError
from skelrec.layouts.builtin import LAYOUTS
from skelrec.layouts.layout import Layout


def get_layout(layout: Layout | PathLike) -> Layout:
    """Return a built-in layout by name, or the one in a JSON file."""
    if isinstance(layout, Layout):
        return layout
    name = str(layout)
    if name.casefold() in LAYOUTS:
        return LAYOUTS[name.casefold()]
    if not name.casefold().endswith(".json"):
        raise LayoutError(f"unknown layout {name!r}: give one of {', '.join(LAYOUTS)} or a .json")
    try:
        return Layout.from_dict(json.loads(Path(name).read_bytes()), name)
    except OSError as error:
        raise LayoutError(f"{name}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise LayoutError(f"{name}: not valid JSON ({error})") from error


def layout_from_names(names: Sequence[str], dims: int) -> Layout:
    """Return the built-in layout with these anatomical names, or else a new one."""
    for layout in LAYOUTS.values():
        if layout.dims == dims and layout.joint_names == tuple(names):
            return layout
    return Layout.of(f"{len(names)} named joints", names, dims)
