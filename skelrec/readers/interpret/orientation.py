"""Which way is up, and the handedness, from how a body stands.

Someone who lies down looks like someone who stands along another axis, so the tool's convention
holds unless the body clearly contradicts it.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.layouts.axes import Axes
from skelrec.readers.interpret.body import Body, median, spread
from skelrec.readers.options import ReadOptions

_UPS = {
    dims: {
        sign + axis: np.eye(dims, dtype=np.float32)[column] * (-1 if sign else 1)
        for column, axis in enumerate("xyz"[:dims])
        for sign in ("", "-")
    }
    for dims in (2, 3)
}
_COMMON_UPS = ("y", "-y", "z")  # of 3D tools
_UPRIGHT, _PLUMB = 0.7, 0.94  # cosines of the trunk's lean
# How far knees, toes, nose and hands together must lie behind the body, in trunks.
_BACKWARDS, _MAYBE_BACKWARDS = 0.2, 0.03


class Orientation(NamedTuple):
    """The axes to read with, any others that may be right, and notes on the choice."""

    axes: Axes
    others: tuple[Axes, ...] = ()
    notes: tuple[str, ...] = ()


def stated_axes(usual: Axes, options: ReadOptions, dims: int) -> Axes:
    """Return `usual` with what the options state. A 2D tool's reflection goes with its own up."""
    up = options.up or usual.up
    left = usual.left_handed and (dims == 3 or up == usual.up)
    return Axes(up, options.left_handed or (left and not options.right_handed))


def orient(
    body: Body, options: ReadOptions, is_firm: bool, is_fixed: bool, is_named: bool
) -> Orientation:
    """Return the axes of a body whose layout gives the convention.

    Args:
        is_firm: the layout belongs to one sensor or to pictures, which rarely use other axes.
        is_fixed: the user described the layout, so other axes are only ever suggested.
    """
    usual = body.layout.axes
    is_hand_stated = options.left_handed or options.right_handed
    up, other_up = options.up or usual.up, None
    notes: tuple[str, ...] = ()
    if not options.up:
        best, is_clear = _find_up(body, usual.up, is_firm)
        if best != up and is_clear and not is_fixed:
            up, notes = best, (f"the body stands along {best}, so that is taken as up (--up)",)
        elif best != up:
            other_up = best
            notes = (f"the body is never upright; if it in fact stands, pass --up {best}",)

    if body.dims == 2:

        def seen_from_the_front(up: str) -> Axes:
            if is_hand_stated or options.up or up == usual.up:
                return stated_axes(Axes(up, usual.left_handed and up == usual.up), options, 2)
            # A reflection only shows the same motion from behind, and most people face the camera.
            rightwards = Axes(up).to_standard(np.eye(2, dtype=np.float32))[:, 0]
            facing = body.along("across", rightwards)
            return Axes(up, facing < (0.2 if up == "-x" else -0.2))

        axes = seen_from_the_front(up)
        if notes and axes == Axes("-x", left_handed=True) != usual:
            notes = ("the body stands along -x, so the columns are taken as y, x (--up)",)
        return Orientation(axes, (seen_from_the_front(other_up),) if other_up else (), notes)

    # Of the tools that share a skeleton, one with another up is no guide to the handedness.
    is_unsure = usual.left_handed and (is_named or not is_firm) and not is_fixed
    left = stated_axes(usual, options, 3).left_handed
    hands = [left]
    if not is_hand_stated:
        left = left and not (is_unsure and up != usual.up)
        cues = [-cue if left else cue for cue in body.ahead()]
        # A depth camera takes a back for a front, and then only the toes still point ahead.
        behind = 0 if cues[1] > 0.02 else -sum(cues)
        hands = [left]
        is_sure = behind > (0.08 if is_unsure else _BACKWARDS) and not 0 < abs(cues[1]) < 0.04
        if is_sure and not is_fixed:
            hands = [not left]
        elif behind > _MAYBE_BACKWARDS:
            hands = [left, not left]
        if hands[0] != usual.left_handed:
            own, other = ("left", "right") if hands[0] else ("right", "left")
            notes += (f"the axes are taken as {own}-handed (--{other}-handed)",)
    axes, *others = (Axes(*pair) for pair in product(filter(None, [up, other_up]), hands))
    return Orientation(axes, tuple(others), notes)


