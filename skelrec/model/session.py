"""Opening an onnxruntime session on a device that works, without noise or telemetry."""

import contextlib
import ctypes
import io
import os
import sys
from functools import cache
from typing import TypeAlias

from skelrec.errors import DeviceError, ModelError, UsageError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it once, during its import

import onnxruntime

DEVICES = ("auto", "cpu", "cuda")
_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(
    model: bytes, source: str = "model", device: str = "cpu", threads: int | None = None
) -> Session:
    """Return a session; "auto" takes CUDA only if the model really loads there."""
    if device not in DEVICES:
        raise UsageError(f"device must be one of {', '.join(DEVICES)}, not {device!r}")
    if threads is not None and threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = threads or 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if device != "cpu":
        try:
            return _on_cuda(model, options)
        except DeviceError:
            if device == "cuda":
                raise
    try:
        return Session(model, options, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"{source}: damaged, or not an ONNX model ({brief(error)})") from error


def device_of(session: Session) -> str:
    return "cuda" if _CUDA in session.get_providers() else "cpu"


def brief(error: Exception) -> str:
    """Return the cause in an onnxruntime error, on one line."""
    return " ".join(str(error).rpartition(" : ")[2].split())[:200]


def _on_cuda(model: bytes, options: onnxruntime.SessionOptions) -> Session:
    if obstacle := _cuda_obstacle():
        raise DeviceError(f"CUDA does not work here: {obstacle}")
    try:
        session = Session(model, options, [(_CUDA, {"use_tf32": "0"})], enable_fallback=0)
    except Exception as error:
        raise DeviceError(f"CUDA does not work here: {brief(error)}") from error
    if device_of(session) != "cuda":
        raise DeviceError("CUDA does not work here: its libraries did not load; add skelrec[cuda]")
    return session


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
