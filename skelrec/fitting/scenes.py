"""Continuous scenes with known actions, and the windows of them that teach a head."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skelrec.base.arrays import Floats, Ints, Mask, Times
from skelrec.model.windows import SETTINGS
from skelrec.motion.clips import DEFAULT_FPS, Clip
from skelrec.motion.clipset import ClipSet
from skelrec.motion.geometry import body_size, mean_seen

_PAUSE_S, _QUICK_PAUSE_S, _QUICK_SHARE = (0.2, 2.0), 0.15, 0.15
_SHORTEST_EASE_S = 0.4
_EDGE_JITTER = 0.14  # the deviation of each end of a window near an action, over its length
_NEAR_SHARE = 0.4
_PART, _WHOLE = 0.38, 0.82  # the overlaps at which a window's target is 0 and 1


class MarkedScene(NamedTuple):
    """`spans_s` is (actions, 2), and `actions` holds their indices among all the cut actions."""

    clip: Clip
    spans_s: Times
    actions: Ints

    def nearest(self, time_s: Times) -> Ints:
        """Return the action whose middle is nearest to each time, or -1 if there is none."""
        if not len(self.actions):
            return np.full(len(time_s), -1)
        order = self.spans_s.sum(axis=1).argsort()
        middles_s = self.spans_s[order].mean(axis=1)
        return self.actions[order][np.searchsorted((middles_s[1:] + middles_s[:-1]) / 2, time_s)]


def marked_scenes(clips: ClipSet, actions: ClipSet) -> list[MarkedScene]:
    """Return the marked clips as they are. `actions` were cut from `clips`."""
    scenes = []
    for index in np.flatnonzero([marks is not None for marks in clips.marks]).tolist():
        first, end = clips.spans[index]
        own = np.flatnonzero((actions.spans[:, 0] >= first) & (actions.spans[:, 1] <= end))
        spans_s = clips.time_s[actions.spans[own] - (0, 1)].astype(np.float64)
        scenes.append(MarkedScene(clips.clip(index), spans_s, own))
    return scenes


def spliced(actions: ClipSet, order: Ints, held: Mask, rng: Generator) -> MarkedScene:
    """Join cut actions, with pauses in which the pose eases from one into the next.

    Args:
        held: for each action, whether it is a pose. A pause that keeps a pose belongs to it.
    """
    poses: list[Floats] = []
    times_s: list[Times] = []
    spans_s, now_s = np.empty((len(order), 2)), 0.0
    for place, index in enumerate(order.tolist()):
        clip = actions.clip(index)
        sizes = body_size(clip.joints[:: len(clip.joints) // 8 + 1, 0])
        joints, early_s = clip.joints / np.float32(np.fmax.reduce(sizes, initial=1e-20)), 0.0
        if poses:
            last = poses[-1][-1]
            joints = joints + np.nan_to_num(mean_seen(last[0] - joints[0, 0]))
            pause_s = _QUICK_PAUSE_S if rng.random() < _QUICK_SHARE else rng.uniform(*_PAUSE_S)
            ease_s = rng.uniform(min(_SHORTEST_EASE_S, pause_s), pause_s)
            late_s = rng.uniform(0, pause_s - ease_s)
            early_s = pause_s - ease_s - late_s
            steps_s = np.arange(1 / DEFAULT_FPS, pause_s, 1 / DEFAULT_FPS)
            share = ((steps_s - late_s) / ease_s).clip(0, 1).astype(np.float32)[:, None, None, None]
            poses.append(last + (joints[0] - last) * (share * share * (3 - 2 * share)))
            times_s.append(now_s + steps_s)
            spans_s[place - 1, 1] += late_s * held[order[place - 1]]
            now_s += pause_s
        poses.append(joints)
        times_s.append(clip.time_s + (now_s - clip.time_s[0]))
        spans_s[place] = now_s - early_s * held[index], times_s[-1][-1]
        now_s = times_s[-1][-1]
    return MarkedScene(Clip(np.concatenate(poses), np.concatenate(times_s)), spans_s, order)


def draw_windows(
    scene: MarkedScene, count: int, lengths_s: Times, ongoing: Mask, rng: Generator
) -> tuple[Times, Times]:
    """Return the starts and lengths of windows: some near an action, and the rest anywhere.

    Args:
        ongoing: for each of all the actions, whether any stretch of it is that action.
    """
    length_s = lengths_s[0] * (lengths_s[-1] / lengths_s[0]) ** rng.random(count)
    start_s = rng.uniform(scene.clip.time_s[0], scene.clip.time_s[-1], count) - length_s / 2
    near = round(count * _NEAR_SHARE) if len(scene.actions) else 0
    if near:
        chosen = np.arange(near) * len(scene.actions) // near
        spans_s = scene.spans_s[chosen]
        whole_s = np.diff(spans_s).clip(min=SETTINGS.shortest_s / 2)
        first_s, last_s = (spans_s + rng.normal(0, _EDGE_JITTER, (near, 2)) * whole_s).T
        part_s = SETTINGS.tracing_s * np.exp(rng.exponential(0.5, near) - 0.1)
        inside = (
            ongoing[scene.actions[chosen]] & (part_s < whole_s[:, 0]) & (np.arange(near) % 3 > 0)
        )
        middle_s = spans_s[:, 0] + rng.random(near) * whole_s[:, 0]
        start_s[:near] = np.where(inside, middle_s - part_s / 2, first_s)
        length_s[:near] = np.where(inside, part_s, np.maximum(last_s - first_s, whole_s[:, 0] / 2))
    return start_s, length_s


def window_targets(
    scene: MarkedScene, start_s: Times, length_s: Times, labels: Ints, ongoing: Mask
) -> Floats:
    """Return (windows, classes + 1), as `Head.windows` should give it.

    A window is its action's class as far as the two coincide, so half an action is none. For the
    `ongoing` classes it is enough that the action fills it.
    """
    start_s, length_s, (first_s, last_s) = start_s[:, None], length_s[:, None], scene.spans_s.T
    shared_s = (np.minimum(start_s + length_s, last_s) - np.maximum(start_s, first_s)).clip(0)
    iou, own = shared_s / (length_s + last_s - first_s - shared_s), labels[scene.actions]
    filled = shared_s / length_s @ np.eye(len(ongoing))[own]
    overlap = filled * (ongoing & (length_s > SETTINGS.tracing_s / SETTINGS.ratio))
    np.maximum.at(overlap.T, own, iou.T)
    ramp = (overlap - _PART) / (_WHOLE - _PART)
    return np.column_stack([ramp, filled.sum(axis=1)]).clip(0, 1).astype(np.float32)
