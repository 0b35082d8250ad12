"""Write synthetic clips of three signals, in folders as you would sort your own recordings.

python examples/make_clips.py clips
"""

import sys
from pathlib import Path

import numpy as np

from skelrec.synthetic import synthetic_motion

SIGNALS = {"hello": "wave", "stop": "raise arms", "well done": "clap"}
SEEDS = {"train": range(10, 18), "test": range(100, 105)}  # without this level, all clips train

for side, seeds in SEEDS.items():
    for name, action in SIGNALS.items():
        folder = Path(sys.argv[1], side, name)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            np.savez(
                folder / f"{seed}.npz", joints=synthetic_motion(action, seed), layout="kinect2"
            )
