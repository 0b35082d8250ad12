"""The shipped model files."""

from pathlib import Path


def model_path(dims: int) -> Path:
    """Return the shipped model for 2D or 3D input."""
    return Path(__file__).with_name(f"actions{dims}d.onnx")
