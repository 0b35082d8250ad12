import numpy as np
import torch
from torch import nn

from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.training.batches import ClipBank
from training_data import KINECT2, waving_set

CPU = torch.device("cpu")


def set_of(clips):
    return ClipSet.from_clips(clips, KINECT2, [str(index) for index in range(len(clips))])


def test_a_batch_is_what_the_runtime_would_resample():
    random, source = np.random.default_rng(0), waving_set(8, people=2)
    uneven = [
        Clip(clip.joints, np.sort(random.uniform(0, 2, len(clip.time_s))))
        for clip in map(source.clip, range(8))
    ]
    clips = set_of([*uneven, Clip(uneven[0].joints[:1], np.zeros(1))])
    order = [8, 3, 0, 5, 4]
    batch = ClipBank(clips, nn.Identity(), 13, CPU).batch(torch.tensor(order))
    joints, duration_s = clips.select(order).resampled(13)
    np.testing.assert_allclose(batch.joints, joints, atol=1e-5)
    np.testing.assert_allclose(batch.duration_s, duration_s, rtol=1e-6)
    assert batch.lengths.tolist() == [1, 23, 20, 20, 24]


def test_a_long_recording_gives_many_windows_and_a_short_one_stays_whole():
    def clock(seconds):
        time_s = np.arange(10 * seconds) / 10
        return Clip(np.tile(1 + time_s[:, None, None, None], (1, 1, 25, 3)).astype("f4"), time_s)

    torch.manual_seed(0)
    bank = ClipBank(set_of([clock(5), clock(90)]), nn.Identity(), 8, CPU, 12, window_s=3)
    assert len(bank) == 1 + 30
    joints, _, duration_s = bank.batch(torch.arange(31))
    times = joints[:, :, 0, 0, 0]
    assert duration_s[0] == 5 and 1.5 <= duration_s[1:].min() < duration_s[1:].max() <= 4.5
    np.testing.assert_allclose(times.diff(), (duration_s / 8)[:, None].expand(31, 7), atol=1e-4)
    assert times[1:].min() < 20 and times.max() > 70
