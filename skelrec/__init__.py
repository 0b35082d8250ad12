"""Recognise human actions from skeleton recordings and live streams."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from skelrec.errors import SkelrecError

if TYPE_CHECKING:
    from skelrec.counting import RepetitionCounter, RepetitionSet
    from skelrec.fitting.fitting import fit
    from skelrec.model.prediction import Prediction
    from skelrec.motion.recording import Recording
    from skelrec.readers import read
    from skelrec.recognizer import Recognizer
    from skelrec.streaming import Event, Stream, push_all

__all__ = [
    "Event",
    "Prediction",
    "Recognizer",
    "Recording",
    "RepetitionCounter",
    "RepetitionSet",
    "SkelrecError",
    "Stream",
    "fit",
    "push_all",
    "read",
]

# Imported on first use, so that `--help` and the processes that only read files start quickly.
_HOMES = {
    "Event": "streaming",
    "Prediction": "model.prediction",
    "Recognizer": "recognizer",
    "Recording": "motion.recording",
    "RepetitionCounter": "counting",
    "RepetitionSet": "counting",
    "Stream": "streaming",
    "fit": "fitting.fitting",
    "push_all": "streaming",
    "read": "readers",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'skelrec' has no attribute {name!r}")
    return getattr(import_module(f"skelrec.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
