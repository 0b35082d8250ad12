"""Following people from frame to frame: causal, in blocks, for files and streams alike."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats, Ids, Ints, Mask, Times
from skelrec.motion.geometry import are_present, body_size, mean_length, mean_seen

PersonId = int | str

LOST_AFTER_S = 1.5
LIST_IDS_NOTE = "the ids only number each frame's list, so people are followed by position"
DUPLICATE_NOTE = "one person is detected twice; the second detection is left out"

# Distances between poses are the mean over their joints, in body sizes.
_REACH = 1.2  # how far a pose may lie from where it is expected
_REACH_PER_S = 3.0  # how that grows while the person is unseen
_SAME_BODY = 0.3  # two poses this close overlap
_LEAP = 0.5  # an id that moves this far, to where somebody else was, has changed its person
_CENTRE_SLACK = 1.0  # how far missing joints can shift a pose's centre
_CROSSING_S = 0.5  # two people overlap for no longer than this as they pass
_MEMORY = 4  # the poses that a velocity is taken from
_BLOCK_PAIRS = 2**20
# The quick test: for how many people, and its limits as shares of a body's height.
_FEW, _SURELY_NO_LEAP, _SURELY_APART = 4, 0.18, 0.3


@dataclass(eq=False)
class Person:
    """Someone being followed. `id` is the source's first id for them, or else a running number."""

    id: PersonId
    source_id: PersonId | None = None
    seen: deque[tuple[float, Floats]] = field(default_factory=lambda: deque(maxlen=_MEMORY))

    @property
    def last_seen_s(self) -> float:
        return self.seen[-1][0]


def plain_id(name: Any) -> Any:
    """Return an id as a Python value that JSON can hold: NumPy's 3 and 3.0 both become 3."""
    name = name.item() if hasattr(name, "item") else name
    return int(name) if isinstance(name, float) and name.is_integer() else name


