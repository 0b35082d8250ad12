"""Arranging a flat list of detected people by frame."""

from collections.abc import Sequence

import numpy as np

from skelrec.base.arrays import Floats, Ids, Ints
from skelrec.base.limits import MAX_PADDING, check_size
from skelrec.errors import RecordingError

PersonId = int | str | None

_SMALL_GRID = 500_000  # frames x people that fit in memory however empty they are


def person_id(value: object) -> PersonId:
    """Return a file's id as a small integer or as text; None if it names nobody."""
    if not isinstance(value, str | int | float):
        return None
    text = str(value).strip()
    whole = text.removesuffix(".0")
    if text.casefold() in ("", "-1", "-1.0", "nan", "none", "null"):
        return None
    # A Kinect's ids are too long to survive as JSON numbers.
    return int(whole) if whole.isdecimal() and len(whole) < 16 else text


def places_within(groups: Ints) -> Ints:
    """Return how many earlier items share each item's group."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return places


def by_frame(
    people: Floats, frame_of: Ints, frames: int, ids: Sequence[PersonId] | None, source: str
) -> tuple[Floats, Ids | None]:
    """Return (detections, joints, columns) as (frames, people, joints, columns), and the ids.

    Ids are dropped if two people in one frame share one, as they do when a tool is not tracking.
    """
    place_of = places_within(frame_of)
    places = int(place_of.max(initial=0)) + 1
    check_size(source, frames, places, people.shape[1])
    if frames * places > max(MAX_PADDING * max(len(people), frames), _SMALL_GRID):
        raise RecordingError(
            f"{source}: one frame has {places:,} people, over {MAX_PADDING} times its average; "
            "save the crowded part in a file of its own"
        )
    if np.array_equal(frame_of * places + place_of, np.arange(frames * places)):
        arranged = people.reshape(frames, places, *people.shape[1:])
    else:
        arranged = np.full((frames, places, *people.shape[1:]), np.nan, np.float32)
        arranged[frame_of, place_of] = people
    named = [
        pair for pair in zip(frame_of.tolist(), ids or (), strict=False) if pair[1] is not None
    ]
    if not named or len(set(named)) < len(named):
        return arranged, None
    arranged_ids = np.full((frames, places), None, object)
    arranged_ids[frame_of, place_of] = np.array(ids, object)
    return arranged, arranged_ids
