"""Replaying a training step as one CUDA graph, in place of its thousands of kernel launches."""

from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[[Tensor], dict[str, Tensor]]

# Libraries choose their kernels and the optimiser makes its state in the first steps, and
# neither can be recorded.
EAGER_STEPS = 2


class GraphedStep:
    """Takes the first steps as they are, then records one step's kernels and replays them.

    Python does not run during a replay. So the step must do the same work every time, and
    whatever changes, such as the learning rate, must live in a tensor on the device. Random
    numbers are fresh at each replay, and are those that the step itself would have drawn.
    """

    def __init__(self, step: Step) -> None:
        self.step, self.taken = step, 0
        self.stream, self.graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()

    def __call__(self, indices: Tensor) -> dict[str, Tensor]:
        """Take a step. The next call overwrites the tensors that this one returns."""
        self.taken += 1
        if self.taken <= EAGER_STEPS:
            return self._warm_up(indices)
        if self.taken == EAGER_STEPS + 1:
            self.indices = indices.clone()
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.terms = self.step(self.indices)
        self.indices.copy_(indices)
        self.graph.replay()
        return self.terms

    def _warm_up(self, indices: Tensor) -> dict[str, Tensor]:
        """Step on the stream that will be recorded, since cuBLAS keeps a workspace for each."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            terms = self.step(indices)
        torch.cuda.current_stream().wait_stream(self.stream)
        return terms