def _find_up(body: Body, usual: str, is_firm: bool) -> tuple[str, bool]:
    """Return the axis along which the body stands, and whether it cannot be lying instead."""
    ups = _UPS[body.dims]
    trunk = "trunk" if (body.length("trunk") > 0).any() else "neck"
    seen = np.count_nonzero(body.length(trunk) > 0)

    legs_length = np.where(body.length("legs") > body.size, body.length("legs"), np.nan)

    def standing(up: str, cosine: float = _UPRIGHT) -> float:
        upright = body[trunk] @ ups[up] > cosine * body.length(trunk)
        upright &= ~(body["legs"] @ ups[up] < _UPRIGHT**2 * legs_length)
        return np.count_nonzero(upright) / seen

    if not seen or standing(usual) > 0.9:
        return usual, True
    shares = {up: standing(up) for up in ups}
    best = max(shares, key=shares.__getitem__)
    # In a room's own axes the floor is at 0, which settles it even for a fall.
    floors = [
        up
        for up in ("yz" if body.dims == 3 else "")
        if _is_above_floor(body, ups[up], 0.3) and spread(_lowest(body, ups[up])) < 0.4
    ]
    floor = max(floors, key=shares.__getitem__, default=usual)
    if floors and usual not in floors and (shares[floor] or best[-1] == "x"):
        return floor, True
    if shares[usual] or shares[best] < 0.3:
        return usual, True
    if (
        trunk != "trunk"
        or seen < len(body.poses) / 2
        or shares[best] < 0.5
        or (floors and best not in floors)
    ):
        return best, False

    up = ups[best]
    is_common = not is_firm and (best in _COMMON_UPS if body.dims == 3 else best == "-x")
    is_plumb = standing(best, _PLUMB) > 0.7
    if up @ ups[usual] < 0:
        # A picture also shows head down whoever lies towards the camera, but foreshortened.
        trunk_height, leg_height = body.along("trunk", up), body.along("legs", up)
        is_tall = trunk_height > 0.8 and not leg_height < 1.1
        is_handstand = body.along("arms", up) < -0.6
        return best, not is_handstand and (is_common or (is_tall and (is_plumb or body.dims == 3)))

    levels = {usual, *(_COMMON_UPS if is_common and body.dims == 3 else ())}
    if any(_is_propped(body, ups[level]) for level in levels if ups[level] @ up == 0):
        return usual, True
    down = ups[usual]
    sits_up = np.count_nonzero(body["trunk"] @ down > 0.6 * body.length("trunk")) > 0.1 * seen
    is_still = not any(
        spread(body[span] @ axis) > 0.1 * body.size
        for span in ("trunk", "legs", "hands", "hips")
        for axis in ups.values()
    )
    if sits_up or is_still:
        return best, False
    if is_common and body.dims == 3:
        may_crawl = usual == "y" and body.along("arms", down) > 0.15
        return best, best in floors or not (may_crawl or _is_above_floor(body, down, 2.5))
    if is_common:
        return best, spread(body["hips"] @ down) < 0.8 * body.size  # no fall from a bed
    # Whoever lies cannot reach through what they lie on, and whoever stands keeps their feet put.
    reaches_through = spread(_lowest(body, down)) > 0.25 and spread(_lowest(body, up)) < 0.12
    is_planted = spread(body["ankles"] @ down) < 0.2 * body.size
    is_level = abs(body.along("trunk", down) + body.along("legs", down)) < 0.25
    return best, is_plumb and is_level and is_planted and reaches_through


def _lowest(body: Body, up: Floats) -> Floats:
    return np.fmin.reduce(body.poses @ up, axis=1) / body.size


def _is_above_floor(body: Body, up: Floats, highest: float) -> bool:
    """Return whether the body rests at 0 along `up`, or at most `highest` trunks above it."""
    lowest = _lowest(body, up)
    return -0.3 < median(lowest) < highest and body.along("hips", up) > 0.05


def _is_propped(body: Body, up: Floats) -> bool:
    """Return whether hands and feet are level below the shoulders, as in a push-up or a crawl."""
    arms, whole = body.along("arms", up), body.along("trunk", up) + body.along("legs", up)
    return arms > 0.25 and whole > 0.15 and abs(arms - whole) < 0.6
