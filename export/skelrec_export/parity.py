"""Checking an exported graph against the torch module that it came from."""

import numpy as np
import onnx
import torch

from skelrec.base.arrays import Floats
from skelrec.errors import ModelError
from skelrec.model.session import open_session
from skelrec_pretrain.encoders.embedder import Embedder

TOLERANCE = 1e-3
BATCH_SIZES = (1, 3, 8)


def check_parity(
    graph: onnx.ModelProto, embedder: Embedder, joints: Floats, duration_s: Floats
) -> float:
    """Return the largest relative error of a clip's embedding; raise if it is over `TOLERANCE`.

    Args:
        joints, duration_s: real clips, as `ClipSet.resampled` returns them. They run through the
            graph at each of `BATCH_SIZES`.
    """
    with torch.no_grad():
        expected = embedder.eval()(torch.from_numpy(joints), torch.from_numpy(duration_s)).numpy()
    session = open_session(graph.SerializeToString(), "the exported graph")
    worst = 0.0
    for size in BATCH_SIZES:
        for start in range(0, len(joints), size):
            rows = np.arange(start, start + size) % len(joints)
            feed = {"joints": joints[rows], "duration_s": duration_s[rows]}
            error = relative_errors(session.run(["embedding"], feed)[0], expected[rows]).max()
            if not error <= TOLERANCE:
                raise ModelError(
                    f"the exported graph differs from torch by {error:.1e} at batch size {size} "
                    f"(at most {TOLERANCE:.0e} is allowed); nothing was written"
                )
            worst = max(worst, float(error))
    return worst


def relative_errors(found: Floats, expected: Floats) -> Floats:
    """Return each row's distance from the expected one, as a share of that one's length."""
    return np.linalg.norm(found - expected, axis=1) / (np.linalg.norm(expected, axis=1) + 1e-12)
