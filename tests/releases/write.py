"""Write a release's fixtures with that release installed: `python write.py 0.1.0`.

The archive holds a prepared set, runs, models and the answers that the release gave for them.
It uses only documented names, so that it runs on every release.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import skelrec
from skelrec.synthetic import synthetic_motion
from skelrec_export import export
from skelrec_pretrain.importers import prepare
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe

ACTIONS = ("clap", "raise arms", "squat")
SHARED = {"epochs": 2, "batch_size": 6, "frames": 16, "projection_size": 8}
RUNS = {
    "stgcn": ("asymmetric", {"width": 8, "stgcn_widths": "4,8", "stgcn_kernel": 3}),
    "gru": ("topomask", {"width": 8, "gru_layers": 1, "decoder_width": 8, "source_frames": 16}),
    "tcn": ("asymmetric", {"width": 24, "encoder": "tcn", "views": "joint"}),
}


def write_clips(folder):
    for action in ACTIONS:
        (folder / action).mkdir(parents=True)
        for seed in range(6):
            joints = synthetic_motion(action, seed)[::3].round(2)
            np.savez(folder / action / f"{seed}.npz", joints=joints, fps=10, layout="kinect2")


def answers_of(model, clips, scene):
    recognizer = skelrec.Recognizer(model)
    return {
        "classify": [recognizer.classify(clip, layout="kinect2").to_dict() for clip in clips],
        "stream": [event.to_dict() for event in recognizer.find_events(scene, layout="kinect2")],
    }


def write_release(scratch):
    write_clips(scratch / "clips")
    prepare(scratch / "clips", "set.npz")
    for name, (method, settings) in RUNS.items():
        pretrain("set.npz", method, name, preset="small", settings=SHARED | settings)
        probe(name)
        export(name, f"{name}.onnx")
    skelrec.fit(scratch / "clips", "fitted.onnx", "tcn.onnx")

    clips = [synthetic_motion(action, 1).round(3) for action in (*ACTIONS, "kick")]
    scene = np.concatenate([np.pad(clip, [(45, 45), (0, 0), (0, 0)], "edge") for clip in clips[:3]])
    np.savez("inputs.npz", *clips, scene=scene)
    answers = {path.name: answers_of(path, clips, scene) for path in sorted(Path().glob("*.onnx"))}
    Path("answers.json").write_text(json.dumps(answers, indent=1))
    # A run remembers its data by an absolute path, which would mean nothing elsewhere.
    for record in Path().rglob("*.json"):
        record.write_text(record.read_text().replace(f"{Path.cwd()}/", ""))


if __name__ == "__main__":
    archive = Path(__file__).resolve().parent / sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as folder:
        with chdir(folder):
            write_release(Path(scratch))
        shutil.make_archive(str(archive), "xztar", folder)
