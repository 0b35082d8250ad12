"""Windows cut from scenes on the training device, and what each should score."""

from typing import NamedTuple

import torch
from torch import Tensor

from recipe.classes import CLASSES, LABELS
from recipe.editing import FPS
from recipe.scenes import METRES, Scenes
from recipe.training import bodies, cameras, estimators
from recipe.training.draws import Draws
from recipe.training.targets import Stretches, Targets, by_label, targets_of


class Batch(NamedTuple):
    """Four windows of each scene: two cuts, each by two people before two sensors.

    Rows i and i + N/2 are the same cut, and rows i and i + N/4 are two cuts of one scene.

    Attributes:
        bounds: (N, 2), each window's first and last moment within its scene, in frames.
        true_clock: whether `duration_s` is free of a wrongly assumed frame rate.
        true_poses: (N, frames / 4, 39), the body without noise, in its own axes.
    """

    joints: Tensor
    duration_s: Tensor
    targets: Targets
    bounds: Tensor
    true_clock: Tensor
    true_poses: Tensor


class Windows:
    """A source of batches for `Trainer`, whose examples are scenes."""

    def __init__(self, scenes: Scenes, frames: int, dims: int, device: torch.device) -> None:
        self.frames, self.dims, self.device = frames, dims, device
        self.joints, self.postures, self.lengths, self.stretches = (
            torch.from_numpy(array).to(device)
            for array in (scenes.joints, scenes.postures, scenes.lengths, scenes.stretches)
        )
        self.offsets = self.lengths.cumsum(0) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, indices: Tensor) -> Batch:
        scenes = indices.repeat(4)
        draws, frames = Draws(len(scenes), self.device), self.frames
        stretches = Stretches.of(self.stretches[scenes])
        last = self.lengths[scenes, None] - 1.0
        bounds, held = (
            part[: len(scenes) // 2].repeat(2, 1) for part in _cuts(stretches, last, draws)
        )
        bounds = bounds + draws.normal(0.025, 2) * bounds.diff()
        bounds = bounds.clamp(min=0).minimum(last)
        whole = bounds + held * draws.constant(-1, 1)

        hurry = by_label([kind.hurry for kind in CLASSES.values()], stretches.label[:, 0], 1.7)
        tempo = draws.normal(0.17).exp() * hurry ** draws.uniform(-0.4, 1).relu()
        seconds = (whole.diff()[:, 0] / FPS / tempo).clamp(min=0.25)
        rate = torch.where(draws.chance(0.5), draws.uniform(24, 31), draws.log_uniform(7, 30))
        # A file without times is taken for 30 frames a second, whatever its rate. But lying down
        # at three times the pace is a fall, and no model could tell.
        untimed = draws.chance(0.28) & (stretches.label[:, 0] != LABELS.index("lie down"))
        true_rate = torch.where(draws.chance(0.5), draws.uniform(9, 15), draws.log_uniform(9, 62))
        rate = torch.where(untimed, true_rate, rate)
        duration_s = torch.where(untimed, seconds * rate / FPS, seconds)

        # Only the first `count` frames are the sensor's; resampling spreads them over the rest.
        count = (seconds * rate).round().clamp(4, frames)[:, None]
        progress = ((torch.arange(frames, device=self.device) + 0.5) / count).clamp(max=1)
        motion = self._at(scenes, _warped(progress, whole, bounds, draws))
        motion = bodies.restyled(motion, draws)
        spread = ((torch.arange(frames, device=self.device) + 0.5) * count / frames - 0.5).clamp(
            min=0
        )
        spread = spread.minimum(count - 1)
        true_poses = bodies.own_view(estimators.resampled(motion, spread[:, 2::4]))

        view = cameras.viewed(bodies.rebuilt(motion, self.dims, draws), self.dims, draws)
        joints = estimators.estimated(view, self.dims, seconds[:, None] / count, draws)
        joints = estimators.resampled(joints, spread)
        seen = bodies.shares_seen(true_poses, ~joints[:, 2::4, :, 0].isnan())
        posture = self.postures[self.offsets[scenes] + bounds[:, 1].long()].long()
        targets = targets_of(stretches, bounds, whole, posture, seen)
        return Batch(joints[:, :, None], duration_s, targets, bounds, ~untimed, true_poses)

    def _at(self, scenes: Tensor, times: Tensor) -> Tensor:
        """Return (N, frames, 13, 3) in metres, at fractional frames of each scene."""
        before = times.floor()
        rows = self.offsets[scenes, None] + before.long()
        first, second = (self.joints[at].float() for at in (rows, rows + (times > before)))
        return first.lerp(second, (times - before)[..., None, None]) * METRES


def _cuts(stretches: Stretches, last: Tensor, draws: Draws) -> tuple[Tensor, Tensor]:
    """Return (N, 2) bounds in frames, and for how long the first and last pose are held."""
    start, end, cycle = stretches.start[:, :1], stretches.end[:, :1], stretches.cycle[:, :1]
    length, outward = end - start, draws.constant(-1, 1)
    action = torch.cat([start, end], 1)

    # Of an ongoing action, any part of a cycle or more serves as the action.
    part = (
        cycle
        * draws.uniform(0.85, 1.2, 1)
        * (length / cycle.clamp(min=1)) ** draws.uniform(0, 1, 1) ** 1.5
    )
    part = part.minimum(length)
    first = start + (length - part) * draws.uniform(-0.15, 1.15, 1).clamp(0, 1)
    action = torch.where(cycle > 0, torch.cat([first, first + part], 1), action)

    near = action + stretches.margins[:, 0] * outward
    near = near + draws.normal(0.14, 2) * near.diff()
    margins = draws.uniform(-0.12, 0.2, 2) + draws.chance(0.3, 2) * draws.uniform(0, 0.9, 2)
    clip = action + margins * action.diff() * outward
    with_rests = torch.cat([start, end], 1) + draws.uniform(0, 1.3 * FPS, 2) * outward
    clip = torch.where(draws.chance(0.35, 1), with_rests, clip)
    centre = start - 1.5 * FPS + (length + 3 * FPS) * draws.uniform(0, 1, 1)
    anywhere = centre + outward * draws.log_uniform(0.4, 6.5, 1) * (FPS / 2)

    kind = draws.uniform(0, 1, 1)
    bounds = torch.where(kind < 0.25, near, torch.where(kind < 0.6, clip, anywhere))
    bounds = bounds.clamp(min=0).minimum(last).sort(dim=1).values
    padded = (kind > 0.55) & (kind < 0.6)
    held = padded * draws.uniform(0, 4 * FPS, 1) * draws.uniform(0.3, 1.2, 2)
    frozen = kind > 0.985  # one pose alone, from which a stream asks for a still person's posture
    bounds = torch.where(frozen, bounds[:, 1:], bounds)
    return bounds, held + frozen * draws.uniform(0.2 * FPS, FPS, 2)


def _warped(progress: Tensor, whole: Tensor, bounds: Tensor, draws: Draws) -> Tensor:
    """Return the moments to sample: at an uneven pace, and held outside the bounds."""
    for order, deviation in ((1, 0.04), (2, 0.022), (3, 0.012)):
        progress = progress + draws.normal(deviation, 1) * (order * torch.pi * progress).sin()
    return (whole[:, :1] + progress * whole.diff()).clamp(bounds[:, :1], bounds[:, 1:])