class Tracker:
    """Gives each detection to a person: by id where that is known, otherwise by position.

    A second detection of one body goes to nobody. Ids that number each frame's list serve until
    one of them leaps to another body, and are ignored from then on.

    Attributes:
        notes: what has been repaired so far.
    """

    def __init__(self) -> None:
        self.notes: tuple[str, ...] = ()
        self._people: list[Person] = []  # the earliest to appear comes first
        self._in_order: list[Person] = []  # in the last frame, if each of its places was somebody's
        self._overlapping_since_s: dict[Person, float] = {}
        self._first_ids: set[PersonId] = set()  # two of those that have led a frame's list
        self._count = 0

    def follow(
        self, joints: Floats, time_s: Times, ids: Ids | None
    ) -> dict[Person, tuple[Ints, Ints]]:
        """Return each person's frames and places in the next (frames, people, joints, dims)."""
        if LIST_IDS_NOTE in self.notes:
            ids = None
        if self._keep_their_places(joints, time_s, ids):
            for place, person in enumerate(self._in_order):
                person.seen.extend(zip(time_s.tolist(), joints[:, place], strict=True))
            frames = np.arange(len(joints))
            return {one: (frames, frames * 0 + place) for place, one in enumerate(self._in_order)}
        present = are_present(joints)
        runs: dict[Person, list[tuple[int, int, int]]] = {}
        for start, end in _steady_runs(joints, time_s, ids, present):
            places = np.flatnonzero(present[start]).tolist()
            named = {place: None if ids is None else ids[start, place] for place in places}
            people = self._match(joints[start], named, float(time_s[start]))
            self._in_order = list(people.values()) if len(people) == joints.shape[1] else []
            first = max(start, end - _MEMORY)
            times = time_s[first:end].tolist()
            for place, person in people.items():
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
        if time_s[-1] - people[0].last_seen_s > LOST_AFTER_S or self._overlapping_since_s:
            return False
        last = np.array([one.seen[-1][1] for one in people])
        poses = np.concatenate([last[None], joints]).reshape(len(joints) + 1, len(people), -1)
        step = np.fmax.reduce(np.abs(poses[1:] - poses[:-1]), axis=2).max()
        height = (np.fmax.reduce(last[..., 1], axis=1) - np.fmin.reduce(last[..., 1], axis=1)).min()
        apart = (np.fmax.reduce(np.abs(a - b)) for a, b in combinations(poses[0], 2))
        return bool(step < _SURELY_NO_LEAP * height) and all(
            gap > _SURELY_APART * height + 3 * step for gap in apart
        )

    def _match(
        self, frame: Floats, named: dict[int, PersonId | None], now_s: float
    ) -> dict[int, Person]:
        """Return the person at each place of a frame, given the source's id for each."""
        self._people = [one for one in self._people if now_s - one.last_seen_s <= LOST_AFTER_S]
        matched = self._by_id(frame, named)
        if len(matched) < len(named):
            taken = set(matched.values())
            if free := [one for one in self._people if one not in taken]:
                open_places = [place for place in named if place not in matched]
                for row, column in _closest_pairs(frame[open_places], free, now_s):
                    matched[open_places[row]] = free[column]
        duplicates = self._duplicates(frame, matched, now_s)
        people = {}
        for place, name in named.items():
            if place not in duplicates:
                name = None if LIST_IDS_NOTE in self.notes else name
                people[place] = matched.get(place) or self._admit(name)
                if name is not None:
                    people[place].source_id = name
        return people

    def _by_id(self, frame: Floats, named: dict[int, PersonId | None]) -> dict[int, Person]:
        if LIST_IDS_NOTE in self.notes:
            return {}
        known = {one.source_id: one for one in self._people if one.source_id is not None}
        matched = {place: known.pop(name) for place, name in named.items() if name in known}
        if len(self._first_ids) < 2 and (first := named.get(0)) is not None:
            self._first_ids.add(first)
        may_be_places = self._first_ids in ({0}, {1})
        if may_be_places and matched and _any_leaps(frame, matched, self._people):
            self.notes += (LIST_IDS_NOTE,)
            return {}
        return matched

    def _duplicates(self, frame: Floats, matched: dict[int, Person], now_s: float) -> set[int]:
        """Return the places that show a body again. Of two, the one known for longer is kept."""
        before, self._overlapping_since_s = self._overlapping_since_s, {}
        if len(frame) < 2 or not (pairs := _overlaps(frame[None])[:, 1:].tolist()):
            return set()
        age = {person: rank for rank, person in enumerate(self._people)}
        lost = np.isnan(frame[..., 0]).sum(axis=1)

        def rank(place: int) -> tuple[int, int, int]:
            return age[matched[place]] if place in matched else len(age), lost[place], place

        duplicates = set()
        for place in {max(pair, key=rank) for pair in pairs}:
            person = matched.get(place)
            # Only somebody who was in view a moment ago can be passing behind another.
            if person and now_s - person.last_seen_s <= _CROSSING_S:
                since_s = self._overlapping_since_s[person] = before.get(person, now_s)
                if now_s - since_s <= _CROSSING_S:
                    continue
            duplicates.add(place)
        if duplicates and DUPLICATE_NOTE not in self.notes:
            self.notes += (DUPLICATE_NOTE,)
        return duplicates

    def _admit(self, name: PersonId | None) -> Person:
        name, in_use = plain_id(name), {one.id for one in self._people}
        while name is None or name in in_use:
            name, self._count = self._count, self._count + 1
        if isinstance(name, int):  # a running number must not be one that the source has used
            self._count = max(self._count, name + 1)
        self._people.append(Person(name))
        return self._people[-1]


