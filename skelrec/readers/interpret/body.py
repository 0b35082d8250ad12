"""The one check of anatomy: how much a few poses look like a person.

It decides between 2D and 3D and among joint orders, and gives the spans from which the axes are
judged. Lengths are in trunks, from between the hips to between the shoulders.
"""

import math
from functools import lru_cache

import numpy as np

from skelrec.base.arrays import Floats, Ints, median
from skelrec.layouts import Layout, sources_of
from skelrec.layouts.anatomy import TORSO
from skelrec.motion.geometry import mean_length, mean_seen

_HIPS, _SHOULDERS = "left_hip right_hip", "left_shoulder right_shoulder"
_ANKLES, _WRISTS = "left_ankle right_ankle", "left_wrist right_wrist"
# Each span's start and end, where several joints mean their middle, and its usual length.
_LIMBS = {
    "trunk": (_HIPS, _SHOULDERS, 1.0),
    **{
        f"{side} {name}": (f"{side}_{start}", f"{side}_{end}", usual)
        for side in ("left", "right")
        for name, start, end, usual in (
            ("thigh", "hip", "knee", 0.9),
            ("shin", "knee", "ankle", 0.85),
            ("upper arm", "shoulder", "elbow", 0.58),
            ("forearm", "elbow", "wrist", 0.52),
        )
    },
}
# These may be much shorter: tools place them differently, and a side view hides the widths.
_LINKS = {
    "width of the shoulders": ("right_shoulder", "left_shoulder", 0.8),
    "width of the hips": ("right_hip", "left_hip", 0.5),
    "neck": (_SHOULDERS, "head", 0.55),
    "way from the hips to the pelvis": (_HIPS, "pelvis", 0.25),
    "way from the shoulders to the neck": (_SHOULDERS, "neck", 0.3),
    "way from the eye to the ear": ("left_eye", "left_ear", 0.22),
    "way from the nose to the eye": ("nose", "right_eye", 0.15),
    "hand": ("left_wrist", "left_hand", 0.3),
    "foot": ("left_ankle", "left_foot", 0.4),
}
_DIRECTIONS = {
    "across": ("right_hip right_shoulder", "left_hip left_shoulder"),
    "knees": (f"{_HIPS} {_ANKLES}", "left_knee right_knee"),
    "toes": (_ANKLES, "left_foot right_foot"),
    "nose": ("left_ear right_ear", "nose"),
    "hands": (f"{_HIPS} {_SHOULDERS}", _WRISTS),
    "legs": (_ANKLES, _HIPS),
    "arms": (_WRISTS, _SHOULDERS),
    "hips": ("", _HIPS),
    "ankles": ("", _ANKLES),
}
_BONES = _LIMBS | _LINKS
_SPANS = {name: bone[:2] for name, bone in _BONES.items()} | _DIRECTIONS
_ROW = {name: row for row, name in enumerate(_SPANS)}
_USUAL = np.array([[usual] for _, _, usual in _BONES.values()], np.float32)
# By dims, how many times shorter and longer than usual a bone may be. A picture foreshortens.
_SHORTER, _LONGER = {3: 1.6, 2: 3.0}, {3: 1.6, 2: 2.0}
_LIMB_FLAW = 0.4  # the most that one limb adds to the misfit, since trackers lose limbs
_FLAT = 0.1  # every body is deeper than this
_STEADY = {3: 0.2, 2: 0.8}  # the share of its length by which a limb may vary


class Body:
    """A few poses, (poses, joints, dims) in their source's axes and NaN where missing.

    Attributes:
        size: the trunk's length in the source's units, as all the limbs suggest it.
        varying: the share of their length by which the limbs vary between poses.
        flaws: what is not human about it, each with a weight.
    """

    def __init__(self, poses: Floats, layout: Layout) -> None:
        self.poses, self.layout, self.dims = poses, layout, poses.shape[-1]
        weights, lacking, twins = _weights(layout)
        # spans[s] = mean(joints at its end) - mean(joints at its start), for all poses at once.
        flat = poses.transpose(1, 0, 2).reshape(len(layout), -1)
        spans = weights @ flat
        if math.isnan(spans[0].sum()):
            # From the side, the near hip or shoulder stands in for the hidden one.
            flat = np.where(np.isnan(flat), flat[twins], flat)
            lost = np.isnan(flat)
            spans = weights @ np.where(lost, np.float32(0), flat)
            spans[np.abs(weights) @ lost > 0] = np.nan
        spans[lacking] = np.nan
        self._spans = spans.reshape(len(spans), -1, self.dims)
        self._lengths = np.sqrt(np.square(self._spans) @ np.ones(self.dims, np.float32))

        bones = self._lengths[: len(_BONES)] / _USUAL
        sizes = _quartiles(bones[: len(_LIMBS)].T)[1] + np.float32(1e-20)
        self.size = median(sizes.tolist())
        low, middle, high = _quartiles(bones / sizes).tolist()
        self.varying = median(
            (high[at] - low[at]) / (middle[at] + 0.01) for at in range(len(_LIMBS))
        )
        self.flaws: dict[str, float] = {}
        if sum(ratio == ratio for ratio in middle[: len(_LIMBS)]) < 3:
            return  # too little is seen to judge by
        shortest, longest = 1 / _SHORTER[self.dims], _LONGER[self.dims]
        for name, ratio in zip(_BONES, middle, strict=True):
            if ratio > longest or (ratio < shortest and name in _LIMBS):
                flaw = math.log(max(ratio / longest, shortest / (ratio + 0.01)))
                cause = f"the {name} is {ratio:.1f} times as long as usual"
                self.flaws[cause] = min(flaw, _LIMB_FLAW) if name in _LIMBS else flaw
        if self.varying > _STEADY[self.dims]:
            cause = f"the limbs' lengths vary by {self.varying:.0%}"
            self.flaws[cause] = 4 * (self.varying - _STEADY[self.dims])
        if self.varying > 0.35 and len(poses) > 3:
            shapes = poses - mean_seen(poses)[:, None]
            change = mean_length(shapes[1:] - shapes[:-1]) / (mean_length(shapes[1:]) + 1e-20)
            if median(change) > 1.1:  # it is 1.4 for unrelated points
                self.flaws["no frame resembles the one before it"] = 3.0

    @property
    def misfit(self) -> float:
        """The sum of the flaws' weights, which is 0 for nearly every real person."""
        return sum(self.flaws.values())

    def is_solid(self) -> bool:
        """Return whether z gives the body any depth to speak of."""
        z = self.poses[..., 2]
        depth = np.fmax.reduce(np.fmax.reduce(z, axis=1) - np.fmin.reduce(z, axis=1))
        return not depth <= (_FLAT * self.size if self.size > 0 else 0)

    def __getitem__(self, span: str) -> Floats:
        """Return a span as (poses, dims)."""
        return self._spans[_ROW[span]]

    def length(self, span: str) -> Floats:
        return self._lengths[_ROW[span]]

    def along(self, span: str, direction: Floats) -> float:
        """Return how far a span usually reaches in a direction, in trunks."""
        return median((self[span] @ direction).tolist()) / self.size

    def ahead(self) -> list[float]:
        """Return how far the knees, toes, nose and hands lie ahead, if 3D axes are right-handed."""
        (a, b, c), (x, y, z) = self["across"].T, self["trunk"].T
        forward = np.stack([b * z - c * y, c * x - a * z, a * y - b * x], axis=1)
        scale = np.sqrt(np.square(forward).sum(axis=1)) * self.size + 1e-30
        reach = (self._spans[_ROW["knees"] : _ROW["hands"] + 1] * forward).sum(axis=2) / scale
        seen = [[value for value in row if value == value] for row in reach.tolist()]
        return [sum(row) / max(len(row), 1) for row in seen]


