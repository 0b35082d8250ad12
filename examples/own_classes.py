"""Teach skelrec classes of your own from a few clips each, and score it on other clips.

    python examples/own_classes.py OUTPUT_FOLDER

Synthetic clips stand in for your recordings, which may be in any format that skelrec reads.
"""

import sys
from pathlib import Path

import numpy as np

import skelrec
from skelrec.evaluation import evaluate
from skelrec.synthetic import synthetic_motion

SIGNALS = {"hello": "wave", "stop": "raise arms", "well done": "clap"}
SEEDS = {"train": range(8), "test": range(100, 105)}

folder = Path(sys.argv[1])
clips, model, report = folder / "clips", folder / "signals.onnx", folder / "report.html"

# A folder for each class. `fit` learns from train/, and `evaluate` scores test/.
for side, seeds in SEEDS.items():
    for name, action in SIGNALS.items():
        (clips / side / name).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            np.save(clips / side / name / f"{seed}.npy", synthetic_motion(action, seed))

skelrec.fit(clips, model, layout="kinect2")
result = evaluate(clips, model, report=report, layout="kinect2")
print(f"top-1 {result.top1:.0f}% on {len(result.scored)} other clips; see {report}")

prediction = skelrec.Recognizer(model).classify(synthetic_motion("wave", 200), layout="kinect2")
print("a new clip:", prediction.label)
