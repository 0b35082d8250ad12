"""Stretches of motion capture, labelled by rules from each take's description and motion."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy.signal import find_peaks

from recipe.classes import OTHER, UNLABELLED
from recipe.editing import (
    ANKLES,
    FPS,
    HEAD,
    HIPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    across,
    lengths,
    middle,
    postures,
    stretched,
)
from skelrec.base.arrays import Floats

Labelled = tuple[str, Floats]

_ODD_GAIT = (
    "back|side|crawl|jump|stair|pick|punch|kick|sit|crouch|bent|mummy|zombie|wild|arms|shake|five"
    "|catch|ladder|step|ball|stealth|sneak|duck|stretch|dive|roll|over|wide|cross|drunk|mickey"
    "|skip|hop|leap|put down|vignettes|sweep"
    "|hair|chicken|dinosaur|cat |creep|uneven|seat|frankenstein|spastic"
)
# A take that may hold one of the classes cannot serve as an example of something else.
_MAY_BE_A_CLASS = (
    "walk|run|jog|jump|hop|sit|stool|chair|stand|pick|bend|bow$|lift|kick|geri|throw|toss|pitch"
    "|wav|drink|chug|sip|mug|phone|squat|fall|slip|unknown|story|march|pacing|navigate|wait|idle"
    "|step|range ?of|calibration|placing|catch|turn|creep|limp|^[0-9]|forward|start|stop|signals"
    "|pose|window|sneak|^(childish|clumsy|cool|depressed|elated|elderly|joy|lavish|painful|relaxed)"
    "|^(rushed|sexy|shy|mope|carry|slope|motorcycle)"
    "|punch|box|oiduki|bassai|empi|heian|lay|lie|get up|flex|weight|random|urban|look|sway"
)


def labelled_stretches(description: str, take: Floats, rng: Generator) -> Iterator[Labelled]:
    """Yield the actions that a take plainly shows, and stretches that show none of the classes."""
    text = description.casefold()

    def says(pattern: str) -> bool:
        return re.search(pattern, text) is not None

    if says("walk|pacing|march") and not says(f"run|{_ODD_GAIT}"):
        yield from (("walk", part) for part in _windows(take, 1.2, 6, rng) if _speed(part) > 0.3)
    if says("run|jog") and not says(f"walk|{_ODD_GAIT}"):
        yield from (("run", part) for part in _windows(take, 0.8, 3, rng) if _speed(part) > 1.6)
    for label, pattern, find in _EVENTS:
        if says(pattern):
            yield from ((label, part) for part in find(take, rng))
    if says("sit|chair") and not says("ground|climb|subject|stretch|low sit"):
        yield from _seat_changes(take, rng)
    if says("get(ting)? up.*(floor|ground|down|side)|lay(ing)? down|^lie|to lie"):
        yield from _floor_changes(take, rng)
    if says("fall on face|peelslip|rugpull"):
        yield "fall", take
    if says("^wav(e|ing)"):
        yield "high arm wave", take
    if says("^boxing|^punching"):
        yield from (("punch", part) for part in _windows(take, 1.5, 4, rng) if _punches(part))
    if says("^wait|^look(ing)?( around)?$|^stand(ing)?( still)?$|^idle|^sway|^normal wait"):
        yield from (
            ("standing still", part) for part in _windows(take, 2, 6, rng) if _speed(part) < 0.15
        )
    if says("^sit|channel surf|typing|sitting"):
        parts = _windows(take, 2, 5, rng)
        yield from (("sitting still", part) for part in parts if (postures(part) == 1).all())
    may_be_a_class = says(_MAY_BE_A_CLASS)
    for part in _windows(take, 1.2, 5, rng):
        stray = lengths(part - part.mean(axis=0)).max()
        if stray > 0.2:
            yield UNLABELLED, part
        if (
            stray < 0.12
            and _is_upright(part)
            and _height(part, WRISTS).max() < _head(part).min() - 0.4
        ):
            thighs = _thigh_drop(part)
            if thighs.min() > 0.38 or thighs.max() < 0.2:
                yield "standing still" if thighs.min() > 0.38 else "sitting still", part
        elif not may_be_a_class and stray > 0.2 and not _looks_like_a_class(part):
            yield OTHER, part


def _windows(take: Floats, shortest_s: float, longest_s: float, rng: Generator) -> Iterator[Floats]:
    for _ in range(1 + min(12, int(len(take) / FPS / shortest_s / 2))):
        frames = min(len(take), int(rng.uniform(shortest_s, longest_s) * FPS))
        start = rng.integers(len(take) - frames + 1)
        if frames >= 0.8 * shortest_s * FPS:
            yield take[start : start + frames]


def _height(take: Floats, pair: list[int]) -> Floats:
    return take[:, pair, 1].max(axis=1)


def _head(take: Floats) -> Floats:
    return take[:, HEAD, 1]


def _thigh_drop(take: Floats) -> Floats:
    return (middle(take, HIPS) - middle(take, KNEES))[:, 1]


def _is_upright(take: Floats) -> bool:
    return bool((_head(take) - middle(take, HIPS)[:, 1]).min() > 0.6)


def _speed(take: Floats) -> float:
    return float(lengths(np.diff(middle(take, HIPS)[::5, ::2], axis=0)).mean() * FPS / 5)


def _punches(part: Floats) -> bool:
    reach = lengths((part[:, WRISTS] - part[:, SHOULDERS])[..., ::2]).max(axis=1)
    return len(find_peaks(reach, height=0.45, prominence=0.12)[0]) >= len(part) / FPS * 0.8


def _looks_like_a_class(part: Floats) -> bool:
    """Walking about with the hands low, or a dip between two upright poses."""
    hands_low = (_height(part, WRISTS) - _head(part)).max() < -0.45
    dips = min(_head(part)[0], _head(part)[-1]) - _head(part).min() > 0.3
    return bool(dips or (hands_low and _speed(part) > 0.25 and _is_upright(part)))


def _around(
    signal: Callable[[Floats], Floats], prominence: float, least_s: float, most_s: float
) -> Callable[[Floats, Generator], Iterator[Floats]]:
    """Return a finder of a signal's peaks, which adds a margin in this range on either side."""

    def find(take: Floats, rng: Generator) -> Iterator[Floats]:
        _, found = find_peaks(signal(take), prominence=prominence, width=0, wlen=10 * FPS)
        for left, right in zip(found["left_ips"], found["right_ips"], strict=True):
            for before, after in rng.uniform(least_s, most_s, (3, 2)) * FPS:
                if right - left < 4 * FPS:
                    yield take[max(0, int(left - before)) : int(right + after)]

    return find


