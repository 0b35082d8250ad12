"""Following people from frame to frame: causal, in blocks, for files and streams alike."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise

import numpy as np

from skelrec.base.arrays import Floats, Ids, Ints, Mask, Times
from skelrec.motion.geometry import are_present, body_size, mean_length, mean_seen, squared_length

PersonId = int | str

LOST_AFTER_S = 1.5
# How far a pose may lie from where it is expected, in body sizes, and how that grows unseen.
_REACH, _REACH_PER_S = 1.2, 3.0
_FEW, _SURELY_NO_LEAP, _SURELY_APART = 4, 0.18, 0.3  # people; shares of a body's height
_MEMORY = 4  # the poses that a velocity is taken from
_BLOCK_PAIRS = 2**20


@dataclass(eq=False)
class Person:
    """Someone being followed. `id` is the source's first id for them, or else a running number."""

    id: PersonId
    source_id: PersonId | None = None
    seen: deque[tuple[float, Floats]] = field(default_factory=lambda: deque(maxlen=_MEMORY))

    @property
    def last_seen_s(self) -> float:
        return self.seen[-1][0]


class Tracker:
    """Gives each detection to a person: by id where that is known, otherwise by position."""

    def __init__(self) -> None:
        self._people: list[Person] = []
        self._in_order: list[Person] = []  # in the last frame, if it had no empty place
        self._count = 0

    def follow(
        self, joints: Floats, time_s: Times, ids: Ids | None
    ) -> dict[Person, tuple[Ints, Ints]]:
        """Return each person's frames and places in the next (frames, people, joints, dims)."""
        if self._keep_their_places(joints, time_s, ids):
            for place, person in enumerate(self._in_order):
                person.seen.extend(zip(time_s.tolist(), joints[:, place], strict=True))
            frames = np.arange(len(joints))
            return {one: (frames, frames * 0 + place) for place, one in enumerate(self._in_order)}
        present = are_present(joints)
        runs: dict[Person, list[tuple[int, int, int]]] = {}
        for start, end in self._steady_runs(joints, time_s, ids, present):
            places = np.flatnonzero(present[start]).tolist()
            named = [None if ids is None else ids[start, place] for place in places]
            people = self._match(joints[start], places, named, float(time_s[start]))
            self._in_order = people if len(places) == joints.shape[1] else []
            first = max(start, end - _MEMORY)
            times = time_s[first:end].tolist()
            for place, person in zip(places, people, strict=True):
                person.seen.extend(zip(times, joints[first:end, place], strict=True))
                runs.setdefault(person, []).append((start, end, place))
        return {person: _expand(found) for person, found in runs.items()}

    def _keep_their_places(self, joints: Floats, time_s: Times, ids: Ids | None) -> bool:
        """A quick test for most of a live stream: the same few people, apart, and no leap."""
        people = self._in_order
        if not joints.shape[1] == len(people) == len(self._people) <= _FEW:
            return False
        if ids is not None and (ids != np.array([one.source_id for one in people], object)).any():
            return False
        if time_s[-1] - people[0].last_seen_s > LOST_AFTER_S:
            return False
        last = np.array([one.seen[-1][1] for one in people])
        poses = np.concatenate([last[None], joints]).reshape(len(joints) + 1, len(people), -1)
        step = np.fmax.reduce(np.abs(poses[1:] - poses[:-1]), axis=2).max()
        height = (np.fmax.reduce(last[..., 1], axis=1) - np.fmin.reduce(last[..., 1], axis=1)).min()
        apart = (np.fmax.reduce(np.abs(a - b)) for a, b in combinations(poses[0], 2))
        return bool(step < _SURELY_NO_LEAP * height) and all(
            gap > _SURELY_APART * height + 3 * step for gap in apart
        )

    @staticmethod
    def _steady_runs(
        joints: Floats, time_s: Times, ids: Ids | None, present: Mask
    ) -> Iterator[tuple[int, int]]:
        """Yield the runs of frames in which everybody plainly keeps their place."""
        steady = (present[1:] == present[:-1]).all(axis=1) & (np.diff(time_s) <= LOST_AFTER_S)
        unnamed = present
        if ids is not None:
            steady &= (ids[1:] == ids[:-1]).all(axis=1)
            unnamed = present & np.equal(ids, np.array(None))
        if unnamed.any():
            size = max(1, _BLOCK_PAIRS // (joints.shape[1] * max(joints.shape[1:3])))
            for start in range(0, len(steady), size):
                stays = _stays_put(joints[start : start + size + 1])
                stays |= ~unnamed[start + 1 : start + size + 1]
                steady[start : start + size] &= stays.all(axis=1)
        return pairwise([0, *(np.flatnonzero(~steady) + 1).tolist(), len(joints)])

    def _match(
        self, frame: Floats, places: list[int], named: list[PersonId | None], now_s: float
    ) -> list[Person]:
        self._people = [one for one in self._people if now_s - one.last_seen_s <= LOST_AFTER_S]
        by_id = {one.source_id: one for one in self._people if one.source_id is not None}
        matched = {
            place: by_id.pop(name)
            for place, name in zip(places, named, strict=True)
            if name is not None and name in by_id
        }
        if len(matched) < len(places):
            taken = set(matched.values())
            if free := [one for one in self._people if one not in taken]:
                open_places = [place for place in places if place not in matched]
                for row, column in _closest_pairs(frame[open_places], free, now_s):
                    matched[open_places[row]] = free[column]
        for place, name in zip(places, named, strict=True):
            if place not in matched:
                matched[place] = self._admit(name)
            if name is not None:
                matched[place].source_id = name
        return [matched[place] for place in places]

    def _admit(self, name: PersonId | None) -> Person:
        in_use = {one.id for one in self._people}
        while name is None or name in in_use:
            name, self._count = self._count, self._count + 1
        self._people.append(Person(name))
        return self._people[-1]


def _stays_put(joints: Floats) -> Mask:
    """Return (frames - 1, people): whether a step is too small to be anybody else's."""
    step = mean_length(joints[1:] - joints[:-1])
    size = body_size(joints[1:])
    stays = step <= size * _REACH
    people = joints.shape[1]
    if people > 1:
        centres = mean_seen(joints[:-1])
        apart = squared_length(centres[:, :, None] - centres[:, None])
        apart[:, range(people), range(people)] = np.inf
        stays &= np.maximum(3 * step, size) ** 2 < np.fmin.reduce(apart, axis=2)
    return stays


def _closest_pairs(poses: Floats, people: list[Person], now_s: float) -> Iterator[tuple[int, int]]:
    """Yield (pose, person) indices, nearest first, for poses within reach of a person."""
    first, last = (np.stack([one.seen[end][1] for one in people]) for end in (0, -1))
    first_s, last_s = (np.array([one.seen[end][0] for one in people]) for end in (0, -1))
    unseen_s = now_s - last_s
    # Carrying the motion on keeps two people apart while they cross.
    ahead = np.minimum(unseen_s, 0.5) / np.maximum(last_s - first_s, 0.05)
    shift = np.nan_to_num(mean_seen(last - first)) * ahead[:, None].astype(np.float32)
    distance = mean_length(poses[:, None] - (last + shift[:, None]))
    reach = np.maximum(body_size(poses)[:, None], body_size(last))
    rows, columns = np.nonzero(distance <= reach * (_REACH + _REACH_PER_S * unseen_s))
    order = np.argsort(distance[rows, columns] * (1 + 2 * unseen_s[columns]), kind="stable")
    used_rows, used_columns = set(), set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in used_rows and column not in used_columns:
            used_rows.add(row)
            used_columns.add(column)
            yield row, column


def _expand(runs: list[tuple[int, int, int]]) -> tuple[Ints, Ints]:
    frames = [frame for start, end, _ in runs for frame in range(start, end)]
    places = [place for start, end, place in runs for _ in range(start, end)]
    return np.array(frames), np.array(places)
