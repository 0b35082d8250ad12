"""What a model finds in a recording, in the form that the page of `show` reads."""

from dataclasses import dataclass
from typing import Any

from skelrec.counting import RepetitionSet
from skelrec.errors import LayoutError
from skelrec.model.model import Model
from skelrec.model.prediction import Prediction
from skelrec.motion.recording import Recording
from skelrec.pages.document import guess_of
from skelrec.pages.windows import WindowLog
from skelrec.recognizer import Recognizer
from skelrec.streaming import Event


@dataclass(frozen=True)
class Findings:
    """The answers of `classify`, `stream` and `count`. `whole` is None for a long recording."""

    model: Model
    threshold: float
    whole: Prediction | None
    events: tuple[Event, ...]
    windows: WindowLog
    sets: list[RepetitionSet]

    @classmethod
    def of(cls, recording: Recording, duration_s: float, recognizer: Recognizer) -> "Findings":
        """Raises SkelrecError if the model does not fit the recording."""
        model = recognizer.model_for(recording.layout.dims)
        whole = recognizer.classify(recording)
        is_clip = duration_s <= model.info.duration_range_s[1]
        windows = WindowLog()
        events = tuple(recognizer.find_events(recording, on_judged=windows.add))
        try:
            sets = recognizer.count(recording)
        except LayoutError:  # counting needs a torso, which a model for hands does not
            sets = []
        threshold = recognizer.threshold_of(model)
        return cls(model, threshold, whole if is_clip else None, events, windows, sets)

    def to_dict(self) -> dict[str, Any]:
        info = self.model.info
        sets = [span_of(one.to_dict()) for one in self.sets]
        return {
            "model": {
                "name": self.model.name,
                "classes": info.class_names,
                "background": info.background,
                "threshold": self.threshold,
            },
            "whole": self.whole and guess_of(self.whole),
            "events": [span_of(event.to_dict()) for event in self.events],
            "windows": self.windows.to_dict(),
            "sets": sets,
            "repetitions": [
                fields | {"start_s": start_s, "end_s": end_s, "number": number}
                for one, fields in zip(self.sets, sets, strict=True)
                for number, (start_s, end_s) in enumerate(one.times_s, 1)
            ],
        }


def span_of(fields: dict[str, Any]) -> dict[str, Any]:
    """Return an event, a set or a mark as the page takes it.

    The person becomes text, since JavaScript would round a long number. The file's path stays out.
    """
    person = None if fields["person"] is None else str(fields["person"])
    kept = fields.keys() & {"start_s", "end_s", "score", "repetitions"}
    return {key: fields[key] for key in sorted(kept)} | {
        "label": fields["label"] or "",
        "person": person,
    }
