"""One clip on one thread: `Recognizer.classify` beside the textbook networks.

skelrec's time runs from a raw one-person array to a prediction. The baselines have the same
weights and two body slots, and are timed on the network alone, with the clip already cleaned,
resampled and normalised for them. The weights are untrained, which does not change the time.
"""

import argparse
import logging
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from skelrec import Recognizer
from skelrec.layouts import LAYOUTS
from skelrec.model.session import open_session
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec.synthetic import synthetic_motion
from skelrec_export import export
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.pretraining import pretrain
from textbook import TextbookBiGRU, TextbookSTGCN
from timing import duration, hardware, print_table, run_child, side_by_side

LAYOUT = LAYOUTS["kinect2"]
MOTIONS = ("wave", "clap")
NETWORKS = {"asymmetric": "Three-stream ST-GCN", "topomask": "Bi-GRU"}
EAGER, PLAIN = "textbook, eager torch", "textbook, default export"

# What a fresh process runs, to measure peak memory: `model` and `clip` are paths.
_CLASSIFY = """from skelrec import Recognizer
Recognizer(model or None, "cpu", 1).classify(clip, layout="kinect2")"""
_RUN_PLAIN = """import numpy, pathlib, skelrec.session
skelrec.session.open_session(pathlib.Path(model).read_bytes()).run(None, {"x": numpy.load(clip)})"""
_RUN_EAGER = """import numpy, torch
x = torch.from_numpy(numpy.load(clip))
with torch.inference_mode(): [net(x) for net in torch.load(model, weights_only=False)]"""


@dataclass(frozen=True)
class Contender:
    call: Callable[[], object]
    peak_mb: float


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
    """Clips with two body slots, the second of them empty."""
    clips, labels = [], np.arange(8) % len(MOTIONS)
    for seed, label in enumerate(labels):
        joints = synthetic_motion(MOTIONS[label], seed).astype(np.float32)
        both = np.stack([joints, joints * np.nan], axis=1)
        clips.append(Clip(both, np.arange(len(both)) / 30))
    return ClipSet.from_clips(clips, LAYOUT, list(map(str, range(len(clips)))), labels, MOTIONS)


def peak_mb(code: str, model: Path | str, clip: Path) -> float:
    program = f"import sys; _, model, clip = sys.argv\n{code}"
    env = {"PYTHONPATH": str(Path(__file__).parent)}
    return run_child([sys.executable, "-c", program, model, clip], env).peak_mb


def classifying(model: Path | None, clip: Path) -> Contender:
    recognizer, array = Recognizer(model, "cpu", threads=1), np.load(clip)
    return Contender(
        lambda: recognizer.classify(array, layout="kinect2"), peak_mb(_CLASSIFY, model or "", clip)
    )


def contenders(method: str, clips: ClipSet, clip: Path, scratch: Path) -> dict[str, Contender]:
    """Return both baselines and both exports of a method's `paper` network."""
    run = pretrain(clips, method, scratch, preset="paper", settings={"epochs": 0}, device="cpu")
    exact, small, plain, weights, normalised = (
        scratch / name for name in ("float32.onnx", "int8.onnx", "plain.onnx", "plain.pt", "x.npy")
    )
    export(run.folder, exact, data=clips)
    export(run.folder, small, data=clips, int8=True)

    embedder, _ = run.embedder()
    textbook = Textbook(embedder).eval()
    x = embedder.normaliser(torch.from_numpy(clips.select([0]).resampled(embedder.frames)[0]))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(textbook, (x,), plain, external_data=False, verbose=False)
    torch.save(textbook.encoders, weights)
    np.save(normalised, x.numpy())
    session, feed = open_session(plain.read_bytes(), threads=1), {"x": x.numpy()}

    ours = Recognizer(exact, "cpu").embed(clip, layout="kinect2")
    np.testing.assert_allclose(ours, session.run(None, feed)[0][0], atol=1e-4)
    eager = torch.inference_mode()(lambda: textbook(x))
    return {
        EAGER: Contender(eager, peak_mb(_RUN_EAGER, weights, normalised)),
        PLAIN: Contender(lambda: session.run(None, feed), peak_mb(_RUN_PLAIN, plain, normalised)),
        "skelrec export": classifying(exact, clip),
        "skelrec export --int8": classifying(small, clip),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=list(NETWORKS), help="default: both")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    torch.set_num_threads(1)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    clips, rows = generated_set(), []
    with TemporaryDirectory() as scratch:
        clip = Path(scratch, "clip.npy")
        np.save(clip, clips.clip(0).joints[:, 0])
        for method in [arguments.method] if arguments.method else NETWORKS:
            field = contenders(method, clips, clip, Path(scratch, method))
            if method == "asymmetric":
                field["the shipped 3D model in its place"] = classifying(None, clip)
            calls = {name: contender.call for name, contender in field.items()}
            seconds = side_by_side(calls, arguments.rounds, clock=clock)
            for name, own in seconds.items():
                ratios = (f"{seconds[baseline] / own:.2f}x" for baseline in (PLAIN, EAGER))
                memory = f"{field[name].peak_mb:.0f}"
                rows.append([NETWORKS[method], name, duration(own), *ratios, memory])
    print(f"{hardware()}\n")
    print_table(["Network", "Run as", "A clip", "Beside export", "Beside eager", "Peak MB"], rows)


if __name__ == "__main__":
    main()
