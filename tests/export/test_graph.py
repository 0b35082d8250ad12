import copy
import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import skelrec_pretrain
from skelrec.errors import DeviceError, ModelError
from skelrec.layouts import LAYOUTS
from skelrec.model.builder import Builder
from skelrec.model.session import device_of, open_session
from skelrec_export.graph import encoder_graph
from skelrec_export.int8.graph import layer_count, quantised
from skelrec_export.parity import check_parity, relative_errors
from skelrec_pretrain.config import Config
from skelrec_pretrain.encoders.embedder import Embedder
from training_data import waving_set

BASE = Config(frames=16, width=64, normalisation="body", views=("joint",), gru_layers=2)
CASES = {
    "tcn": (replace(BASE, encoder="tcn"), "common13", 1, 0),
    "gru": (replace(BASE, encoder="gru", normalisation="upright"), "coco17", 1, 0),
    "stgcn": (replace(BASE, stgcn_widths=(4,), views=("bone", "motion")), "coco17", 2, 6),
}


@cache
def exported(case):
    """Return an embedder, its graph, and clips with a joint and a whole body missing."""
    config, layout, people, hidden_size = CASES[case]
    torch.manual_seed(0)
    embedder = Embedder(config, LAYOUTS[layout], people, hidden_size)
    if case == "stgcn":  # Its start is so small that every clip would get the same embedding.
        for module in embedder.encoders.modules():
            if isinstance(module, torch.nn.Conv2d):
                module.reset_parameters()
    joints, duration_s = waving_set(5, LAYOUTS[layout], people).resampled(config.frames)
    joints[1, :, :, 3] = joints[2] = np.nan
    return embedder, encoder_graph(embedder), (joints, duration_s)


@pytest.mark.parametrize("case", CASES)
def test_the_graph_equals_torch_at_every_batch_size(case):
    embedder, graph, clips = exported(case)
    assert check_parity(graph, embedder, *clips) < 1e-4


@pytest.mark.parametrize("case", CASES)
def test_the_graph_is_standard_onnx_and_says_nothing_of_the_machine(case):
    embedder, graph, _ = exported(case)
    onnx.checker.check_model(graph)
    assert {node.domain for node in graph.graph.node} == {""}
    content = graph.SerializeToString()
    for word in (str(Path(skelrec_pretrain.__file__).parent), "site-packages", "stack_trace"):
        assert word.encode() not in content
    session = open_session(content)
    assert {port.name: port.shape[0] for port in session.get_inputs()} == {
        "joints": "batch",
        "duration_s": "batch",
    }
    assert session.get_outputs()[0].shape == ["batch", embedder.embedding_size]


@pytest.mark.parametrize("case", CASES)
def test_int8_is_close_standard_quiet_and_the_same_in_any_batch(
    run_graph, case, capfd, monkeypatch
):
    embedder, graph, (joints, _) = exported(case)
    with monkeypatch.context() as patch:
        patch.setattr(logging.getLogger(), "handlers", [])
        small = quantised(graph, embedder, joints, np.ones(len(joints), np.float32))
        assert not logging.getLogger().handlers and not any(capfd.readouterr())
    onnx.checker.check_model(small)
    assert {node.domain for node in small.graph.node} == {""}
    found, expected = run_graph(small, joints), run_graph(graph, joints)
    assert 1e-5 < relative_errors(found, expected).max() < 0.03
    np.testing.assert_allclose(found.mean(axis=0), expected.mean(axis=0), atol=1e-4)
    assert relative_errors(run_graph(small, joints[-1:]), found[-1:]) < 1e-4
    # A CPU without VNNI saturates on larger weights.
    whole = [t for t in small.graph.initializer if t.data_type == onnx.TensorProto.INT8]
    assert max(np.abs(onnx.numpy_helper.to_array(tensor)).max() for tensor in whole) == 64


@pytest.mark.parametrize(("first", "convolutions"), [(0, 4), (1, 3)])
def test_onnxruntime_runs_the_int8_stgcn_in_bytes_throughout(tmp_path, first, convolutions):
    embedder, graph, clips = exported("stgcn")
    assert layer_count(graph, embedder) == 2
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(tmp_path / "a.onnx"), 3
    onnxruntime.InferenceSession(
        quantised(graph, embedder, *clips, first).SerializeToString(), options
    )
    kinds = [node.op_type for node in onnx.load(tmp_path / "a.onnx").graph.node]
    views = len(embedder.encoders)
    assert kinds.count("QLinearConv") == views * convolutions
    assert kinds.count("QLinearMatMul") == kinds.count("DequantizeLinear") == views


@pytest.mark.parametrize("change", [0.05, np.nan])
def test_other_weights_are_refused(change):
    embedder, graph, clips = exported("gru")
    other = copy.deepcopy(embedder)
    other.encoders["joint"].input_norm.running_mean += change
    with pytest.raises(ModelError, match="differs from torch"):
        check_parity(graph, other, *clips)


def test_a_graph_that_mixes_its_batch_is_refused():
    embedder, graph, clips = exported("gru")
    mixing = copy.deepcopy(graph)
    mixing.graph.node[-1].output[0] = "own"
    add = Builder(mixing.graph, "test")
    add.rename(add("CumSum", "own", 0), "embedding")
    with pytest.raises(ModelError, match="at batch size 3"):
        check_parity(mixing, embedder, *clips)


@pytest.mark.parametrize("case", CASES)
def test_cuda_agrees_with_the_cpu(run_graph, case):
    embedder, graph, (joints, duration_s) = exported(case)
    try:
        open_session(graph.SerializeToString(), device="cuda")
    except DeviceError as error:
        pytest.skip(str(error))
    small = quantised(graph, embedder, joints, duration_s)
    assert device_of(open_session(small.SerializeToString(), device="auto")) == "cpu"
    for model, tolerance in ((graph, 1e-4), (small, 3e-2)):
        on_gpu, on_cpu = (run_graph(model, joints, device) for device in ("cuda", "cpu"))
        assert relative_errors(on_gpu, on_cpu).max() < tolerance
