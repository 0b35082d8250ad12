"""Running the examples, with stand-ins for OpenCV and MediaPipe that show a synthetic person."""

import runpy
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from writers import in_layout

EXAMPLES = Path(__file__).parents[1].with_name("examples")
WIDTH, HEIGHT = 1920, 1080


def run_example(monkeypatch, capsys, name, *arguments):
    """Return the lines that an example prints."""
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out.splitlines()


def film(monkeypatch, joints, video_times=True, at_end=lambda: None):
    """Make every camera and video show (frames, 25, 3) Kinect joints, 30 frames a second.

    Returns the (frames, 33, 2) pixels that it shows, NaN for an empty picture.
    """
    pixels = in_layout(joints, "mediapipe")
    shown = SimpleNamespace(frame=-1)

    def read():
        shown.frame += 1
        if shown.frame == len(pixels) - 1:
            at_end()
        return shown.frame < len(pixels), picture if shown.frame < len(pixels) else None

    def process(_):
        points = (pixels[shown.frame] / (WIDTH, HEIGHT)).tolist()
        found = SimpleNamespace(
            landmark=[SimpleNamespace(x=x, y=y, visibility=0.9) for x, y in points]
        )
        return SimpleNamespace(pose_landmarks=None if np.isnan(points).all() else found)

    picture = SimpleNamespace(shape=(HEIGHT, WIDTH, 3))
    capture = SimpleNamespace(
        isOpened=lambda: True,
        read=read,
        get=lambda name: 30 if name == "fps" else video_times * shown.frame * 1000 / 30,
        release=lambda: None,
    )
    cv2 = SimpleNamespace(
        VideoCapture=lambda source: capture,
        cvtColor=lambda picture, code: picture,
        CAP_PROP_FPS="fps",
        CAP_PROP_POS_MSEC="time",
        COLOR_BGR2RGB=None,
    )
    pose = SimpleNamespace(Pose=lambda: nullcontext(SimpleNamespace(process=process)))
    monkeypatch.setitem(sys.modules, "cv2", cv2)
    monkeypatch.setitem(sys.modules, "mediapipe.python.solutions.pose", pose)
    monkeypatch.setattr("time.monotonic", lambda: 1000 + shown.frame / 30)
    return pixels