def _steady_runs(
    joints: Floats, time_s: Times, ids: Ids | None, present: Mask
) -> Iterator[tuple[int, int]]:
    """Yield the runs of frames in which everybody plainly keeps their place."""
    steady = (present[1:] == present[:-1]).all(axis=1) & (np.diff(time_s) <= LOST_AFTER_S)
    unnamed = present
    if ids is not None:
        steady &= (ids[1:] == ids[:-1]).all(axis=1)
        unnamed = present & np.equal(ids, np.array(None))
    size = max(1, _BLOCK_PAIRS // (joints.shape[1] * max(joints.shape[1:3])))
    for start in range(0, len(steady), size):
        block, steps = joints[start : start + size + 1], slice(start, start + size)
        step, sizes = mean_length(block[1:] - block[:-1]), body_size(block)
        stays = ~(step > _LEAP * sizes[1:])
        if block.shape[1] > 1:
            apart = _centres_apart(block)
            nearest = np.fmin.reduce(apart[:-1], axis=2, initial=np.inf)
            alone = np.maximum(3 * step, sizes[1:]) ** 2 < nearest
            stays &= alone | ~unnamed[1:][steps]
            overlapping = np.zeros(len(block), bool)
            overlapping[_overlaps(block, sizes, apart)[:, 0]] = True
            steady[steps] &= ~(overlapping[1:] | overlapping[:-1])
        steady[steps] &= (stays & ~(unnamed[1:][steps] & np.isnan(step))).all(axis=1)
    return pairwise([0, *(np.flatnonzero(~steady) + 1).tolist(), len(joints)])


def _squared_distances(points: Floats, others: Floats) -> Floats:
    """Return (..., points, others), adding axis by axis because that is quicker for a crowd."""
    total = np.square(points[..., :, None, 0] - others[..., None, :, 0])
    for axis in range(1, points.shape[-1]):
        total += np.square(points[..., :, None, axis] - others[..., None, :, axis])
    return total


def _centres_apart(joints: Floats) -> Floats:
    """Return (frames, people, people) squared distances, infinite from a person to themselves."""
    centres, people = mean_seen(joints), np.arange(joints.shape[1])
    apart = _squared_distances(centres, centres)
    apart[:, people, people] = np.inf
    return apart


def _overlaps(joints: Floats, sizes: Floats | None = None, apart: Floats | None = None) -> Ints:
    """Return a row of (frame, place, other place) for each two poses that lie on one another."""
    sizes = body_size(joints) if sizes is None else sizes
    apart = _centres_apart(joints) if apart is None else apart
    near = np.argwhere(apart < np.square((_SAME_BODY + _CENTRE_SLACK) * sizes[..., None]))
    if not len(near):
        return near
    frame, one, other = near.T
    distance = mean_length(joints[frame, one] - joints[frame, other])
    return near[distance < _SAME_BODY * sizes[frame, one]]


def _any_leaps(frame: Floats, matched: dict[int, Person], people: list[Person]) -> bool:
    """Return whether an id has leapt, while a body under another id fits far better."""
    poses, last = frame[list(matched)], np.array([one.seen[-1][1] for one in matched.values()])
    step = mean_length(poses - last)
    for index in np.flatnonzero(step > _LEAP * body_size(last)):
        everyone = np.array([one.seen[-1][1] for one in people])
        fits = mean_length(np.concatenate([everyone - poses[index], frame - last[index]]))
        if (3 * fits < step[index]).any():
            return True
    return False


def _closest_pairs(poses: Floats, people: list[Person], now_s: float) -> Iterator[tuple[int, int]]:
    """Yield (pose, person) indices, nearest first, for poses within reach of a person."""
    first, last = (np.array([one.seen[end][1] for one in people]) for end in (0, -1))
    first_s, last_s = (np.array([one.seen[end][0] for one in people]) for end in (0, -1))
    unseen_s = now_s - last_s
    # Carrying the motion on keeps two people apart while they cross.
    ahead = np.minimum(unseen_s, 0.5) / np.maximum(last_s - first_s, 0.05)
    shift = np.nan_to_num(mean_seen(last - first)) * ahead[:, None].astype(np.float32)
    expected = last + shift[:, None]
    size = np.maximum(body_size(poses)[:, None], body_size(last))
    reach = size * (_REACH + _REACH_PER_S * unseen_s)
    # Whole poses are compared only where their centres are near, which keeps a crowd cheap.
    apart = _squared_distances(mean_seen(poses), mean_seen(expected))
    rows, columns = np.nonzero(apart <= np.square(reach + _CENTRE_SLACK * size))
    distance = mean_length(poses[rows] - expected[columns])
    order = np.argsort(distance * (1 + 2 * unseen_s[columns]), kind="stable")
    order = order[(distance <= reach[rows, columns])[order]]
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
