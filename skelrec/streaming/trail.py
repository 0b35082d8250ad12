"""One person's recent frames, and how much they moved in each tick."""

import math
from collections import deque
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.layouts import Layout
from skelrec.motion.cleaning import Track
from skelrec.motion.gaps import fill_gaps
from skelrec.motion.geometry import body_size, mean_seen
from skelrec.motion.tracking import PersonId

TICK_S = 0.2
_PAUSE_S = 0.7
_SIZE_EVERY, _PACE_TICKS, _LIFT_TICKS = 10, 10, 80
# In body sizes, of which one is about a trunk's length.
_SURELY_STILL, _SURELY_MOVING, _STILL_PACE = 0.05, 0.14, 0.25
_STRIDE, _STRIDE_TO_AND_FRO = 0.3, 0.8
_HANGING, _RAISED_FROM, _RAISED_RANGE = -1.2, 0.45, 0.6
_LEG_WEIGHT = 0.6  # sensors see the legs worst


@dataclass(frozen=True, eq=False, slots=True)
class Tick:
    """A person's frames in one tick. Lengths are in body sizes.

    Attributes:
        time_s: the middle of the frames.
        step: the most that a joint's mean place moved since the tick before.
        pace: that step as a share of the largest one lately.
        lift: how far the higher wrist is above its shoulder.
        busy_s: how long the person has moved for, in all.
        strides: how often they have reached a plainly different pose, or kept moving about one.
    """

    joints: Floats
    frame_times: Times
    time_s: float
    pose: Floats
    lift: float
    step: float = 0.0
    pace: float = 0.0
    moving: bool = False
    busy_s: float = 0.0
    strides: int = 0


class Trail:
    """Keeps the last `span_s` of a person."""

    def __init__(self, person: PersonId, layout: Layout, span_s: float) -> None:
        self.person, self.span_s = person, span_s
        self.ticks: deque[Tick] = deque(maxlen=round(span_s / TICK_S) + 4)
        self._weights, self._arms = _anatomy(layout)
        self._up = 1.0 if layout.dims == 3 else -1.0
        self._steps: deque[float] = deque(maxlen=_PACE_TICKS)
        self._lifts: deque[float] = deque(maxlen=_LIFT_TICKS)
        self._anchor: Floats = np.full((len(layout), layout.dims), np.nan, np.float32)
        self._path = 0.0  # since the last stride or rest
        self.size, self._count, self._moved_s = 1.0, 0, -math.inf

    @property
    def last_seen_s(self) -> float:
        return float(self.ticks[-1].frame_times[-1])

    @property
    def rested_s(self) -> float:
        return self.ticks[-1].time_s - self._moved_s

    def raised(self, tick: Tick) -> float:
        """Return, from 0 to 1, how far a hand is above where the hands have lately rested."""
        return min(1.0, max(0.0, (tick.lift - min(self._lifts) - _RAISED_FROM) / _RAISED_RANGE))

    def add(self, joints: Floats, frame_times: Times) -> None:
        """Take a tick's (frames, joints, dims)."""
        pose = mean_seen(joints.reshape(len(joints), -1)).reshape(joints.shape[1:])
        if self._count % _SIZE_EVERY == 0:
            self.size = float(body_size(pose)) or self.size
            self._anchor = np.where(np.isnan(self._anchor), pose, self._anchor)
        self._count += 1
        time_s = float(frame_times[0] + frame_times[-1]) / 2
        heights = (pose[:, 1] * (self._up / self.size)).tolist()
        lifts = (heights[end] - heights[root] for end, root in self._arms)
        lift = max((value for value in lifts if not math.isnan(value)), default=_HANGING)
        self._lifts.append(lift)
        if not self.ticks:
            self.ticks.append(Tick(joints, frame_times, time_s, pose, lift))
            return

        last = self.ticks[-1]
        elapsed_s = max(time_s - last.time_s, TICK_S / 2)
        step = self.distance(pose, last.pose) * TICK_S / elapsed_s
        self._steps.append(step)
        pace = step / max(*self._steps, 1e-9)
        # Slow actions count too: what is still is judged against the person's own recent pace.
        moving = step > _SURELY_MOVING or (step > _SURELY_STILL and pace > _STILL_PACE)
        strides, self._moved_s = last.strides, time_s if moving else self._moved_s
        self._path = self._path + step * moving if time_s - self._moved_s < _PAUSE_S else 0.0
        if self._path > _STRIDE_TO_AND_FRO or self.distance(pose, self._anchor) > _STRIDE:
            self._anchor, self._path, strides = pose, 0.0, strides + 1
        busy_s = last.busy_s + elapsed_s * moving
        self.ticks.append(
            Tick(joints, frame_times, time_s, pose, lift, step, pace, moving, busy_s, strides)
        )

    def distance(self, pose: Floats, other: Floats) -> float:
        """Return the most that a joint differs between two poses, in body sizes."""
        gaps = np.square(pose - other).sum(axis=1) * self._weights
        return float(np.fmax.reduce(gaps, initial=0)) ** 0.5 / self.size

    def track(self, start_s: float, end_s: float) -> Track | None:
        """Return the frames of the ticks between two times, with their gaps filled."""
        ticks = [tick for tick in self.ticks if start_s <= tick.time_s <= end_s]
        if not ticks:
            return None
        time_s = np.concatenate([tick.frame_times for tick in ticks])
        joints = np.concatenate([tick.joints for tick in ticks])
        return Track(self.person, fill_gaps(joints, time_s), time_s)


@lru_cache(maxsize=16)
def _anatomy(layout: Layout) -> tuple[Floats, list[tuple[int, int]]]:
    """Return each joint's weight in a squared distance, and each arm's wrist and shoulder."""
    weights = np.ones(len(layout), np.float32)
    for side in ("left", "right"):
        weights[list(layout.parts.get(f"{side}_leg", ()))] = _LEG_WEIGHT**2
    index = {name: joint for joint, name in enumerate(layout.joint_names)}
    arms = [(f"{side}_wrist", f"{side}_shoulder") for side in ("left", "right")]
    return weights, [(index[end], index[root]) for end, root in arms if {end, root} <= index.keys()]
