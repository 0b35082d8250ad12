"""From a video file or a camera to skelrec, with MediaPipe as the pose estimator.

    python examples/video.py take.mp4 --save take.npz    # a recording for show, fit and the rest
    python examples/video.py 0 --model mine.onnx         # events and counts from the first camera

Ctrl-C stops a camera. README.md says how to install MediaPipe. It finds one person in a picture.
"""

import argparse
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Event as Flag
from typing import NamedTuple

import numpy as np

from skelrec import Event, Recognizer, RepetitionSet, SkelrecError

LAYOUT, JOINTS = "mediapipe", 33


class Frame(NamedTuple):
    pose: np.ndarray | None  # (33, 3): x and y in pixels, then the confidence; None for nobody
    time_s: float
    size: tuple[int, int]  # the picture's width and height


def pictures(source: str) -> Iterator[tuple[np.ndarray, float]]:
    """Yield each RGB picture with its time, until the video ends or the user presses Ctrl-C."""
    import cv2

    is_camera = source.isdecimal()
    capture = cv2.VideoCapture(int(source) if is_camera else source)
    if not capture.isOpened():
        sys.exit(f"cannot open {'the camera' if is_camera else 'the video'} {source}")
    # A flag lets the frame in hand be finished, so that nothing is lost or left half done.
    stopped = Flag()
    usual_handler = signal.signal(signal.SIGINT, lambda *_: stopped.set())
    if is_camera:
        print("The camera is on. Press Ctrl-C to stop.", file=sys.stderr)
    frame_s, last_s, first_s = 1 / (capture.get(cv2.CAP_PROP_FPS) or 30), -np.inf, None
    try:
        while not stopped.is_set() and (picture := capture.read()[1]) is not None:
            now_s = time.monotonic() if is_camera else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            last_s = now_s if now_s > last_s else last_s + frame_s  # some videos have no times
            first_s = last_s if first_s is None else first_s
            yield cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), last_s - first_s
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        capture.release()


def frames_of(source: str) -> Iterator[Frame]:
    """Yield the pose in each picture. To use another estimator, change this and LAYOUT."""
    try:
        from mediapipe.python.solutions.pose import Pose
    except ImportError:
        sys.exit("this example needs MediaPipe 0.10.14: pip install mediapipe==0.10.14")

    with Pose() as estimator:
        for picture, time_s in pictures(source):
            height, width = picture.shape[:2]
            pose = None
            if found := estimator.process(picture).pose_landmarks:
                # MediaPipe gives fractions of the picture; pixels keep the body's proportions.
                points = [(one.x * width, one.y * height, one.visibility) for one in found.landmark]
                pose = np.array(points, np.float32)
            yield Frame(pose, time_s, (width, height))


def save(frames: list[Frame], path: Path) -> None:
    seen = sum(frame.pose is not None for frame in frames)
    if not seen:
        sys.exit(f"nobody was seen in {len(frames)} frames, so {path} was not written")
    nobody = np.full((JOINTS, 3), (np.nan, np.nan, 0), np.float32)
    poses = np.array([nobody if frame.pose is None else frame.pose for frame in frames])
    np.savez_compressed(
        path,
        joints=poses[..., :2],
        confidence=poses[..., 2],
        time_s=[frame.time_s for frame in frames],
        layout=LAYOUT,
        picture_size=frames[0].size,
    )
    print(f"{path}: {frames[-1].time_s:.1f} s; a person is seen in {seen} of {len(frames)} frames")


def watch(frames: Iterable[Frame], recognizer: Recognizer) -> None:
    """Print each event when it ends, and each count of repetitions as it rises."""
    stream, counter = recognizer.stream(layout=LAYOUT), recognizer.counter(layout=LAYOUT)
    counts: list[int] = []
    for pose, time_s, _ in frames:
        report(stream.push(pose, time_s), counter.push(pose, time_s))
        before, counts = counts, [one.repetitions for one in counter.current]
        if counts and counts != before:
            print(f"{time_s:.1f} s  count: {counts[0]}", flush=True)
    report(stream.close(), counter.close())


def report(events: Iterable[Event], sets: Iterable[RepetitionSet]) -> None:
    for event in events:
        print(f"{event.start_s:.1f}-{event.end_s:.1f} s  {event.label}", flush=True)
    for one in sets:
        what = f"a set of {one.repetitions}: {one.label or 'a movement that the model lacks'}"
        print(f"{one.start_s:.1f}-{one.end_s:.1f} s  {what}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", help="a video file, or a camera's number (0 is the first)")
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--save", type=Path, metavar="NAME.npz", help="write a recording")
    purpose.add_argument("--model", help="a model from `skelrec fit`; by default the shipped one")
    arguments = parser.parse_args()
    try:
        if (path := arguments.save) is None:
            watch(frames_of(arguments.source), Recognizer(arguments.model))
        elif path.suffix != ".npz" or path.exists():
            parser.error(f"--save needs the name of a new .npz file, not {path}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            save(list(frames_of(arguments.source)), path)
    except (SkelrecError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
