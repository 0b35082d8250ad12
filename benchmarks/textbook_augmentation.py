"""Both papers' augmentations written the usual way: NumPy, one clip at a time, in a Dataset.

A clip is (frames, people, joints, 3), already normalised, with zeros for an absent body.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d
from scipy.spatial.transform import Rotation
from torch.utils.data import Dataset, get_worker_info

from skelrec.layouts import Layout

Array = NDArray[np.floating]
Random = np.random.Generator


def resize(x: Array, frames: int) -> Array:
    position = np.clip((np.arange(frames) + 0.5) * len(x) / frames - 0.5, 0, len(x) - 1)
    share = (position % 1)[:, None, None, None]
    return x[position.astype(int)] * (1 - share) + x[np.ceil(position).astype(int)] * share


def pad_crop(x: Array, random: Random) -> Array:
    pad = len(x) // 6
    start = random.integers(2 * pad + 1)
    return np.pad(x, [(pad, pad), (0, 0), (0, 0), (0, 0)], "symmetric")[start : start + len(x)]


def crop_resize(x: Array, random: Random) -> Array:
    length = min(len(x), max(64, int(random.uniform(0.1, 1) * len(x))))
    start = random.integers(len(x) - length + 1)
    return resize(x[start : start + length], 64)


def shear(x: Array, amount: float, random: Random) -> Array:
    matrix = random.uniform(-amount, amount, (3, 3))
    np.fill_diagonal(matrix, 1)
    return x @ matrix


def rotate(x: Array, other_degrees: float, random: Random) -> Array:
    angles = random.uniform(0, other_degrees, 3)
    angles[random.integers(3)] = random.uniform(0, 30)
    return x @ Rotation.from_euler("xyz", angles, degrees=True).as_matrix()


def add_noise(x: Array, deviation: float, random: Random) -> Array:
    return x + random.normal(0, deviation, x.shape) * x.any(axis=-1, keepdims=True)


def strong(x: Array, random: Random) -> Array:
    """Paper 1's query branch."""
    x = shear(pad_crop(x, random), 0.5, random)
    if random.random() < 0.5:
        x = rotate(x, 0, random)
    pick = random.integers(8)
    if pick == 0:
        x = add_noise(x, 0.05, random)
    elif pick == 1:
        kernel = np.exp(-(np.arange(-7, 8) ** 2) / (2 * random.uniform(0.1, 2) ** 2))
        x = convolve1d(x, kernel / kernel.sum(), axis=0, mode="nearest")
    elif pick == 2:
        frames = random.permutation(len(x))[: random.integers(20, 51)]
        x[frames[:, None], :, random.permutation(x.shape[2])[: random.integers(5, 16)]] = 0
    elif pick == 3:
        x[..., random.integers(3)] = 0
    return x


def local(x: Array, random: Random) -> Array:
    x = crop_resize(x, random)
    if random.random() < 0.5:
        return shear(x, 1, random)
    joints = random.permutation(x.shape[2])[:15]
    x[:, :, joints] = x[:, :, joints] @ random.uniform(-1, 1, (3, 3)) * random.integers(2)
    return x


def extreme(x: Array, layout: Layout, random: Random) -> Array:
    x = shear(crop_resize(x, random), 0.5, random)
    if random.random() < 0.5:
        x = x[:, :, list(layout.mirror)]
    x = rotate(x, 1, random)
    if random.random() < 0.5:
        x = add_noise(x, 0.01, random)
    return x[::-1] if random.random() < 0.5 else x


def hidden_parts(x: Array, layout: Layout, random: Random) -> Array:
    """The motion-topology mask: one on two parts of the first body in each of eight segments."""
    parts = [list(part) for part in layout.parts.values()]
    steps = np.abs(np.diff(x[:, 0], axis=0))
    steps = np.concatenate([steps[:1], steps])
    hidden = np.zeros_like(x[..., :1])
    for start in range(0, 64, 8):
        intensity = steps[start : start + 8].mean(axis=(0, 2))
        motion = np.exp(intensity / (0.8 * intensity.max() + 1e-10))
        p = np.array([0.6 / len(parts) + 0.4 * motion[part].sum() / motion.sum() for part in parts])
        for part in random.choice(len(parts), 2, replace=False, p=p / p.sum()):
            hidden[start : start + 8, 0, parts[part]] = 1
    return hidden


class AugmentedClips(Dataset[list[Array]]):
    """Yields Paper 1's query and key, or Paper 2's query, key, target, mask and extreme view."""

    def __init__(self, clips: Sequence[Array], layout: Layout, method: str) -> None:
        self.clips = [resize(x, 50) for x in clips] if method == "asymmetric" else clips
        self.layout, self.method = layout, method

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> list[Array]:
        worker = get_worker_info()
        x, random = self.clips[index], np.random.default_rng([index, worker.seed if worker else 0])
        if self.method == "asymmetric":
            views = [strong(x, random), shear(pad_crop(x, random), 0.5, random)]
        else:
            target = shear(crop_resize(x, random), 1, random)
            hidden = hidden_parts(target, self.layout, random)
            views = [local(x, random), local(x, random), target, hidden]
            views.append(extreme(x, self.layout, random))
        return [view.astype(np.float32) for view in views]
