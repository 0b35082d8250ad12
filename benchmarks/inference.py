"""One clip on one thread: skelrec's exports beside the textbook networks.

All are timed on a clip that is already cleaned and resampled. The baselines have the same weights
and two body slots, and get it normalised too, where skelrec's time includes the normalising and
the head. "classify" is the whole call for one person, from a raw array to a prediction.

The weights are untrained, which does not change the time; int8_accuracy.py measures trained ones.
"""

import argparse
import logging
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor, nn

from skelrec import Recognizer
from skelrec.fitting.learning import learn_head
from skelrec.layouts import LAYOUTS
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.session import open_session
from skelrec.model.writer import assemble_model, write_model
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec.synthetic import synthetic_motion
from skelrec_export.graph import encoder_graph
from skelrec_export.int8.graph import quantised
from skelrec_pretrain.config import Method
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.presets import PRETRAINING
from textbook import TextbookBiGRU, TextbookSTGCN
from timing import duration, hardware, print_table, run_child, side_by_side

LAYOUT = LAYOUTS["kinect2"]
MOTIONS = ("wave", "squat")
NETWORKS = {"asymmetric": "Three-stream ST-GCN", "topomask": "Bi-GRU"}
PLAIN = "textbook, default export"

# What a fresh process runs, to measure peak memory: `model` and `clip` are paths.
_CLASSIFY = """from skelrec import Recognizer
Recognizer(model or None, "cpu", 1).classify(clip, layout="kinect2")"""
_RUN_PLAIN = """import numpy, pathlib
from skelrec.model.session import open_session
open_session(pathlib.Path(model).read_bytes()).run(None, {"x": numpy.load(clip)})"""
_RUN_EAGER = """import numpy, torch
x = torch.from_numpy(numpy.load(clip))
with torch.inference_mode(): [net(x) for net in torch.load(model, weights_only=False)]"""


@dataclass(frozen=True)
class Contender:
    """`calls` judge the clip of one person and the clip of two."""

    calls: list[Callable[[], object]]
    peak_mb: float
    classify: Callable[[], object] | None = None


class Textbook(nn.Module):
    """An embedder's views and weights, in the textbook encoders."""

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        kind = TextbookSTGCN if embedder.config.encoder == "stgcn" else TextbookBiGRU
        self.views, self.names = embedder.views, embedder.config.views
        self.encoders = nn.ModuleList(kind(LAYOUT) for _ in self.names)
        for plain, own in zip(self.encoders, embedder.encoders.values(), strict=True):
            plain.load_state_dict(own.state_dict())

    def forward(self, x: Tensor) -> Tensor:
        streams = zip(self.encoders, self.names, strict=True)
        return torch.cat([encoder(self.views(x, view)) for encoder, view in streams], dim=1)


def generated_set() -> ClipSet:
    """Return clips with two body slots. The second is empty in the first class only."""
    clips, labels = [], np.arange(8) % len(MOTIONS)
    for seed, label in enumerate(labels):
        joints = synthetic_motion(MOTIONS[label], seed).astype(np.float32)
        partner = joints[::-1] + np.float32([1 if label else np.nan, 0, 0])
        partner[np.isnan(partner).any(axis=-1)] = np.nan
        clips.append(Clip(np.stack([joints, partner], axis=1), np.arange(len(joints)) / 30))
    return ClipSet.from_clips(clips, LAYOUT, list(map(str, range(len(clips)))), labels, MOTIONS)


def peak_mb(code: str, model: Path | str, clip: Path) -> float:
    program = f"import sys; _, model, clip = sys.argv\n{code}"
    here = {"PYTHONPATH": str(Path(__file__).parent)}  # The pickled networks need their classes.
    return run_child([sys.executable, "-c", program, model, clip], here).peak_mb


def classifying(model: Path | None, clips: ClipSet, file: Path) -> Contender:
    recognizer = Recognizer(model, "cpu", threads=1)
    network = recognizer.model_for(3)
    clips = clips.mapped(network.info.layout, network.info.people)
    inputs = (clips.select([index]).resampled(network.info.frames) for index in (0, 1))
    return Contender(
        [partial(network.score, *one) for one in inputs],
        peak_mb(_CLASSIFY, model or "", file),
        partial(recognizer.classify, np.load(file), layout="kinect2"),
    )


