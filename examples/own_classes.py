"""Teach skelrec classes of your own from a few clips each, and score it on other clips.

python examples/make_clips.py clips
python examples/own_classes.py clips
"""

import sys

import skelrec
from skelrec.evaluation import evaluate
from skelrec.synthetic import synthetic_motion

clips = sys.argv[1]

skelrec.fit(clips, "signals.onnx")  # learns from train/
result = evaluate(clips, "signals.onnx", report="report.html")  # scores test/
print(f"top-1 {result.top1:.0f}% on {len(result.scored)} other clips; see report.html")

recognizer = skelrec.Recognizer("signals.onnx")
print("a new clip:", recognizer.classify(synthetic_motion("wave", 200), layout="kinect2").label)
