import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper

from skelrec.errors import DeviceError, ModelError
from skelrec.model import session
from skelrec.model.builder import Builder, port
from skelrec.model.session import device_of, open_session
from skelrec.model.weights import has_nan_weights

FORKING = """
import os, signal, sys
from skelrec import Recognizer
from skelrec.synthetic import synthetic_motion

clip, recognizer = synthetic_motion("wave"), Recognizer(threads=2)
expected = recognizer.classify(clip, layout="kinect2")
for uses_it in (False, True):
    if not os.fork():
        signal.alarm(30)
        sys.exit(uses_it and recognizer.classify(clip, layout="kinect2") != expected)
    assert os.wait()[1] == 0, uses_it
assert recognizer.classify(clip, layout="kinect2") == expected
"""


def small_model(weight=1.0, int8=False, raw=True):
    graph = helper.make_graph([], "test", [port("x", ["batch", 2])], [port("y", ["batch", 2])])
    add, x, weights = Builder(graph, "test"), "x", np.float32([[1, weight], [1, 1]])
    if int8:
        x = add("DequantizeLinear", add("QuantizeLinear", x, 0.5), 0.5)
    if not raw:
        graph.initializer.append(helper.make_tensor("w", TensorProto.FLOAT, [2, 2], weights))
    add.rename(add("Relu", add("MatMul", x, weights if raw else "w")), "y")
    opsets = [helper.make_opsetid("", 20)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


@pytest.fixture
def gpu(monkeypatch):
    """Stand in for a machine on which a CUDA session opens, and runs only if it has cuDNN."""

    class Pretending(onnxruntime.InferenceSession):
        has_cudnn = True

        def __init__(self, model, options, providers, **keywords):
            super().__init__(model, options, ["CPUExecutionProvider"], **keywords)
            self.on_gpu = "CUDA" in str(providers)

        def get_providers(self):
            return ["CUDAExecutionProvider"] * self.on_gpu + ["CPUExecutionProvider"]

        def run(self, outputs, feed):
            if self.on_gpu and not self.has_cudnn:
                raise Exception("[ONNXRuntimeError] : 1 : FAIL : cuDNN is unavailable")
            return super().run(outputs, feed)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Pretending)
    monkeypatch.setattr(session, "_cuda_obstacle", lambda: None)
    return Pretending


def test_auto_takes_a_gpu_for_float_models_only(gpu):
    assert device_of(open_session(small_model(), device="auto")) == "cuda"
    assert device_of(open_session(small_model(int8=True), device="auto")) == "cpu"


def test_a_gpu_that_fails_at_the_first_clip_is_not_taken(gpu):
    gpu.has_cudnn = False
    opened = open_session(small_model(), device="auto")
    assert opened.run(["y"], {"x": np.ones((1, 2), np.float32)})[0].tolist() == [[2, 2]]
    with pytest.raises(DeviceError, match="CUDA does not work here: cuDNN is unavailable"):
        open_session(small_model(), device="cuda")


@pytest.mark.parametrize("raw", [True, False])
def test_nan_weights_are_refused(raw):
    assert not has_nan_weights(small_model(raw=raw))
    with pytest.raises(ModelError, match=r"a\.onnx: damaged: some of its weights are NaN"):
        open_session(small_model(np.nan, raw=raw), "a.onnx")


@settings(derandomize=True, deadline=None)
@given(at=st.integers(0, 150), noise=st.binary(max_size=12))
def test_the_look_at_the_weights_survives_any_bytes(at, noise):
    model = small_model()
    assert has_nan_weights(model[:at] + noise + model[at + len(noise) :]) in (True, False)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_a_recognizer_and_exit():
    result = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
