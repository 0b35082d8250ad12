"""Actions live from a webcam: rtmlib finds the poses, and a skelrec stream finds the events.

    pip install opencv-python tqdm && pip install --no-deps rtmlib
    python examples/webcam.py

rtmlib downloads its models on first use. Press Ctrl-C to stop.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from skelrec import Event, Recognizer

Frame = tuple[ArrayLike | None, float]
"""The people in a picture, as (people, 17, 3) of x, y and confidence, and its time in seconds."""


def camera_frames(number: int = 0) -> Iterator[Frame]:
    import cv2
    from rtmlib import Body

    body, camera, start_s = Body(mode="lightweight"), cv2.VideoCapture(number), time.monotonic()
    try:
        if not camera.isOpened():
            raise SystemExit(f"camera {number} cannot be opened")
        while (picture := camera.read()[1]) is not None:
            time_s = time.monotonic() - start_s
            boxes = body.det_model(picture)
            # Given no box, the pose model would invent a person who fills the picture.
            people = np.dstack(body.pose_model(picture, bboxes=boxes)) if len(boxes) else None
            yield people, time_s
    finally:
        camera.release()


def report(events: Iterable[Event]) -> None:
    for event in events:
        print(f"{event.start_s:.1f}-{event.end_s:.1f} s  person {event.person}  {event.label}")


def watch(frames: Iterable[Frame]) -> None:
    stream = Recognizer().stream(layout="coco17")
    with suppress(KeyboardInterrupt):
        for people, time_s in frames:
            report(stream.push(people, time_s=time_s))  # stream.current has what is under way
    report(stream.close())


if __name__ == "__main__":
    watch(camera_frames())
