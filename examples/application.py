"""skelrec inside an application: load the model once, share it between threads, handle bad input.

python examples/application.py examples/wave.skeleton
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from skelrec import Recognizer, SkelrecError
from skelrec.synthetic import synthetic_motion

recognizer = Recognizer(threads=1)


def handle_upload(path: str) -> str:
    try:
        prediction = recognizer.classify(path)
    except SkelrecError as error:  # whatever is wrong with the input; the message names the file
        return f"refused: {error}"
    if prediction.label is None:
        return f"{path}: unknown, as {prediction.reason}"
    return f"{path}: {prediction.label} ({prediction.score:.2f})"


with ThreadPoolExecutor() as pool:
    for reply in pool.map(handle_upload, sys.argv[1:]):
        print(reply)

# Joints that are already in memory need no file. These stand in for a Kinect's (frames, 25, 3).
joints = synthetic_motion("squat")
print("array:", recognizer.classify(joints, layout="kinect2", fps=30).label)
