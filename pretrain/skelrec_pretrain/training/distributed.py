"""Several processes under `torchrun`. With one process, every function here is the identity."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch import distributed as dist

from skelrec.errors import DeviceError
from skelrec_pretrain.overrides import one_of


def choose_device(name: str) -> torch.device:
    """Resolve `auto`, `cpu` or `cuda`; under torchrun each process takes its own GPU."""
    name = one_of("the device", name, ("auto", "cpu", "cuda"))
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        built = "finds no usable GPU" if torch.version.cuda else "was built without CUDA"
        raise DeviceError(f"CUDA was asked for, but torch {torch.__version__} {built}")
    index, count = int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if index >= count:
        raise DeviceError(f"each process needs a GPU of its own, and this machine has {count}")
    device = torch.device("cuda", index)
    try:
        torch.ones(1, device=device).item()  # torch also lists GPUs that it has no kernels for
    except RuntimeError as error:
        cause = str(error).splitlines()[0]
        raise DeviceError(f"torch cannot use the GPU ({cause}); pass --device cpu") from error
    return device


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """Join the processes that torchrun started, if it did."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1 or dist.is_initialized():
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        dist.destroy_process_group()


def is_first_process() -> bool:
    """Whether this process is the one that reports; true before and after training too."""
    return os.environ.get("RANK", "0") == "0"


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def wait_for_all() -> None:
    if world_size() > 1:
        dist.barrier()


def own_share(x: Tensor) -> Tensor:
    """This process's equal part of the first axis."""
    return x.chunk(world_size())[rank()]


def gathered(x: Tensor) -> Tensor:
    """Every process's tensor, joined along the first axis in rank order; carries no gradient."""
    if world_size() == 1:
        return x
    parts = [x.new_empty(x.shape) for _ in range(world_size())]
    dist.all_gather(parts, x.contiguous())
    return torch.cat(parts)


def from_first(x: Tensor) -> Tensor:
    """The first process's value of `x`."""
    if world_size() > 1:
        dist.broadcast(x, src=0)
    return x
