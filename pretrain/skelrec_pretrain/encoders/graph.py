"""ST-GCN's partitioned adjacency, derived from a layout."""

import torch
from torch import Tensor

from skelrec.layouts import Layout

PARTITIONS = 3


def adjacency(layout: Layout) -> Tensor:
    """Return A, (3, joints, joints): A[k, v, w] carries joint v into joint w.

    The partitions are self-loops, inward or level edges, and outward edges. As in CrosSCLR, the
    distance to the root is known only up to one hop, so all farther joints are level.
    """
    loops = torch.eye(len(layout.parents))
    to_parent = loops[list(layout.parents)]
    edges = ((to_parent + to_parent.T) > 0) * (1 - loops)
    distance = 2 - edges[layout.root] - 2 * loops[layout.root]
    outward = distance[:, None] < distance[None, :]
    return torch.stack([loops, edges * ~outward, edges * outward]) / (edges.sum(dim=0) + 1)
