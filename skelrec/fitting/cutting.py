"""Finding the actions in class-folder files that nobody has cut."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skelrec.counting import find_sets
from skelrec.fitting.kinds import are_still
from skelrec.layouts import Layout
from skelrec.model.sample import active_span, windows_of
from skelrec.motion.clips import Clip, sample_at
from skelrec.motion.clipset import ClipSet
from skelrec.motion.geometry import squared_length
from skelrec.motion.marks import Mark

_SHORTEST_UNCUT_S = 4.0
# Without rests, a movement counts as repeated and not as going on only if it is this slow, and if
# the file is this long or among the few of its class.
_SLOW_S, _LONG_S, _FEW_FILES = 1.0, 15.0, 2
# Among many files, each is likelier to be one action, so its rests must be plainer.
_REST_S, _PLAIN_REST_S = 0.35, 0.9
_LOOSE_S = 2.0  # A clip with less stillness than this is as its maker meant it.
_PIECE_S = 4.0
_MOSTLY_APART = 0.75
_ENERGY = (0.06, 0.92)  # the shares of a repetition's squared speed at which it starts and ends
_STEP_S, _MARGIN_S = 0.05, 0.1
_SAME_ACTION = 0.25  # Strokes are one action if their gap is under this share of the usual rest.

Spans = list[tuple[float, float]]


class Cut(NamedTuple):
    """What was found in a file: `kind` is "repetitions", "one action" or "ongoing"."""

    file: str
    kind: str
    spans_s: Spans


def with_actions_marked(clips: ClipSet, frames: int) -> tuple[ClipSet, tuple[Cut, ...]]:
    """Return the set with marks on the files that hold more than one action, and those cuts."""
    if clips.labels is None:
        return clips, ()
    marks, cuts = list(clips.marks), []
    first_s, last_s = clips.time_s[clips.spans - (0, 1)].T
    for index, label in enumerate(clips.labels.tolist()):
        if marks[index] is None and last_s[index] - first_s[index] > _LOOSE_S:
            few = (clips.labels == label).sum() <= _FEW_FILES
            kind, spans_s = _actions_in(clips.clip(index), clips.layout, frames, bool(few))
            if spans_s:
                marks[index] = tuple(Mark(*span, clips.class_names[label]) for span in spans_s)
                rounded = [(round(start, 2), round(end, 2)) for start, end in spans_s]
                cuts.append(Cut(clips.names[index], kind, rounded))
    return replace(clips, marks=tuple(marks)), tuple(cuts)


def _actions_in(clip: Clip, layout: Layout, frames: int, few_files: bool) -> tuple[str, Spans]:
    first_s, duration_s = float(clip.time_s[0]), clip.duration_s
    is_long = duration_s > _LONG_S or (few_files and duration_s > 2 * _PIECE_S)
    spans_s = repetitions(clip, layout) if duration_s > _SHORTEST_UNCUT_S else []
    if len(spans_s) > 1:
        rest_s = np.median([later[0] - earlier[1] for earlier, later in pairwise(spans_s)])
        period_s = np.median(np.diff([start_s for start_s, _ in spans_s]))
        least_rest_s = _REST_S if few_files else _PLAIN_REST_S
        if period_s > _SLOW_S and (is_long or (len(spans_s) > 2 and rest_s > least_rest_s)):
            return "repetitions", spans_s
    start_s, end_s = active_span(clip.resampled(frames), duration_s) or (0, duration_s)
    if is_long and max(end_s - start_s, duration_s - end_s) > 2 * _PIECE_S:
        edges_s = first_s + np.linspace(0, duration_s, round(duration_s / _PIECE_S) + 1)
        still = are_still(windows_of(clip, edges_s[:-1], np.diff(edges_s), frames))
        # Getting into a pose is not the pose, and a break is not the movement.
        pieces = zip(pairwise(edges_s.tolist()), still, strict=True)
        return "ongoing", [span for span, one in pieces if one == (still.mean() > 0.5)]
    if end_s - start_s < duration_s - _LOOSE_S:
        return "one action", [(first_s + start_s, first_s + end_s)]
    return "", []


def repetitions(clip: Clip, layout: Layout) -> Spans:
    """Return each time that the first person does the action, however many strokes that takes."""
    strokes = [span for one in find_sets(clip.joints[:, 0], clip.time_s, layout) for span in one]
    if len(strokes) < 2:
        return strokes
    starts_s, ends_s = np.array(strokes).T
    gaps_s = starts_s[1:] - ends_s[:-1]
    usual_s = np.quantile(gaps_s, 0.8)
    apart = (gaps_s > _SAME_ACTION * usual_s) | (usual_s < 2 * _REST_S)
    # Strokes join only where that is the rule, and not where two repetitions happen to be close.
    apart |= apart.mean() > _MOSTLY_APART
    spans_s = zip(starts_s[np.r_[True, apart]], ends_s[np.r_[apart, True]], strict=True)
    return [_brisk_part(clip, *span_s) for span_s in spans_s]


def _brisk_part(clip: Clip, start_s: float, end_s: float) -> tuple[float, float]:
    """Leave out the dawdling at both ends, which differs from one repetition to the next."""
    time_s = np.arange(start_s - _MARGIN_S, end_s + _MARGIN_S, _STEP_S)
    poses = sample_at(clip.joints[:, 0], clip.time_s, time_s)
    energy = np.nancumsum(np.nansum(squared_length(poses[2:] - poses[:-2]), axis=1))
    first, last = np.searchsorted(energy, np.multiply(_ENERGY, energy[-1]))
    return float(time_s[first] - _MARGIN_S), float(time_s[last + 2] + _MARGIN_S)
