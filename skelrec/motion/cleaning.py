"""From a recording's detections to clean tracks, and from those to the clip that is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats, Ints, Times
from skelrec.errors import LayoutError, RecordingError
from skelrec.layouts import Layout, map_joints
from skelrec.motion.clips import Clip
from skelrec.motion.gaps import fill_gaps
from skelrec.motion.geometry import are_present, body_size, mean_seen, squared_length
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import PersonId, Tracker, plain_id

MIN_CONFIDENCE = 0.2
CHOICE_NOTE = "several people are in view; the most active was judged (--per-person judges each)"
_PARTNER_REACH = 4.0  # in body sizes
# An extra track is a ghost if it is brief, a fragment, or stiller than any living person.
_GHOST_TIME_SHARE, _GHOST_TIME_S = 0.25, 1.0
_GHOST_JOINT_SHARE = 0.4
_GHOST_MOTION = 0.003  # in body sizes
_CHANCE_CARRY = 0.15  # the correlation between frames that jitter may show in a short track


@dataclass(frozen=True, eq=False)
class Track:
    """One person: `joints` (frames, joints, dims) at the `time_s` when they were seen."""

    id: PersonId
    joints: Floats
    time_s: Times


def trusted_joints(
    joints: Floats, confidence: Floats | None, source: Layout, target: Layout
) -> Floats:
    """Return (..., joints, dims) on the target layout, without the joints of low confidence."""
    if confidence is not None and (doubtful := confidence < MIN_CONFIDENCE).any():
        joints = joints.copy()
        joints[doubtful] = np.nan
    return map_joints(joints, source, target)


def clean(recording: Recording, layout: Layout | None = None, ghosts: bool = False) -> list[Track]:
    """Return the people of a recording on `layout`, the most active first.

    Args:
        ghosts: also return, after the others, the tracks that seem to be false detections.
    """
    return clean_with_notes(recording, layout, ghosts)[0]


def clean_with_notes(
    recording: Recording, layout: Layout | None = None, ghosts: bool = False
) -> tuple[list[Track], tuple[str, ...]]:
    """Return what `clean` does, and the recording's notes followed by the tracker's."""
    try:
        joints = trusted_joints(
            recording.joints, recording.confidence, recording.layout, layout or recording.layout
        )
    except LayoutError as error:
        raise LayoutError(f"{recording.source}: {error}") from error
    tracks, tracker = [], Tracker()
    for person, (frames, places) in _sightings(joints, recording, tracker).items():
        time_s = recording.time_s[frames]
        tracks.append(Track(person, fill_gaps(joints[frames, places], time_s), time_s))
    if not tracks:
        raise RecordingError(f"{recording.source}: nobody is seen with enough confidence")
    people = _without_ghosts(tracks) if len(tracks) > 1 else tracks
    if ghosts:
        people = list(dict.fromkeys(people + tracks))
    return people, recording.notes + tracker.notes


def nearest_partner(pose: Floats, others: Floats) -> int | None:
    """Return which of (people, joints, dims) a two-person model sees beside a pose, if any.

    That is the nearest, provided that they are close enough to act together.
    """
    apart = squared_length(mean_seen(others) - mean_seen(pose))
    within = np.flatnonzero(apart < (_PARTNER_REACH * body_size(pose)) ** 2)
    return int(within[apart[within].argmin()]) if len(within) else None


def with_partner(track: Track, tracks: Sequence[Track]) -> list[Track]:
    """Return a track and, cut to its time, the one of `tracks` who is its partner, if any."""
    others = []
    for other in tracks:
        shared = (other.time_s >= track.time_s[0]) & (other.time_s <= track.time_s[-1])
        if other is not track and shared.any():
            others.append(Track(other.id, other.joints[shared], other.time_s[shared]))
    poses = np.array([mean_seen(one.joints.swapaxes(0, 1)) for one in (track, *others)])
    partner = nearest_partner(poses[0], poses[1:])
    return [track] if partner is None else [track, others[partner]]


def clip_of(tracks: Sequence[Track], people: int = 1) -> Clip:
    """Return the first `people` tracks on one time axis; an absent person is all NaN."""
    chosen = tracks[:people]
    if people == 1:
        return Clip(chosen[0].joints[:, None], chosen[0].time_s)
    time_s = np.unique(np.concatenate([track.time_s for track in chosen]))
    joints = np.full((len(time_s), people, *chosen[0].joints.shape[1:]), np.nan, np.float32)
    for place, track in enumerate(chosen):
        joints[np.searchsorted(time_s, track.time_s), place] = track.joints
    if len(chosen) > 1:
        joints = fill_gaps(joints, time_s)
    return Clip(joints, time_s)


def _sightings(
    joints: Floats, recording: Recording, tracker: Tracker
) -> dict[PersonId, tuple[Ints, Ints]]:
    """Return each person's frames and places, rejoining an id that returns after an absence."""
    ids = recording.ids
    if joints.shape[1] == 1 and (ids is None or (ids == ids[0]).all()):
        frames = np.flatnonzero(are_present(joints[:, 0]))
        name = 0 if ids is None or ids[0, 0] is None else plain_id(ids[0, 0])
        return {name: (frames, np.zeros_like(frames))} if len(frames) else {}
    pieces: dict[PersonId, list[tuple[Ints, Ints]]] = {}
    for person, found in tracker.follow(joints, recording.time_s, ids).items():
        pieces.setdefault(person.id, []).append(found)
    return {name: tuple(np.concatenate(found, axis=1)) for name, found in pieces.items()}


def _motion(joints: Floats) -> float:
    """Return how far the joints stray from their mean places, without jitter.

    Motion carries over from one frame to the next, and jitter does not.
    """
    flat = joints.reshape(len(joints), -1)
    strayed = np.nan_to_num(flat - mean_seen(flat), copy=False)
    lasting = abs(np.vdot(strayed[1:], strayed[:-1])) - _CHANCE_CARRY * np.vdot(strayed, strayed)
    return float(np.sqrt(max(float(lasting), 0) / np.isfinite(joints[..., 0]).sum()))


def _without_ghosts(tracks: list[Track]) -> list[Track]:
    seen = [float(np.isfinite(track.joints[..., 0]).mean()) for track in tracks]
    longest, fullest = max(len(track.time_s) for track in tracks), max(seen)
    ranked = []
    for track, share in zip(tracks, seen, strict=True):
        motion = _motion(track.joints)
        presence = len(track.time_s) / longest
        brief = presence < _GHOST_TIME_SHARE and np.ptp(track.time_s) < _GHOST_TIME_S
        still = motion <= _GHOST_MOTION * np.median(body_size(track.joints[::8]))
        faint = brief or share < _GHOST_JOINT_SHARE * fullest
        ranked.append(((bool(faint), bool(still), -motion * presence * share), track))
    ranked.sort(key=lambda entry: entry[0])
    return [ranked[0][1], *(track for (faint, still, _), track in ranked[1:] if not faint | still)]
