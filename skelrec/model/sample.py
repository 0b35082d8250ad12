"""A model's inputs: whole clips, and windows of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.layouts.axes import OtherAxes
from skelrec.model.info import ModelInfo
from skelrec.motion.clips import Clip, sample_at
from skelrec.motion.geometry import body_size, squared_length
from skelrec.motion.tracking import PersonId

_STILL_END_S, _MARGIN_S = 1.0, 0.3
# In body sizes: an action takes a joint at least this far, and it has begun by the second distance.
_LEAST_REACH, _BEGUN = 0.4, 0.3
_LONGEST_SEARCH_S = 60.0


@dataclass(frozen=True, eq=False)
class Sample:
    """A model's input, (frames, people, joints, dims), and where it came from.

    Attributes:
        clip: the frames themselves, if the action may fill only a part of them.
        other_axes: the axes that the source may have instead of those assumed.
    """

    joints: Floats
    duration_s: float
    file: str
    person: PersonId = 0
    notes: tuple[str, ...] = ()
    clip: Clip | None = None
    other_axes: tuple[OtherAxes, ...] = ()


def sample_of(
    clip: Clip,
    info: ModelInfo,
    file: str,
    person: PersonId = 0,
    notes: tuple[str, ...] = (),
    other_axes: tuple[OtherAxes, ...] = (),
) -> Sample:
    """Return the sample of a clip on the model's layout."""
    joints, duration_s = clip.resampled(info.frames), clip.duration_s
    searched = info.loose_from_s is not None and info.loose_from_s < duration_s < _LONGEST_SEARCH_S
    loose = searched and (duration_s > info.duration_range_s[1] or active_span(joints, duration_s))
    return Sample(joints, duration_s, file, person, notes, clip if loose else None, other_axes)


def active_span(joints: Floats, duration_s: float) -> tuple[float, float] | None:
    """Return when the action in evenly spaced frames starts and ends, if an end is still."""
    if duration_s < 1.5 * _STILL_END_S:
        return None
    poses, step_s = joints.reshape(len(joints), -1, joints.shape[-1]), duration_s / len(joints)
    # Row 0 is the distance from the first pose, and row 1 that from the last, backwards in time.
    away = np.fmax.reduce(squared_length(np.stack([poses - poses[0], poses[::-1] - poses[-1]])), 2)
    away = np.fmin(away[:, 1:], away[:, :-1])  # One stray frame is a glitch.
    size, reach = body_size(joints[len(joints) // 2, 0]), np.sqrt(np.fmax.reduce(away, axis=None))
    if not reach > _LEAST_REACH * size:
        return None
    still_s = (~(away <= min(_BEGUN * size, 0.3 * reach) ** 2)).argmax(axis=1) * step_s
    first_s, last_s = np.where(still_s > _STILL_END_S, still_s - _MARGIN_S, 0).tolist()
    return (first_s, duration_s - last_s) if 0 < first_s + last_s < duration_s else None


def stacked(samples: Sequence[Sample]) -> tuple[Floats, Floats]:
    """Return the samples' joints and durations as one batch."""
    joints = np.array([sample.joints for sample in samples])
    return joints, np.array([sample.duration_s for sample in samples], np.float32)


def windows_of(clip: Clip, start_s: Times, length_s: Times, frames: int) -> Floats:
    """Return (windows, frames, people, joints, dims). Beyond the clip, its end poses are held."""
    shares = (np.arange(frames) + 0.5) / frames
    return sample_at(clip.joints, clip.time_s, start_s[:, None] + length_s[:, None] * shares)
