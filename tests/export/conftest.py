import numpy as np
import pytest
import torch
from onnx import helper

from skelrec.model.builder import Builder, port
from skelrec.model.session import open_session
from skelrec_export.tracing import OPSET


@pytest.fixture
def graph_of():
    """Return a function that makes a model of what `build(add, "joints")` adds, without tracing."""

    def make(build):
        inputs = [port("joints"), port("duration_s")]
        graph = helper.make_graph([], "test", inputs, [port("embedding")])
        add = Builder(graph, "test")
        add.rename(build(add, "joints"), "embedding")
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10
        )

    return make


@pytest.fixture
def run_graph():
    def run(model, joints, device="cpu"):
        feed = {"joints": np.float32(joints), "duration_s": np.ones(len(joints), np.float32)}
        return open_session(model.SerializeToString(), device=device).run(["embedding"], feed)[0]

    return run


@pytest.fixture
def scrambled():
    """Return a function that moves every weight and statistic off its start, so folding shows."""

    @torch.no_grad()
    def scramble(module):
        generator = torch.Generator().manual_seed(0)
        for name, tensor in module.state_dict().items():
            if name.endswith("running_var"):
                tensor.uniform_(0.5, 1.5, generator=generator)
            elif tensor.is_floating_point():
                spread = 0.2 if tensor.dim() == 1 else tensor[0].numel() ** -0.5
                tensor += spread * torch.randn(tensor.shape, generator=generator)
        return module.eval().requires_grad_(False)

    torch.manual_seed(0)
    return scramble
