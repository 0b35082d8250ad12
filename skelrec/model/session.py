"""Running a model in onnxruntime, on a device that works, without noise or telemetry."""

import contextlib
import ctypes
import io
import os
import sys
import weakref
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.errors import DeviceError, ModelError, UsageError
from skelrec.model.weights import has_nan_weights

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it once, during its import

import onnxruntime

DEVICES = ("auto", "cpu", "cuda")
_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4
_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()


class Session:
    """An onnxruntime session that opens again in a forked child, which inherits no threads."""

    def __init__(self, model: bytes, source: str, device: str, threads: int | None) -> None:
        self._settings = (model, source, device, threads)
        self._opened: onnxruntime.InferenceSession | None = _open(*self._settings)
        _sessions.add(self)

    def run(self, outputs: Sequence[str] | None, feed: Mapping[str, Floats]) -> list[Floats]:
        return self._current().run(outputs, feed)

    def __getattr__(self, name: str) -> Any:
        """Pass on onnxruntime's own `get_inputs`, `get_modelmeta` and the like."""
        if not name.startswith("get_"):
            raise AttributeError(name)
        return getattr(self._current(), name)

    def _current(self) -> onnxruntime.InferenceSession:
        if self._opened is None:
            self._opened = _open(*self._settings)
        return self._opened


def _abandon_sessions() -> None:
    """Leak a forked child's sessions: freeing one would wait for its threads for ever."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session._opened))
        session._opened = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)


def open_session(
    model: bytes, source: str = "model", device: str = "cpu", threads: int | None = None
) -> Session:
    """Return a session. "auto" takes CUDA for a float model, if a clip really runs there."""
    if device not in DEVICES:
        raise UsageError(f"device must be one of {', '.join(DEVICES)}, not {device!r}")
    if threads is not None and threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    session = Session(model, source, device, threads)
    if has_nan_weights(model):
        raise ModelError(f"{source}: damaged: some of its weights are NaN")
    return session


def device_of(session: Session) -> str:
    return "cuda" if _CUDA in session.get_providers() else "cpu"


def brief(error: Exception) -> str:
    """Return the cause in an onnxruntime error, on one line."""
    return " ".join(str(error).rpartition(" : ")[2].split())[:200]


def _open(
    model: bytes, source: str, device: str, threads: int | None
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = threads or 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if device == "cuda":
        return _on_cuda(model, options)
    # CUDA lacks the 8-bit kernels, so an INT8 model would cross to the CPU and back in each layer.
    if device == "auto" and not _cuda_obstacle() and b"QuantizeLinear" not in model:
        with contextlib.suppress(DeviceError):
            return _on_cuda(model, options)
    try:
        return onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], enable_fallback=0
        )
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"{source}: damaged, or not an ONNX model ({brief(error)})") from error


def _on_cuda(model: bytes, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    if obstacle := _cuda_obstacle():
        raise DeviceError(f"CUDA does not work here: {obstacle}")
    providers = [(_CUDA, {"use_tf32": "0"})]
    try:
        session = onnxruntime.InferenceSession(model, options, providers, enable_fallback=0)
        if _CUDA in session.get_providers():
            # cuDNN loads at its first use, so only a run shows whether it is there.
            session.run(None, {port.name: _trial_input(port) for port in session.get_inputs()})
            return session
    except Exception as error:
        raise DeviceError(f"CUDA does not work here: {brief(error)}") from error
    raise DeviceError(
        "CUDA does not work here: its libraries did not load; "
        "install skelrec[cuda], and NVIDIA's driver 580 or newer"
    )


def _trial_input(port: onnxruntime.NodeArg) -> Floats:
    return np.ones([size if isinstance(size, int) else 1 for size in port.shape], np.float32)


@cache
def _cuda_obstacle() -> str | None:
    if _CUDA not in onnxruntime.get_available_providers():
        return "this onnxruntime has no CUDA support; install onnxruntime-gpu in its place"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver was found"
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    with contextlib.redirect_stdout(io.StringIO()):  # it prints what it cannot find
        onnxruntime.preload_dlls()
    return None
