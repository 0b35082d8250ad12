"""What a model file says about itself, in its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from skelrec.errors import LayoutError, ModelError
from skelrec.layouts import Layout

FORMAT_VERSION = 2
DEFAULT_THRESHOLD = 0.5
POSTURES = ("standing", "sitting", "lying")
_KEY = "skelrec"


@dataclass(frozen=True)
class ModelInfo:
    """A model's input and classes.

    Attributes:
        frames, people: the sizes of those axes of the input.
        class_names: empty for an encoder without a head.
        background: the classes that are never an event.
        threshold: a clip whose familiarity is below this is unknown.
        duration_range_s: the shortest and longest clips learned.
        class_durations_s: the same for each class, if its clips had a length of their own.
        ongoing: the classes that go on for any time, so that any stretch of one is that class.
        held: the classes that are a pose held still, which a stream must not skip.
        urgent: the classes that a stream reports without waiting for a better window.
        loose_from_s: a longer clip is searched for its action, and not only judged whole. None
            if none is.
        training: how it was made, in plain JSON values.
        trained_on: the fingerprints of the labelled clips that it learned from.
    """

    layout: Layout
    frames: int
    people: int = 1
    class_names: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    threshold: float = DEFAULT_THRESHOLD
    duration_range_s: tuple[float, float] = (0.5, 15.0)
    class_durations_s: tuple[tuple[float, float], ...] = ()
    ongoing: tuple[str, ...] = ()
    held: tuple[str, ...] = ()
    urgent: tuple[str, ...] = ()
    loose_from_s: float | None = 0.0
    training: Mapping[str, Any] = field(default_factory=dict)
    trained_on: tuple[str, ...] = field(default=(), repr=False)

    def to_metadata(self) -> dict[str, str]:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        values |= {"layout": self.layout.to_dict(), "training": dict(self.training)}
        return {_KEY: json.dumps({"format_version": FORMAT_VERSION, **values}, allow_nan=False)}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], source: str) -> "ModelInfo":
        if _KEY not in metadata:
            raise ModelError(f"{source}: an ONNX file, but not a skelrec model")
        try:
            values = json.loads(metadata[_KEY])
            if (version := values["format_version"]) > FORMAT_VERSION:
                raise ModelError(f"{source}: model format {version} needs a newer skelrec")
            shortest, longest = values["duration_range_s"]
            loose_from_s = None if version == 1 else values.get("loose_from_s", 0)
            return cls(
                layout=Layout.from_dict(values["layout"], source),
                frames=int(values["frames"]),
                people=int(values["people"]),
                class_names=tuple(map(str, values["class_names"])),
                background=tuple(values["background"]),
                threshold=float(values["threshold"]),
                duration_range_s=(float(shortest), float(longest)),
                class_durations_s=tuple(
                    (float(low), float(high)) for low, high in values["class_durations_s"]
                ),
                ongoing=tuple(values["held" if version == 1 else "ongoing"]),
                held=tuple(values["held"]),
                urgent=tuple(values.get("urgent", ())),
                loose_from_s=None if loose_from_s is None else float(loose_from_s),
                training=dict(values["training"]),
                trained_on=tuple(values["trained_on"]),
            )
        except (ValueError, KeyError, TypeError, RecursionError, LayoutError) as error:
            raise ModelError(f"{source}: damaged metadata ({error!r})") from error
