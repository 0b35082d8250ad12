"""Pose estimators' own results, as stand-ins with the attributes of the real classes."""

from types import SimpleNamespace as Object

import numpy as np
import pytest

from bodies import MOTION, PAIR, assert_shows, scored
from skelrec import read
from skelrec.errors import RecordingError
from skelrec.layouts import LAYOUTS
from skelrec.readers.options import ReadOptions
from skelrec.readers.results import detections_of
from skelrec.streaming.intake import Intake
from writers import in_layout

DEPTH = in_layout(MOTION, "mediapipe_world")[..., 2:]
LANDMARKS = np.dstack([in_layout(MOTION, "mediapipe") / 1000, DEPTH]).tolist()
PIXELS = scored(in_layout(MOTION, "coco17"))
NAMES = LAYOUTS["coco17"].joint_names


class Tensor:
    """Like a tensor on a GPU, it cannot be handed to NumPy."""

    def __init__(self, values):
        self.values = np.asarray(values)
        self.tolist, self.cpu = self.values.tolist, None

    def __array__(self, *args, **kwargs):
        raise TypeError

    def __len__(self):
        return len(self.values)

    def __iter__(self):
        return iter(self.values)


def points(pose):
    return [Object(x=x, y=y, z=z, visibility=0.9, presence=None) for x, y, z in pose]


def keypoints(people):
    return Object(data=Tensor(people), xyn=None)


FRAMES = {
    "landmarks": [points(pose) for pose in LANDMARKS],
    "solutions": [Object(pose_landmarks=Object(landmark=points(pose))) for pose in LANDMARKS],
    "tasks": [Object(pose_landmarks=[points(pose)]) for pose in LANDMARKS],
    "keypoints": [keypoints(pose[None]) for pose in PIXELS],
    "results": [
        [Object(keypoints=keypoints(pose[None]), boxes=Object(id=None))] for pose in PIXELS
    ],
    "tuples by name": [dict(zip(NAMES, map(tuple, pose), strict=True)) for pose in PIXELS],
    "arrays by name": [dict(zip(NAMES[::-1], pose[::-1, :2], strict=True)) for pose in PIXELS],
}


@pytest.mark.parametrize("kind", FRAMES)
def test_results_are_read_and_pushed_alike(kind):
    recording, intake = read(FRAMES[kind]), Intake(ReadOptions())
    assert_shows(recording, dims=2)
    ticks = [tick for frame in FRAMES[kind] for tick in intake.push(frame)] + intake.close()
    pushed = np.concatenate([tick.recording.joints for tick in ticks])
    np.testing.assert_array_equal(pushed, recording.joints)


@pytest.mark.parametrize(
    "frame",
    [Object(pose_landmarks=None), Object(pose_landmarks=[]), keypoints(np.empty((1, 0, 51))), {}],
)
def test_a_result_without_anybody_is_an_empty_frame(frame):
    assert detections_of(frame) is None


def test_a_clip_may_hold_each_joints_positions_under_its_name():
    assert_shows(read(dict(zip(NAMES, PIXELS.swapaxes(0, 1), strict=True))), dims=2)


def test_ultralytics_track_ids_name_the_people():
    frames = [
        Object(keypoints=keypoints(scored(people)), boxes=Object(id=Tensor([7.0, 3.0])))
        for people in in_layout(PAIR, "coco17")
    ]
    assert read(frames).ids[0].tolist() == [7, 3]


def test_named_joints_may_come_and_go():
    frames = [dict(frame) for frame in FRAMES["tuples by name"]]
    for frame in frames[:14]:
        del frame["left_ankle"]
    intake = Intake(ReadOptions())
    ticks = [tick for frame in frames for tick in intake.push(frame)] + intake.close()
    for recording in (ticks[-1].recording, read([None, *frames])):
        ankle = recording.joints[-1, 0, recording.layout.joint_names.index("left_ankle")]
        np.testing.assert_allclose(ankle, PIXELS[-1, 15, :2])


@pytest.mark.parametrize("frame", ["a.csv", object(), [[1, 2], [3]], {"nose": object()}])
def test_anything_else_is_refused(frame):
    with pytest.raises(RecordingError, match="a frame"):
        detections_of(frame)
