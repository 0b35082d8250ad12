"""Taking the encoder out of a model file, so that training can start from it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from skelrec.base.files import PathLike
from skelrec.errors import ModelError
from skelrec.layouts import Layout
from skelrec.model.model import Model
from skelrec_models import model_path
from skelrec_pretrain.config import Config
from skelrec_pretrain.encoders.embedder import Embedder

SHIPPED = "shipped"  # stands for whichever shipped model suits the data

_PREFIX = "encoders.joint."
_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class BaseModel:
    """A model's encoder.

    Attributes:
        architecture: the settings that build it, which a run from it cannot change.
        about: the file's name and its own account of its training, for the run's record.
    """

    layout: Layout
    people: int
    architecture: dict[str, Any]
    weights: dict[str, Tensor]
    about: dict[str, Any]


def base_path(name: PathLike, dims: int) -> Path:
    """Return the file that is meant: a path, `shipped`, or a shipped model's name."""
    path = Path(name)
    if not path.is_file():
        if str(name) == SHIPPED:
            return model_path(dims)
        for shipped in map(model_path, (2, 3)):
            if str(name) in (shipped.name, shipped.stem):
                return shipped
    return path


def load_base(path: Path) -> BaseModel:
    """Read the encoder of a shipped model, or of a model that was made from one."""
    model = Model.load(path, "cpu")
    info, weights = model.info, _named_weights(onnx.load_from_string(model.content).graph)
    unfit = ModelError(
        f"{path}: training cannot start from this model; it can from a shipped one, "
        "and from a float32 one that `fit` or `export` made from a shipped one"
    )
    if "pace" not in weights:
        raise unfit
    architecture: dict[str, Any] = {
        "encoder": "tcn",
        "views": ("joint",),
        "normalisation": "body",
        "frames": info.frames,
        "width": len(weights["pace"]),
    }
    embedder = Embedder(replace(Config(), **architecture), info.layout, info.people)
    encoder = embedder.encoders["joint"]
    try:
        encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    except (KeyError, RuntimeError):
        raise unfit from None
    if not _agree(embedder, model):
        raise unfit
    about = {"name": model.name, "training": dict(info.training)}
    return BaseModel(info.layout, info.people, architecture, encoder.state_dict(), about)


def _named_weights(graph: onnx.GraphProto) -> dict[str, Tensor]:
    """Return the encoder's parameters by their names in torch."""
    stored = {item.name: item for item in graph.initializer}
    makers = {output: node for node in graph.node for output in node.output}

    def value(name: str) -> Tensor:
        return torch.tensor(numpy_helper.to_array(stored[name]))

    weights = {name: value(name) for name in stored if name.startswith(_PREFIX)}
    # The exporter transposes some layers' weights and loses their names. Such a weight is the
    # right side of the product to which the layer's bias is added.
    for node in graph.node:
        if node.op_type == "Add" and node.input[1] in weights and node.input[0] in makers:
            product = makers[node.input[0]]
            if product.op_type == "MatMul" and product.input[1] in stored:
                weights[node.input[1].removesuffix("bias") + "weight"] = value(product.input[1]).T
    return {name.removeprefix(_PREFIX): weight for name, weight in weights.items()}


@torch.no_grad()
def _agree(embedder: Embedder, model: Model) -> bool:
    """Whether both embed alike, apart from the constant by which a model centres embeddings."""
    shape = (4, embedder.frames, embedder.people, len(embedder.layout), embedder.layout.dims)
    joints = np.random.default_rng(0).standard_normal(shape, np.float32)
    duration_s = np.arange(1, 5, dtype=np.float32)
    ours = embedder.eval()(torch.from_numpy(joints), torch.from_numpy(duration_s)).numpy()
    theirs = model.embed(joints, duration_s)
    if ours.shape != theirs.shape:
        return False
    return bool((ours - theirs).std(axis=0).max() < _TOLERANCE * theirs.std(axis=0).max())
