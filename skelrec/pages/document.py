"""Joining a page's HTML, CSS, JavaScript and data into one file."""

import base64
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.files import PathLike, atomic_write, require_suffix
from skelrec.model.prediction import Prediction

_COMMON_SCRIPTS = ("dom", "input", "motion", "stage", "player")


def page_path(path: PathLike) -> Path:
    require_suffix(path, ".html", ".htm")
    return Path(path)


def write_page(path: Path, name: str, scripts: Sequence[str], data: dict[str, Any]) -> None:
    """Write the page whose assets are in the folder `name`; `scripts` run before its own script.

    Users' text travels only in `data`, and the scripts put it on the page as text.
    """
    sources = [_asset("common", f"{script}.js") for script in _COMMON_SCRIPTS]
    sources += [_asset(name, f"{script}.js") for script in (*scripts, name)]
    page = Template(_asset("common", "page.html")).substitute(
        style=_asset("common", "page.css") + _asset(name, f"{name}.css"),
        body=_asset(name, f"{name}.html"),
        player=_asset("common", "player.html"),
        data=json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(sources),
    )
    with atomic_write(path) as partial:
        partial.write_text(page, encoding="utf-8")


def packed(values: ArrayLike, dtype: str) -> str:
    """Return numbers as the text that `unpack` in motion.js turns into a typed array."""
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def guess_of(prediction: Prediction) -> dict[str, Any]:
    """Return what a page shows of a prediction."""
    return {
        "top": [(label, round(score, 2)) for label, score in prediction.top],
        "reason": prediction.reason,
    }


def _asset(folder: str, name: str) -> str:
    return (files(__package__) / "assets" / folder / name).read_text(encoding="utf-8")