def export_both(embedder: Embedder, clips: ClipSet, exact: Path, small: Path) -> None:
    """Write what `export` does, without and with `--int8`."""
    graph = encoder_graph(embedder)
    info = ModelInfo(LAYOUT, embedder.frames, embedder.people, training={"preset": "paper"})
    int8 = quantised(graph, embedder, *clips.resampled(embedder.frames))
    bare = Model(assemble_model(int8, info).SerializeToString(), "the INT8 graph", "cpu")
    learned = learn_head(bare, clips)
    for path, encoder in ((exact, graph), (small, int8)):
        write_model(path, encoder, replace(learned.info, loose_from_s=None), learned.head)


def running(model: Path, x: Tensor, normalised: Path) -> Contender:
    session = open_session(model.read_bytes(), threads=1)
    calls = [partial(session.run, None, {"x": one.numpy()}) for one in x[:2].split(1)]
    return Contender(calls, peak_mb(_RUN_PLAIN, model, normalised))


def quantise_as_usual(plain: Path, output: Path, x: Tensor) -> None:
    """Run onnxruntime's own static quantiser on a default export, as its manual describes."""
    from onnxruntime.quantization import QuantType, quantize_static

    feeds = ({"x": one.numpy()} for one in x.split(1))
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    quantize_static(plain, output, reader, per_channel=True, activation_type=QuantType.QUInt8)


def contenders(method: Method, clips: ClipSet, file: Path) -> dict[str, Contender]:
    """Return the baselines and both exports of a method's `paper` network."""
    names = ("float32.onnx", "int8.onnx", "plain.onnx", "stock.onnx", "plain.pt", "x.npy")
    exact, small, plain, stock, weights, normalised = map(file.with_name, names)
    torch.manual_seed(0)
    embedder = Embedder(PRETRAINING[method, "paper"], LAYOUT, people=2)
    export_both(embedder, clips, exact, small)

    textbook = Textbook(embedder).eval()
    x = embedder.normaliser(torch.from_numpy(clips.resampled(embedder.frames)[0]))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(textbook, (x[:1],), plain, external_data=False, verbose=False)
    quantise_as_usual(plain, stock, x)
    torch.save(textbook.encoders, weights)
    np.save(normalised, x[:1].numpy())

    eager = [partial(torch.inference_mode()(textbook.forward), one) for one in x[:2].split(1)]
    ours = Recognizer(exact, "cpu").embed(file, layout="kinect2")
    np.testing.assert_allclose(ours, eager[0]()[0], atol=1e-4)
    return {
        "textbook, eager torch": Contender(eager, peak_mb(_RUN_EAGER, weights, normalised)),
        PLAIN: running(plain, x, normalised),
        "the same after quantize_static": running(stock, x, normalised),
        "skelrec export": classifying(exact, clips, file),
        "skelrec export --int8": classifying(small, clips, file),
    }


def timed(field: dict[str, Contender], race: Callable[..., dict[str, float]]) -> list[list[str]]:
    """Return a row of the table for each contender."""
    rows = {name: [name] for name in field}
    for people in (0, 1):
        seconds = race({name: contender.calls[people] for name, contender in field.items()})
        for name, own in seconds.items():
            rows[name] += [duration(own), f"{seconds[PLAIN] / own:.2f}x"]
    whole = race({name: one.classify for name, one in field.items() if one.classify})
    return [
        [*row, duration(whole[name]) if name in whole else "", f"{field[name].peak_mb:.0f}"]
        for name, row in rows.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=list(NETWORKS), help="default: both")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    clips, race = generated_set(), partial(side_by_side, rounds=arguments.rounds, clock=clock)
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "clip.npy")
        np.save(file, clips.clip(0).joints[:, 0])
        rows = [
            [NETWORKS[method], *row]
            for method in ([arguments.method] if arguments.method else NETWORKS)
            for row in timed(contenders(method, clips, file), race)
        ]
        shipped = classifying(None, clips, file)
    seconds = race({"network": shipped.calls[0], "classify": shipped.classify})
    print(f"{hardware()}\n")
    header = ["Network", "Run as", "One person", "Beside export", "Two people", "Beside export"]
    print_table([*header, "classify", "Peak MB"], rows)
    print(
        f"\nThe shipped 3D model, a smaller network, takes {duration(seconds['network'])}, "
        f"or {duration(seconds['classify'])} for classify, and peaks at {shipped.peak_mb:.0f} MB."
    )


if __name__ == "__main__":
    main()
