"""Choosing which clips a probe learns from, which it is tested on, and which joints it sees."""

import numpy as np

from skelrec.base.arrays import Ints
from skelrec.errors import DataError
from skelrec.layouts import Layout
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.overrides import one_of

HELD_OUT_SHARE = 0.2


def probe_sides(clips: ClipSet, split: str | None) -> tuple[Ints, Ints]:
    """Return the indices of the training and test clips.

    A set with no split holds out every fifth subject where it names at least two, and otherwise
    a fifth of each class. The choice is the same every time.
    """
    labels = clips.require_labels()
    if split is not None:
        training = clips.splits[split]
    elif clips.subjects is not None and len(people := np.unique(clips.subjects)) > 1:
        training = ~np.isin(clips.subjects, people[:: -round(1 / HELD_OUT_SHARE)])
    else:
        kept = share_of_each_class(labels, 1 - HELD_OUT_SHARE, seed=0)
        training = np.isin(np.arange(len(clips)), kept)
    if training.all() or len(np.unique(labels[training])) < 2:
        raise DataError(
            f"{clips.source}: too few clips: a probe needs two classes to learn and a clip to test"
        )
    return np.flatnonzero(training), np.flatnonzero(~training)


def share_of_each_class(labels: Ints, share: float, seed: int) -> Ints:
    """Return the sorted indices of a random share of each class, and at least one of each."""
    random = np.random.default_rng(seed)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    drawn = [random.permutation(found)[: max(1, round(share * len(found)))] for found in members]
    return np.sort(np.concatenate(drawn))


def joints_of_parts(layout: Layout, parts: str) -> tuple[int, ...]:
    """Return the joints of body parts written like `left_arm` or `left_leg+right_leg`."""
    known = [name for name, joints in layout.parts.items() if joints]
    names = [one_of("a hidden part", name, known) for name in parts.split("+")]
    return tuple(joint for name in names for joint in layout.parts[name])
