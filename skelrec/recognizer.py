"""The runtime's front door: files and arrays in, predictions out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, groupby
from typing import TYPE_CHECKING, Unpack

from skelrec.base.arrays import Floats
from skelrec.base.files import PathLike
from skelrec.base.parallel import map_in_processes
from skelrec.errors import OnError, SkelrecError, UsageError, raise_error
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.other_axes import with_axes_hint
from skelrec.model.prediction import Prediction, predict
from skelrec.model.sample import Sample, stacked
from skelrec.motion.tracking import PersonId
from skelrec.readers import Source, find_recordings, read
from skelrec.readers.options import ReadKeywords, ReadOptions
from skelrec.samples import samples_of, samples_or_errors
from skelrec_models import model_path

if TYPE_CHECKING:
    from skelrec.counting import RepetitionCounter, RepetitionSet
    from skelrec.streaming import Event, Judged, Stream

DEFAULT_TOP = 5
_BATCH = 64


class Recognizer:
    """Labels recordings with one model. It can be shared between threads, and pickled.

    Args:
        model: a model file. By default the shipped 3D or 2D model, whichever fits each input.
        device: "auto", "cpu" or "cuda".
        threads: how many threads onnxruntime may use.
        threshold: the familiarity, from 0 to 1, below which a clip is unknown.

    Every method that reads takes the fields of `ReadOptions` as keywords: `layout`, `fps`, ...
    """

    def __init__(
        self,
        model: PathLike | None = None,
        device: str = "auto",
        threads: int | None = None,
        threshold: float | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"threshold must be between 0 and 1, not {threshold}")
        self._device, self._threads, self._threshold = device, threads, threshold
        self._models: dict[int, Model] = {}
        self._own_layout = None
        if model is not None:
            self._models = dict.fromkeys((2, 3), Model.load(model, device, threads))
            self._own_layout = self._models[3].info.layout
        elif device not in ("auto", "cpu") or threads is not None:
            self.model_for(3)  # a device that does not work fails here, and not at every input

    def model_for(self, dims: int) -> Model:
        """Return the model that judges 2D or 3D joints."""
        if dims not in self._models:
            self._models[dims] = Model.load(model_path(dims), self._device, self._threads)
        return self._models[dims]

    def threshold_of(self, model: Model) -> float:
        return model.info.threshold if self._threshold is None else self._threshold

    def read_options(self, **reading: Unpack[ReadKeywords]) -> ReadOptions:
        """Return the options for reading, by which a model file's own layout is known too."""
        return replace(ReadOptions(**reading), model_layout=self._own_layout)

    def classify(
        self, source: Source, top: int = DEFAULT_TOP, **reading: Unpack[ReadKeywords]
    ) -> Prediction:
        """Return the action of whoever acts in a file, an array or a Recording."""
        return self.predict(
            samples_of(source, self._info, self.read_options(**reading), False), top
        )[0]

    def classify_people(
        self, source: Source, top: int = DEFAULT_TOP, **reading: Unpack[ReadKeywords]
    ) -> list[Prediction]:
        """Return each person's action, the most active person first."""
        return self.predict(samples_of(source, self._info, self.read_options(**reading), True), top)

    def classify_many(
        self,
        sources: Iterable[Source] | PathLike,
        top: int = DEFAULT_TOP,
        *,
        per_person: bool = False,
        on_error: OnError = raise_error,
        processes: int | None = 1,
        **reading: Unpack[ReadKeywords],
    ) -> Iterator[Prediction]:
        """Yield predictions in order, lazily and in batches. A folder means its recordings.

        Args:
            on_error: takes each failed input's error, so that the others go on.
            processes: how many read the files; None is one a core. With more than one, a script
                needs its `if __name__ == "__main__"` guard.
        """
        for batch in self._batches(sources, per_person, on_error, processes, reading):
            yield from self.predict(batch, top)

    def embed(self, source: Source, **reading: Unpack[ReadKeywords]) -> Floats:
        """Return the encoder's (embedding,) vector for whoever acts."""
        return self._embed(samples_of(source, self._info, self.read_options(**reading), False))[0]

    def embed_many(
        self,
        sources: Iterable[Source] | PathLike,
        *,
        per_person: bool = False,
        on_error: OnError = raise_error,
        processes: int | None = 1,
        **reading: Unpack[ReadKeywords],
    ) -> Iterator[tuple[Sample, Floats]]:
        """Yield each sample, which names its `file` and `person`, with its embedding."""
        for batch in self._batches(sources, per_person, on_error, processes, reading):
            yield from zip(batch, self._embed(batch), strict=True)

    def stream(self, **reading: Unpack[ReadKeywords]) -> "Stream":
        """Return a stream that takes frames and gives timed events."""
        from skelrec.streaming import Stream

        return Stream(self.model_for, self._threshold, self.read_options(**reading))

    def find_events(
        self,
        source: Source,
        *,
        on_note: Callable[[str], None] | None = None,
        on_judged: Callable[["Judged"], None] | None = None,
        on_postures: Callable[[float, dict[PersonId, str]], None] | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> Iterator["Event"]:
        """Yield the events of a whole recording, as a stream of its frames would give them.

        Args:
            on_note: takes each thing that was assumed in reading it and in following its people.
            on_judged: takes the windows as they are scored.
            on_postures: takes the time and everybody's posture, five times a second.
        """
        from skelrec.streaming import find_events

        recording = read(source, self.read_options(**reading))
        model = self.model_for(recording.layout.dims)
        return find_events(model, self._threshold, recording, on_judged, on_note, on_postures)

    def count(
        self,
        source: Source,
        *,
        on_note: Callable[[str], None] | None = None,
        **reading: Unpack[ReadKeywords],
    ) -> list["RepetitionSet"]:
        """Return each person's sets of any repeated movement, in order of their start.

        Args:
            on_note: takes each thing that was assumed, also if there is no set to carry it.
        """
        from skelrec.counting import count_sets

        recording = read(source, self.read_options(**reading))
        model = self.model_for(recording.layout.dims)
        return count_sets(model, self._threshold, recording, on_note)

    def counter(self, **reading: Unpack[ReadKeywords]) -> "RepetitionCounter":
        """Return a counter that takes frames as a stream does, and counts their repetitions."""
        from skelrec.counting import RepetitionCounter

        return RepetitionCounter(self.model_for, self._threshold, self.read_options(**reading))

    def predict(self, samples: Sequence[Sample], top: int = DEFAULT_TOP) -> list[Prediction]:
        """Judge samples that are already cleaned and resampled, all 2D or all 3D."""
        if top < 1:
            raise UsageError(f"top must be 1 or more, not {top}")
        model = self.model_for(samples[0].joints.shape[-1])
        threshold = self.threshold_of(model)
        return [
            with_axes_hint(prediction, sample, sample.other_axes, model, threshold)
            for sample, prediction in zip(
                samples, predict(model, samples, threshold, top), strict=True
            )
        ]

    def _embed(self, samples: Sequence[Sample]) -> Floats:
        return self.model_for(samples[0].joints.shape[-1]).embed(*stacked(samples))

    def _info(self, dims: int) -> ModelInfo:
        return self.model_for(dims).info

    def _batches(
        self,
        sources: Iterable[Source] | PathLike,
        per_person: bool,
        on_error: OnError,
        processes: int | None,
        reading: ReadKeywords,
    ) -> Iterator[list[Sample]]:
        info_for: Callable[[int], ModelInfo] = self._info
        if processes != 1:  # a worker gets a small description, and no model
            infos = {dims: replace(self._info(dims), trained_on=()) for dims in (2, 3)}
            info_for = infos.__getitem__
        options = self.read_options(**reading)
        prepare = partial(
            samples_or_errors, info_for=info_for, options=options, per_person=per_person
        )
        for found in map_in_processes(prepare, batched(_expanded(sources), _BATCH), processes, 1):
            for dims, run in groupby(found, _dims):
                if dims:
                    yield [item for item in run if isinstance(item, Sample)]
                else:
                    for item in run:
                        if isinstance(item, SkelrecError):
                            on_error(item)


def _dims(item: Sample | SkelrecError) -> int:
    return item.joints.shape[-1] if isinstance(item, Sample) else 0


def _expanded(sources: Iterable[Source] | PathLike) -> Iterator[Source]:
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if isinstance(source, str | os.PathLike):
            yield from find_recordings([source])
        else:
            yield source
