"""From a source to what a model takes: one resampled clip for each answer that is wanted."""

from collections.abc import Callable, Iterable

from skelrec.errors import SkelrecError
from skelrec.model.info import ModelInfo
from skelrec.model.sample import Sample, sample_of
from skelrec.motion.cleaning import CHOICE_NOTE, clean_with_notes, clip_of, with_partner
from skelrec.readers import Source, read
from skelrec.readers.options import ReadOptions


def samples_of(
    source: Source, info_for: Callable[[int], ModelInfo], options: ReadOptions, per_person: bool
) -> list[Sample]:
    """Return the sample of whoever acts, or one for each person; `info_for` takes the dims."""
    recording = read(source, options)
    info = info_for(recording.layout.dims)
    tracks, notes = clean_with_notes(recording, info.layout)
    if not per_person:
        groups, notes = [tracks], notes + (CHOICE_NOTE,) * (len(tracks) > info.people)
    else:
        groups = [with_partner(track, tracks) if info.people > 1 else [track] for track in tracks]
    return [
        sample_of(
            clip_of(group, info.people),
            info,
            recording.source,
            group[0].id,
            notes,
            recording.other_axes,
        )
        for group in groups
    ]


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
