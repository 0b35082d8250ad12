"""The sequences of augmentations that each paper feeds to its networks."""

from collections.abc import Callable, Collection
from functools import partial

from torch import Tensor

from skelrec_pretrain.augment import spatial, temporal
from skelrec_pretrain.augment.draws import chance, either, integers
from skelrec_pretrain.config import Augmentation, Config, Restyling, TopomaskConfig

_ONE_OF: tuple[Augmentation, ...] = ("noise", "blur", "joint_mask", "channel_mask")


def by_name(config: Config) -> dict[Augmentation, Callable[[Tensor], Tensor]]:
    """Paper 1's seven augmentations, at the configured strengths."""
    return {
        "crop": temporal.pad_crop,
        "shear": partial(spatial.shear, amount=config.shear),
        "rotate": partial(spatial.rotate, degrees=config.rotate_degrees),
        "noise": partial(spatial.add_noise, deviation=config.noise),
        "blur": partial(temporal.blur, normalised=config.blur_normalised),
        "joint_mask": spatial.mask_joints,
        "channel_mask": spatial.mask_channel,
    }


def restyle(x: Tensor, config: Restyling) -> Tensor:
    """The same action by someone of another build and pace; the `paper` presets leave it as is."""
    if config.swing:
        x = temporal.swing(x, config.swing)
    if config.drift:
        x = temporal.drift(x, config.drift)
    if config.warp:
        x = temporal.warp(x, config.warp)
    if config.turn_degrees:
        x = spatial.turn(x, config.turn_degrees)
    if config.stretch:
        x = spatial.stretch(x, config.stretch)
    return spatial.shift_joints(x, config.posture) if config.posture else x


def branch(x: Tensor, names: Collection[Augmentation], config: Config) -> Tensor:
    """Paper 1: crop, shear, rotate half the time, and half the time exactly one of the rest."""
    augment = by_name(config)
    if "crop" in names:
        x = augment["crop"](x)
    if "shear" in names:
        x = augment["shear"](x)
    if "rotate" in names:
        x = either(chance(x, 0.5), augment["rotate"](x), x)
    rest = [name for name in _ONE_OF if name in names]
    if rest:
        pick, plain = integers(x, 0, 2 * len(rest) - 1), x
        for index, name in enumerate(rest):
            x = either(pick == index, augment[name](plain), x)
    return x


def local(cropped: Tensor, config: TopomaskConfig) -> Tensor:
    """Paper 2: jitter the joints of a cropped clip, or else shear it."""
    sheared = spatial.shear(cropped, config.local_shear)
    return either(chance(cropped, config.jitter_chance), spatial.jitter_joints(cropped), sheared)


def extreme(cropped: Tensor, mirror: Tensor, config: TopomaskConfig) -> Tensor:
    """Paper 2: shear, swap sides, rotate, add noise to and reverse a cropped clip."""
    x = spatial.shear(cropped, config.shear)
    x = spatial.swap_sides(x, mirror, config.flip_chance)
    x = spatial.rotate(x, config.rotate_degrees, other_degrees=1)
    x = either(chance(x, 0.5), spatial.add_noise(x, config.noise), x)
    x = temporal.reverse(x, config.reverse_chance)
    for name in config.extreme_extras:
        x = either(chance(x, 0.5), by_name(config)[name](x), x)
    return x
