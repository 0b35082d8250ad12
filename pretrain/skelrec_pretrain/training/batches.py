"""A whole set of clips held on the training device, served as normalised batches."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from skelrec.errors import DeviceError
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.config import Config, TopomaskConfig

_WINDOW_SPREAD = (0.5, 1.5)  # a window's duration, as a multiple of the nominal one


class Batch(NamedTuple):
    joints: Tensor  # (N, frames, people, joints, dims), normalised; zeros where missing
    lengths: Tensor  # (N,) the number of recorded frames behind each clip
    duration_s: Tensor  # (N,)


class ClipBank:
    """Resamples clips by time and normalises them, exactly as an exported model's input is.

    A recording longer than `longest_s` counts as one example for every `window_s` of it, and
    each such example is a fresh random window.
    """

    def __init__(
        self,
        clips: ClipSet,
        normaliser: nn.Module,
        frames: int,
        device: torch.device,
        longest_s: float = float("inf"),
        window_s: float = 3.0,
    ) -> None:
        self.normaliser, self.frames, self.window_s = normaliser.to(device), frames, window_s
        lengths = clips.spans[:, 1] - clips.spans[:, 0]
        first_frame = lengths.cumsum() - lengths
        # Only the bodies that are there are stored, after one row of NaN that stands for the rest.
        # The unused end of `poses` is never touched, so it takes no memory.
        pose = (len(clips.layout), clips.layout.dims)
        poses = np.empty((1 + lengths.sum() * clips.people, *pose), np.float32)
        poses[0], rows = np.nan, 1
        first_row = np.zeros((len(clips), clips.people), np.int64)
        # One clock runs through all clips, so that one search finds every frame of a batch.
        time_s, duration_s, clock_s = np.empty(lengths.sum()), np.empty(len(clips)), 0.0
        for index, (start, length) in enumerate(zip(first_frame, lengths, strict=True)):
            clip = clips.clip(index)
            time_s[start : start + length] = clip.time_s - clip.time_s[0] + clock_s
            duration_s[index] = clip.duration_s
            clock_s += clip.duration_s + 1
            for person in range(clips.people):
                if not np.isnan(clip.joints[:, person]).all():
                    poses[rows : rows + length] = clip.joints[:, person]
                    first_row[index, person], rows = rows, rows + length
        is_long = duration_s > longest_s
        examples = np.where(is_long, np.round(duration_s / window_s), 1).astype(np.int64)

        def held(array: NDArray[Any]) -> Tensor:
            try:
                return torch.from_numpy(array).to(device)
            except torch.OutOfMemoryError:
                raise DeviceError(
                    f"{clips.source}: its {poses[:rows].nbytes / 1e9:.1f} GB of joints do not fit "
                    "in the GPU's free memory"
                ) from None

        self.poses, self.first_row = held(poses[:rows]), held(first_row)
        self.time_s, self.first_frame, self.lengths = held(time_s), held(first_frame), held(lengths)
        self.duration_s, self.is_long = held(duration_s), held(is_long)
        self.clip_of = held(np.repeat(np.arange(len(clips)), examples))

    @classmethod
    def for_pretraining(
        cls, clips: ClipSet, normaliser: nn.Module, config: Config, device: torch.device
    ) -> "ClipBank":
        frames = config.source_frames if isinstance(config, TopomaskConfig) else config.frames
        return cls(clips, normaliser, frames, device, config.longest_clip_s, config.window_s)

    def __len__(self) -> int:
        return len(self.clip_of)

    @torch.no_grad()
    def batch(self, indices: Tensor) -> Batch:
        clip = self.clip_of[indices]
        whole_s = self.duration_s[clip]
        window_s = torch.empty_like(whole_s).uniform_(*_WINDOW_SPREAD) * self.window_s
        duration_s = torch.where(self.is_long[clip], window_s.minimum(whole_s), whole_s)
        shift_s = (torch.rand_like(whole_s) - 0.5) * (whole_s - duration_s)
        spread = (torch.arange(self.frames, device=clip.device).double() + 0.5) / self.frames - 0.5
        joints = self._sampled(clip, shift_s[:, None] + spread * duration_s[:, None])
        lengths = self.lengths[clip] * (duration_s / whole_s)
        return Batch(self.normaliser(joints), lengths.float(), duration_s.float())

    def _sampled(self, clip: Tensor, from_middle_s: Tensor) -> Tensor:
        """Raw joints at (N, frames) times, measured from the middle of each clip."""
        first = self.first_frame[clip, None]
        last = first + self.lengths[clip, None] - 1
        start_s, end_s = self.time_s[first], self.time_s[last]
        wanted_s = ((start_s + end_s) / 2 + from_middle_s).clamp(start_s, end_s)
        before = torch.searchsorted(self.time_s, wanted_s, right=True) - 1
        after = before + (wanted_s > self.time_s[before])
        gap_s = (self.time_s[after] - self.time_s[before]).clamp(min=1e-9)
        share = ((wanted_s - self.time_s[before]) / gap_s).float()

        def poses(frame: Tensor) -> Tensor:
            first_row = self.first_row[clip, None]
            rows = (first_row + (frame - first)[..., None]) * (first_row > 0)
            return self.poses.index_select(0, rows.flatten()).unflatten(0, rows.shape)

        return poses(before).lerp_(poses(after), share[..., None, None, None])
