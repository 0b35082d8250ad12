"""The line-by-line `.skeleton` reader of the research code."""

from pathlib import Path

import numpy as np


def research_reader(path: Path) -> np.ndarray:
    """Read as ST-GCN's and CrosSCLR's converters do: every field of every line through `float`."""
    with path.open() as file:
        joints = np.zeros((int(file.readline()), 2, 25, 3), np.float32)
        for frame in joints:
            for body in range(int(file.readline())):
                [float(field) for field in file.readline().split()]
                lines = range(int(file.readline()))
                rows = [[float(field) for field in file.readline().split()] for _ in lines]
                frame[body] = [row[:3] for row in rows]
    return joints
