"""A model file under onnxruntime alone, in steps that carry over to any language.

    python examples/bare_onnxruntime.py models/skelrec_models/actions3d.onnx examples/wave.skeleton

It takes a clip of one action by one person who is seen throughout. skelrec adds tracking, the
filling of gaps, and the search for the action in a loosely cut clip.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, during the import
import onnxruntime

FPS = 30
KINECT_V2 = {"head": 3, "left_shoulder": 4, "left_elbow": 5, "left_wrist": 6}
KINECT_V2 |= {"right_shoulder": 8, "right_elbow": 9, "right_wrist": 10}
KINECT_V2 |= {"left_hip": 12, "left_knee": 13, "left_ankle": 14}
KINECT_V2 |= {"right_hip": 16, "right_knee": 17, "right_ankle": 18}

onnxruntime.set_default_logger_severity(3)  # It would warn of constants that only `fit` reads.
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
info = json.loads(session.get_modelmeta().custom_metadata_map["skelrec"])

# 1. Positions as (frames, joints, 3): right-handed with y up, in any unit, NaN for a lost joint.
lines = [line.split() for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()]
kinect = np.array([line[:3] for line in lines if len(line) == 12], float).reshape(-1, 25, 3)

# 2. The model's joints, in its order.
joints = kinect[:, [KINECT_V2[name] for name in info["layout"]["joint_names"]]]

# 3. The model's number of frames: cut the clip into equal parts, and interpolate at their middles.
count = len(joints)
middles = (np.arange(info["frames"]) + 0.5) * count / info["frames"] - 0.5
clip = np.apply_along_axis(lambda values: np.interp(middles, np.arange(count), values), 0, joints)

# 4. A batch of one clip of one person. The graph does the normalising.
feed = {
    "joints": clip[None, :, None].astype(np.float32),
    "duration_s": np.array([count / FPS], np.float32),
}
[scores], [familiarity] = session.run(["scores", "familiarity"], feed)

label = info["class_names"][scores.argmax()] if familiarity >= info["threshold"] else None
print(json.dumps({"label": label, "score": float(scores.max()), "familiarity": float(familiarity)}))
