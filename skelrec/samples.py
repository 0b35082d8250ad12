"""From a source to what a model takes: one resampled clip for each answer that is wanted."""

from collections.abc import Callable, Iterable

from skelrec.errors import SkelrecError
from skelrec.model.info import ModelInfo
from skelrec.model.sample import Sample
from skelrec.motion.cleaning import clean, clip_of
from skelrec.readers import Source, read
from skelrec.readers.options import ReadOptions


def samples_of(
    source: Source, info_for: Callable[[int], ModelInfo], options: ReadOptions, per_person: bool
) -> list[Sample]:
    """Return the sample of whoever acts, or one for each person; `info_for` takes the dims."""
    recording = read(source, options)
    info = info_for(recording.layout.dims)
    tracks = clean(recording, info.layout)
    samples = []
    for group in [[track] for track in tracks] if per_person else [tracks]:
        clip = clip_of(group, info.people)
        joints = clip.resampled(info.frames)
        samples.append(
            Sample(joints, clip.duration_s, recording.source, group[0].id, recording.notes)
        )
    return samples


def samples_or_errors(
    sources: Iterable[Source],
    info_for: Callable[[int], ModelInfo],
    options: ReadOptions,
    per_person: bool,
) -> list[Sample | SkelrecError]:
    """Return the samples of several sources, with an error in the place of each that fails."""
    found: list[Sample | SkelrecError] = []
    for source in sources:
        try:
            found += samples_of(source, info_for, options, per_person)
        except SkelrecError as error:
            found.append(error)
    return found
