import contextlib

import numpy as np
import pytest
import torch

from skelrec.base.files import atomic_write
from skelrec.errors import DataError

resource = pytest.importorskip("resource")

WRITERS = {
    "bytes": lambda file: file.write(bytes(400_000)),
    "npy": lambda file: np.save(file, np.ones(50_000)),
    "npz": lambda file: np.savez(file, a=np.ones(50_000)),
    "torch": lambda file: torch.save({"a": torch.ones(100_000)}, file),
}


@contextlib.contextmanager
def room_for(size):
    """Make every write past this size fail, as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("room", [0, 100, 200_000])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_is_a_clear_error_and_keeps_the_earlier_file(tmp_path, writer, room):
    path = tmp_path / "out"
    path.write_text("earlier")
    with (
        pytest.raises(DataError, match=r"out: cannot write: (?!None)"),
        room_for(room),
        atomic_write(path) as partial,
        partial.open("wb") as file,
    ):
        WRITERS[writer](file)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_fault_of_the_writer_is_not_blamed_on_the_disk(tmp_path):
    with pytest.raises(RuntimeError, match="its own"), atomic_write(tmp_path / "out"):
        raise RuntimeError("its own")


def test_the_longest_name_can_be_written(tmp_path):
    path = tmp_path / f"{'a' * 250}.onnx"
    with atomic_write(path) as partial:
        partial.write_text("whole")
    assert path.read_text() == "whole"
