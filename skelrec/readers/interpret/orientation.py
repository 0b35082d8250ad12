"""Which way is up, and the handedness, from how a body stands.

Someone who lies down looks like someone who stands along another axis, so the tool's convention
holds unless the body clearly contradicts it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, median
from skelrec.layouts.axes import Axes, Evidence
from skelrec.readers.interpret.body import Body, spread
from skelrec.readers.options import ReadOptions

_UPS = {
    dims: {
        sign + axis: np.eye(dims, dtype=np.float32)[column] * (-1 if sign else 1)
        for column, axis in enumerate("xyz"[:dims])
        for sign in ("", "-")
    }
    for dims in (2, 3)
}
_UPRIGHT, _PLUMB = 0.7, 0.94  # cosines of the trunk's lean
_SELDOM = 0.2  # of the poses


class Convention(NamedTuple):
    """How far the axes of a body's layout can be relied on.

    Attributes:
        other_ups: the up axes that tools also write with this layout. A sensor has none.
        is_telltale: the values look like that other tool's, so one upright pose settles it.
        is_fixed: the user described them, so other axes are only ever suggested.
        is_named: only the joints' names point to the layout, and other tools may share them.
    """

    other_ups: tuple[str, ...]
    is_telltale: bool
    is_fixed: bool
    is_named: bool


class Orientation(NamedTuple):
    """The axes to read with, others that may be right with the evidence for them, and notes."""

    axes: Axes
    others: tuple[tuple[Axes, Evidence], ...] = ()
    notes: tuple[str, ...] = ()


def stated_axes(usual: Axes, options: ReadOptions, dims: int) -> Axes:
    """Return `usual` with what the options state. A 2D tool's reflection goes with its own up."""
    up = options.up or usual.up
    left = usual.left_handed and (dims == 3 or up == usual.up)
    return Axes(up, options.left_handed or (left and not options.right_handed))


def orient(body: Body, options: ReadOptions, convention: Convention) -> Orientation:
    """Return the axes of a body, by its layout's convention unless the options or it say others."""
    stated = stated_axes(body.layout.axes, options, body.dims)
    best, evidence = (stated.up, Evidence.CLEAR) if options.up else _find_up(body, convention)
    ups = [stated.up]
    notes: tuple[str, ...] = ()
    if best != stated.up and evidence == Evidence.CLEAR and not convention.is_fixed:
        ups, notes = [best], (f"the body stands along {best}, so that is taken as up (--up)",)
    elif best != stated.up:
        ups.append(best)

    def hands(up: str) -> list[bool]:
        """Return whether the axes may be left-handed, the likelier answer first."""
        if options.left_handed or options.right_handed or (body.dims == 2 and up == stated.up):
            return [stated.left_handed]
        return (_reflections if body.dims == 2 else _handedness)(body, up, convention)

    axes, *others = (Axes(*pair) for up in ups for pair in product([up], hands(up)))
    if body.dims == 2 and axes == Axes("-x", left_handed=True) != stated:
        notes = ("the body stands along -x, so the columns are taken as y, x (--up)",)
    elif body.dims == 3 and axes.left_handed != stated.left_handed:
        own, other = ("left", "right") if axes.left_handed else ("right", "left")
        notes += (f"the axes are taken as {own}-handed (--{other}-handed)",)
    if evidence >= Evidence.LIKELY and best != axes.up:
        option = f"--up {best}" + " --left-handed" * (body.dims == 2 and hands(best)[0])
        notes += (f"the body is never upright; if it in fact stands, pass {option}",)
    doubts = tuple((one, evidence if one.up != axes.up else Evidence.SLIGHT) for one in others)
    return Orientation(axes, doubts, notes)


def _reflections(body: Body, up: str, convention: Convention) -> list[bool]:
    """A reflected picture shows the same motion from behind, and most people face the camera."""
    rightwards = Axes(up).to_standard(np.eye(2, dtype=np.float32))[:, 0]
    is_reflected = body.along("across", rightwards) < (0.2 if up == "-x" else -0.2)
    if up in convention.other_ups:  # MoveNet swaps x and y, and cvzone only flips y
        is_reflected = up == "-x"
    return [is_reflected, not is_reflected]


def _handedness(body: Body, up: str, convention: Convention) -> list[bool]:
    """With the wrong handedness, the knees, toes, nose and hands lie behind the body."""
    usual, is_firm = body.layout.axes, not convention.other_ups
    # Where several tools share a left-handed layout, most of the others are right-handed.
    is_shared = usual.left_handed and not convention.is_fixed
    is_shared &= convention.is_named or not is_firm
    left = usual.left_handed and not (is_shared and up != usual.up)
    knees, toes, nose, hands = (-cue if left else cue for cue in body.ahead())
    knees *= 0.3 if is_firm else 1  # a depth camera bends straight knees either way
    behind = -(knees + toes + nose + hands)
    # A depth camera takes a back for a front, and then only the toes still point ahead.
    if toes > 0.02 or behind < 0.03:
        return [left]
    is_clear = behind > (0.08 if is_shared and not is_firm else 0.2)
    is_clear &= not (is_firm and 0 < abs(toes) < 0.04)
    return [not left] if is_clear and not convention.is_fixed else [left, not left]