def is_plain(poses: Floats, layout: Layout) -> bool:
    """Return whether whole poses are plainly sound, upright and forward in the layout's own axes.

    Most recordings are, and this takes a tenth of the time of the full check.
    """
    weights, bounds, turn = _plain_terms(layout)
    spans = weights @ poses @ turn
    # For each bone, length² - (shortest * size)² and (longest * size)² - length².
    if not (bounds @ np.square(spans)).sum(axis=2).min() >= 0:
        return False
    ahead = 0.0
    for trunk, across, cues in spans[:, [0, -2, -1]].tolist():
        size = math.hypot(*trunk)
        if not (trunk[1] if layout.dims == 3 else -trunk[1]) > 0.7 * size:
            return False
        if layout.dims == 3:
            (a, b, c), (x, y, z), (u, v, w) = across, trunk, cues
            forward = u * (b * z - c * y) + v * (c * x - a * z) + w * (a * y - b * x)
            ahead += forward / (math.hypot(a, b, c) * size * size + 1e-30)
    return layout.dims == 2 or ahead > 0.02 * len(poses)


def spread(values: Floats) -> float:
    """Return the range of the middle four fifths of the values, without NaN."""
    seen = np.sort(values[~np.isnan(values)])
    return float(seen[~(len(seen) // 10)] - seen[len(seen) // 10]) if len(seen) else math.nan


def _quartiles(values: Floats) -> Floats:
    """Return (3, rows): the quartiles of each row, without NaN."""
    counts = (values == values).sum(axis=1)
    return np.sort(values)[np.arange(len(values)), counts * np.array([[1], [2], [3]]) // 4]


@lru_cache(maxsize=64)
def _weights(layout: Layout) -> tuple[Floats, Ints, Ints]:
    """Return the matrix that gives every span, the spans that it cannot, and the torso's twins."""
    weights = np.zeros((len(_SPANS), len(layout)), np.float32)
    for row, ends in zip(weights, _SPANS.values(), strict=True):
        groups = [[sources_of(name, layout) for name in end.split()] for end in ends]
        is_faceless = any("_eye" in end and end not in layout.joint_names for end in ends)
        if all(map(all, groups)) and not is_faceless:
            for sign, end in zip((-1, 1), groups, strict=True):
                for best, *_ in end:
                    row[list(best)] += sign / len(end) / len(best)
    is_torso = np.isin(layout.joint_names, TORSO)
    twins = np.where(is_torso, layout.mirror, np.arange(len(layout)))
    return weights, np.flatnonzero(~weights.any(axis=1)), twins


@lru_cache(maxsize=64)
def _plain_terms(layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Return the matrices of `is_plain`: to the spans, to their bounds, and to standard axes."""
    weights = _weights(layout)[0]
    cues = weights[_ROW["knees"] : _ROW["hands"] + 1].sum(axis=0)
    weights = np.vstack([weights[: len(_BONES)], weights[_ROW["across"]], cues])
    own = np.eye(len(_BONES), len(weights), dtype=np.float32)
    has_least = weights[: len(_BONES)].any(axis=1) & (np.arange(len(_BONES)) < len(_LIMBS))
    shortest, longest = (
        has_least[:, None] * _USUAL / _SHORTER[layout.dims],
        _USUAL * _LONGER[layout.dims],
    )
    size = (own / _USUAL**2)[has_least].sum(axis=0) / max(int(has_least.sum()), 1)  # squared
    bounds = np.vstack([own - shortest**2 * size, longest**2 * size - own])
    turn = layout.axes.to_standard(np.eye(layout.dims, dtype=np.float32))
    return weights, bounds.astype(np.float32), turn
