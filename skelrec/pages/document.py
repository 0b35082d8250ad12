"""Joining a page's HTML, CSS, JavaScript and data into one file."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from skelrec.base.files import PathLike, atomic_write, require_suffix

_SHARED_SCRIPTS = ("dom", "motion", "stage", "player")


def page_path(path: PathLike) -> Path:
    require_suffix(path, ".html", ".htm")
    return Path(path)


def write_page(path: Path, name: str, scripts: Sequence[str], data: dict[str, Any]) -> None:
    """Write the page whose assets have this name; `scripts` are those that its own script needs.

    Users' text travels only in `data`, and the scripts put it on the page as text.
    """
    page = Template(_asset("page.html")).substitute(
        style=_asset("page.css") + _asset(f"{name}.css"),
        body=_asset(f"{name}.html"),
        player=_asset("player.html"),
        data=json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(_asset(f"{script}.js") for script in (*_SHARED_SCRIPTS, *scripts, name)),
    )
    with atomic_write(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