def _find_up(body: Body, convention: Convention) -> tuple[str, Evidence]:
    """Return the axis along which the body stands, and how sure it is that it does not lie."""
    ups, usual = _UPS[body.dims], body.layout.axes.up
    span = next((span for span in ("trunk", "neck") if (body.length(span) > 0).any()), "legs")
    seen = np.count_nonzero(body.length(span) > 0)

    def standing(up: str, cosine: float = _UPRIGHT) -> Floats:
        """Return for each pose whether the trunk points up, and the legs too unless folded."""
        legs = body.length("legs")
        are_legs_level = (body["legs"] @ ups[up] < _UPRIGHT**2 * legs) & (legs > body.size)
        return (body[span] @ ups[up] > cosine * body.length(span)) & ~are_legs_level

    if np.count_nonzero(standing(usual)) >= 0.9 * seen:
        return usual, Evidence.CLEAR
    stands = {up: standing(up) for up in ups}
    shares = {up: np.count_nonzero(poses) / seen for up, poses in stands.items()}
    best = max(shares, key=shares.__getitem__)
    # In a room's own axes the floor is at 0, which settles it even for a fall.
    floors = [up for up in "yz" if body.dims == 3 and _is_floor(body, ups[up])]
    floor = max(floors, key=shares.__getitem__, default=usual)
    if floors and usual not in floors and (shares[floor] or best[-1] == "x"):
        return floor, Evidence.CLEAR
    # Otherwise one upright pose is enough. A fall along other axes also ends in one, but most
    # clips begin upright.
    first = min(ups, key=lambda up: (np.append(stands[up], True).argmax(), up != usual))
    is_told = convention.is_telltale and first in convention.other_ups and shares[first]
    if is_told and span == "trunk" and not _is_propped(body, ups[usual]):
        return first, Evidence.CLEAR
    if shares[usual] or shares[best] < 0.5:
        evidence = Evidence.SLIGHT if shares[usual] > _SELDOM else Evidence.POSSIBLE
        return first if shares[first] else usual, evidence
    if first != best and shares[best] < 0.9:
        return first, Evidence.POSSIBLE
    is_common = best in convention.other_ups
    is_plumb = bool(standing(best, _PLUMB).sum() > 0.7 * seen)
    if ups[best] @ ups[usual] < 0:
        evidence = _evidence_against_head_down(body, ups[best], is_common, is_plumb)
    else:
        evidence = _evidence_against_lying(body, best, is_common, is_plumb, best in floors)
    is_unreliable = span != "trunk" or seen < len(body.poses) / 2 or (floors and best not in floors)
    return best, min(evidence, Evidence.LIKELY) if is_unreliable else evidence


def _evidence_against_head_down(
    body: Body, up: Floats, is_common: bool, is_plumb: bool
) -> Evidence:
    """A picture shows head down whoever lies towards the camera, but foreshortened."""
    is_tall = body.along("trunk", up) > 0.8 and not body.along("legs", up) < 1.1
    is_handstand = body.along("arms", up) < -0.6
    if not is_handstand and (is_common or (is_tall and (is_plumb or body.dims == 3))):
        return Evidence.CLEAR
    return Evidence.LIKELY if is_tall else Evidence.POSSIBLE


def _evidence_against_lying(
    body: Body, best: str, is_common: bool, is_plumb: bool, is_on_floor: bool
) -> Evidence:
    """Return how sure it is that a body which stays level in the usual axes stands along `best`."""
    ups, usual = _UPS[body.dims], body.layout.axes.up
    up, usual_up = ups[best], ups[usual]
    rivals = [usual_up, *(ups[one] for one in ("y", "-y", "z") if is_common and body.dims == 3)]
    is_propped = any(_is_propped(body, rival) for rival in rivals if rival @ up == 0)
    if is_propped or (body["trunk"] @ usual_up > 0.6 * body.length("trunk")).mean() > 0.1:
        return Evidence.POSSIBLE  # push-ups and sit-ups
    spans = ("trunk", "legs", "hands", "hips")
    if not any(spread(axis) > 0.1 * body.size for span in spans for axis in body[span].T):
        return Evidence.LIKELY  # standing still and lying still look alike
    if is_common and body.dims == 3:
        may_crawl = usual == "y" and body.along("arms", usual_up) > 0.15
        is_clear = is_on_floor or not (may_crawl or _rests_within(body, usual_up, 2.5))
    elif is_common:
        is_clear = spread(body["hips"] @ usual_up) < 0.8 * body.size  # it is no fall from a bed
    else:
        # Nobody reaches through what they lie on, and whoever stands keeps their feet in place.
        is_level = abs(body.along("trunk", usual_up) + body.along("legs", usual_up)) < 0.25
        is_planted = spread(body["ankles"] @ usual_up) < 0.2 * body.size
        is_clear = is_plumb and is_level and is_planted and spread(_lowest(body, up)) < 0.12
        is_clear &= spread(_lowest(body, usual_up)) > 0.25
    return Evidence.CLEAR if is_clear else Evidence.LIKELY


def _lowest(body: Body, up: Floats) -> Floats:
    return np.fmin.reduce(body.poses @ up, axis=1) / body.size


def _rests_within(body: Body, up: Floats, height: float) -> bool:
    """Return whether the body is above 0 along `up`, and reaches down to `height` trunks."""
    return -0.3 < median(_lowest(body, up)) < height and body.along("hips", up) > 0.05


def _is_floor(body: Body, up: Floats) -> bool:
    return _rests_within(body, up, 0.3) and spread(_lowest(body, up)) < 0.4


def _is_propped(body: Body, up: Floats) -> bool:
    """Return whether hands and feet are level below the shoulders, as in a push-up."""
    arms, whole = body.along("arms", up), body.along("trunk", up) + body.along("legs", up)
    return arms > 0.25 and whole > 0.15 and abs(arms - whole) < 0.6
