"""A model file, loaded and ready to run on resampled clips."""

from pathlib import Path
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.files import PathLike
from skelrec.errors import ModelError
from skelrec.model.info import ModelInfo
from skelrec.model.session import brief, device_of, open_session

MAX_MODEL_BYTES = 2**31
_BATCH_POINTS = 20_000  # joint positions a call: larger batches fall out of the CPU's cache
_CUDA_BATCH = 512


class Model:
    """Safe to share between threads. It pickles with its weights, so a worker needs no file."""

    def __init__(
        self, content: bytes, source: str, device: str = "auto", threads: int | None = None
    ) -> None:
        self.content, self.source = content, source
        self._settings = (device, threads)
        self._session = open_session(content, source, device, threads)
        self.device = device_of(self._session)
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.info = info = ModelInfo.from_metadata(metadata, source)

        shapes = {
            port.name: port.shape[1:]
            for port in (*self._session.get_inputs(), *self._session.get_outputs())
        }
        expected = {"joints": [info.frames, info.people, len(info.layout), info.layout.dims]}
        if info.class_names:
            expected["scores"] = [len(info.class_names)]
        self.outputs = frozenset(port.name for port in self._session.get_outputs())
        if any(shapes.get(name) != shape for name, shape in expected.items()):
            raise ModelError(f"{source}: damaged: its graph does not fit its metadata")
        on_cpu = max(1, _BATCH_POINTS // (info.frames * info.people * len(info.layout)))
        self._batch = on_cpu if self.device == "cpu" else _CUDA_BATCH

    @classmethod
    def load(cls, path: PathLike, device: str = "auto", threads: int | None = None) -> "Model":
        try:
            if Path(path).stat().st_size > MAX_MODEL_BYTES:
                raise ModelError(f"{path}: larger than an ONNX model can be")
            content = Path(path).read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        return cls(content, str(path), device, threads)

    @property
    def name(self) -> str:
        return Path(self.source).name

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.content, self.source, *self._settings)

    def embed(self, joints: Floats, duration_s: Floats) -> Floats:
        """Map (clips, frames, people, joints, dims) and (clips,) to (clips, embedding)."""
        return self._run(["embedding"], joints, duration_s)[0]

    def score(self, joints: Floats, duration_s: Floats) -> tuple[Floats, Floats]:
        """Return the class scores (clips, classes) and the familiarity (clips,)."""
        self.require_classes()
        scores, familiarity = self._run(["scores", "familiarity"], joints, duration_s)
        return scores, familiarity

    def window_scores(self, joints: Floats, duration_s: Floats) -> Floats:
        """Return (clips, classes), from 0 to 1: how well a window is one whole action of each."""
        if "window_scores" in self.outputs:
            return self._run(["window_scores"], joints, duration_s)[0]
        scores, familiarity = self.score(joints, duration_s)
        return scores * familiarity[:, None]

    def posture(self, joints: Floats, duration_s: Floats) -> Floats:
        """Return (clips, 3): the probability of each of `POSTURES` at the end of each clip."""
        return self._run(["posture"], joints, duration_s)[0]

    def require_classes(self) -> None:
        if not self.info.class_names:
            raise ModelError(f"{self.source}: an encoder without classes; `fit` gives it some")

    def _run(self, outputs: list[str], joints: Floats, duration_s: Floats) -> list[Floats]:
        results = []
        for start in range(0, len(joints), self._batch):
            rows = slice(start, start + self._batch)
            feed = {"joints": joints[rows], "duration_s": duration_s[rows]}
            try:
                results.append(self._session.run(outputs, feed))
            except Exception as error:  # onnxruntime's errors share no narrower base
                raise ModelError(f"{self.source}: failed to run ({brief(error)})") from error
            if not all(np.isfinite(output).all() for output in results[-1]):
                raise ModelError(f"{self.source}: gave NaN or infinity; its weights are damaged")
        if len(results) == 1:
            return results[0]
        return [np.concatenate(column) for column in zip(*results, strict=True)]