def _overarm(take: Floats) -> Floats:
    wrists = take[:, WRISTS] - take[:, HEAD, None]
    leads = (wrists[..., 1] > -0.15) & (wrists[..., ::-1, 1] < -0.4)  # a catch takes both hands
    return (lengths(np.gradient(wrists, axis=0)) * FPS * leads).max(axis=1)


def _jack(take: Floats) -> Floats:
    overhead = take[:, WRISTS, 1].min(axis=1) > _head(take)
    hopping = np.convolve(np.abs(np.gradient(lengths(across(take, ANKLES)))), np.ones(FPS), "same")
    return (overhead & (hopping[: len(take)] > 0.5)).astype(np.float32)


def _squat(take: Floats) -> Floats:
    """How low the hips are, while both feet are down and the trunk is fairly upright."""
    hips, floor = middle(take, HIPS)[:, 1], np.median(_height(take, ANKLES))
    return -np.maximum(hips, _head(take) - 0.74) - np.maximum(_height(take, ANKLES) - floor, 0)


_EVENTS = (
    (
        "bend",
        "pick(ing)? ?(box )?up(?! .*stool)|^bend|^bow$|placing|^lift box",
        _around(lambda take: -_head(take), 0.35, 0.4, 1.6),
    ),
    (
        "jump",
        "^(forward |high |2 foot |2 |long )?jump(forward|ing heights| distances)?$"
        "|hop forward|up and down, hop",
        _around(_head, 0.2, 0.4, 0.8),
    ),
    (
        "forward kick",
        "^kick(ing)?$|soccer|front kick",
        _around(lambda take: _height(take, ANKLES), 0.4, 0.5, 1.1),
    ),
    ("side kick", "yokogeri", _around(lambda take: _height(take, ANKLES), 0.5, 0.5, 1.1)),
    (
        "high throw",
        "^throw|and throw|football - throw, catch \\(|baseball pitch",
        _around(_overarm, 3, 0.6, 1.1),
    ),
    (
        "drink",
        "^drink|soda$|chug|sip|drink soda",
        _around(
            lambda take: -lengths(take[:, WRISTS] - take[:, HEAD, None]).min(axis=1), 0.2, 0.3, 1
        ),
    ),
    ("squat", "squats", _around(_squat, 0.33, 0.3, 0.7)),
    ("jumping jacks", "jumping jacks", _around(_jack, 0.5, 0.35, 0.5)),
)


def _seat_changes(take: Floats, rng: Generator) -> Iterator[Labelled]:
    seated = _thigh_drop(take) < 0.28
    for frame in np.flatnonzero(np.diff(seated)):
        for before, after in (rng.uniform(0.6, 1.6, (3, 2)) * FPS).astype(int):
            part = take[max(0, frame - before) : frame + after]
            drop = _thigh_drop(part)
            if abs(drop[-1] - drop[0]) > 0.17 and abs(_head(part)[-1] - _head(part)[0]) > 0.2:
                yield "sit down" if drop[-1] < drop[0] else "stand up", part


def _floor_changes(take: Floats, rng: Generator) -> Iterator[Labelled]:
    """Getting up is no class. Backwards it is lying down, and backwards and fast, a fall."""
    lying = postures(take) == 2
    lying &= _head(take) - take[..., 1].min() < 0.5
    yield from (
        ("lying still", part) for part in _windows(take[lying], 1, 3, rng) if _is_still(part)
    )
    for motion, down in ((take, np.flatnonzero(lying)), (take[::-1], np.flatnonzero(lying[::-1]))):
        if not len(down) or not down[0]:
            continue
        height = _head(motion)[: down[0]] - motion[..., 1].min()
        if height.max() < 0.7:
            continue
        start = np.flatnonzero(height > 0.95 * height.max())[-1]
        descent = motion[max(0, start - FPS // 3) : down[0] + FPS // 2]
        yield OTHER, descent[::-1]
        from_standing = height.max() > 1.3
        for seconds in rng.uniform(3, 5, 3) + 1.5 * from_standing:
            yield "lie down", stretched(descent, int(seconds * FPS))
        for seconds in rng.uniform(1.3, 2.9, 2 * from_standing):
            yield "fall", stretched(descent, int(seconds * FPS))


def _is_still(part: Floats) -> bool:
    return bool(lengths(part - part.mean(axis=0)).max() < 0.15)
