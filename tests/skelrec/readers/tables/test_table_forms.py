"""Tables as the scripts around each sensor and pose estimator write them."""

import numpy as np
import pytest

from bodies import BYSTANDER, MOTION, PAIR, assert_shows
from skelrec import read
from skelrec.layouts import LAYOUTS
from writers import AZURE_NAMES, in_layout

KINECT_NAMES = """SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft
    ShoulderRight ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight
    KneeRight AnkleRight FootRight SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight"""
OPENPOSE_NAMES = """Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist MidHip RHip RKnee
    RAnkle LHip LKnee LAnkle REye LEye REar LEar LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"""
KINECT, OPENPOSE, AZURE = KINECT_NAMES.split(), OPENPOSE_NAMES.split(), AZURE_NAMES.split()
KINECT1 = ["HipCenter", "Spine", "ShoulderCenter", *KINECT[3:20]]
COCO = LAYOUTS["coco17"].joint_names
MEDIAPIPE = [
    name.upper().replace("FOOT", "FOOT_INDEX") for name in LAYOUTS["mediapipe"].joint_names
]
FRAMES = np.arange(len(MOTION))
SECONDS = FRAMES / 30


def plus(joints, *values):
    """Return joints with a constant column for each value."""
    extra = np.broadcast_to(np.array(values, object), (*joints.shape[:-1], len(values)))
    return np.concatenate([joints.astype(float).round(5).astype(object), extra], axis=-1)


PIXELS = in_layout(MOTION, "coco17")
WORLD = in_layout(MOTION, "mediapipe_world")
LANDMARKS = np.concatenate([in_layout(MOTION, "mediapipe") / 1000, WORLD[..., 2:] - 0.01], axis=-1)


def columns(pattern, names, axes):
    return [pattern.format(name=name, axis=axis) for name in names for axis in axes]


def wide(joints, header=None, separator=",", after=(), **before):
    """Return a row per frame, after a column for each keyword."""
    rows = [
        [*(values[frame] for values in before.values()), *pose.ravel().tolist(), *after]
        for frame, pose in enumerate(joints)
    ]
    return text([[*before, *header], *rows] if header else rows, separator)


def long(joints, header, row, separator=","):
    """Return a row per joint; `row` takes the frame, the joint and its values."""
    rows = [
        row(frame, joint, values.tolist())
        for frame, pose in enumerate(joints)
        for joint, values in enumerate(pose)
    ]
    return text([header.split(","), *rows] if header else rows, separator)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def cells(joints, pattern):
    return np.array(
        [[pattern.format(*point) for point in pose] for pose in joints.tolist()], object
    )


def clock(pattern):
    return [pattern.format(f"{7 + second:06.3f}") for second in SECONDS]


FORMS_3D = {
    "kinect, glued names": lambda: wide(
        MOTION,
        columns("{name}{axis}", KINECT, "XYZ"),
        TimeStamp=9000 + 1000 * SECONDS,
        TrackingID=[72057594037931101] * 24,
    ),
    "kinect, states in words": lambda: wide(
        plus(MOTION, "Tracked"),
        columns("{name}.{axis}", KINECT, ["Position.X", "Position.Y", "Position.Z", "State"]),
        Time=clock("14:03:{}"),
    ),
    "kinect, with orientations": lambda: wide(
        plus(MOTION, 0.1, 0.2, 0.3, 0.9),
        columns("{name}_{axis}", KINECT, ["px", "py", "pz", "ox", "oy", "oz", "ow"]),
    ),
    "kinect, with picture places": lambda: wide(
        plus(MOTION, 960, 540),
        columns("{name}_{axis}", KINECT, ["cameraX", "cameraY", "cameraZ", "colorX", "colorY"]),
    ),
    "kinect, enum names": lambda: wide(MOTION, columns("JointType_{name}_{axis}", KINECT, "xyz")),
    "kinect, axis first": lambda: wide(MOTION, columns("{axis}_{name}", KINECT, "XYZ"), ";"),
    "kinect, units in names": lambda: wide(
        1000 * MOTION, columns("{name} {axis} (mm)", KINECT, "XYZ"), "\t", **{"Time (s)": SECONDS}
    ),
    "kinect, two header rows": lambda: (
        text([[f"{name},," for name in KINECT]]) + wide(MOTION, list("XYZ" * 25))
    ),
    "kinect, names among values": lambda: wide(
        np.array([f"{name}," for name in KINECT], object) + cells(MOTION, "{},{},{}")
    ),
    "kinect, no header": lambda: wide(
        plus(MOTION, 2), after=[""], ticks=8_981_029 + 333_333 * FRAMES
    ),
    "kinect, no header, states in words": lambda: wide(plus(MOTION, "Tracked"), t=clock("9:15:{}")),
    "kinect, a cell per joint": lambda: wide(cells(MOTION, '"({:.4f}, {:.4f}, {:.4f})"'), KINECT),
    "kinect studio": lambda: wide(
        np.array([f"{name},TRACKED," for name in KINECT], object) + cells(MOTION, "{},{},{},1,0,0"),
        ["Joint,Status,PositionX,PositionY,PositionZ,RotationW,RotationX,RotationY"] * 25,
        EventIndex=FRAMES,
        Time=129_627 + 333_333 * FRAMES,
        SkeletonId=[72057594038089027] * 24,
    ),
    "kinect, a label that the header lacks": lambda: wide(
        MOTION, columns("{name}{axis}", KINECT, "XYZ"), after=[3]
    ),
    "kinect v1": lambda: wide(MOTION[:, :20], columns("{name}{axis}", KINECT1, "XYZ")),
    "kinect v1, no header": lambda: wide(plus(MOTION[:, :20], 1), None, "  ", frame=FRAMES + 188),
    "kinect, long": lambda: long(
        MOTION,
        "Timestamp,JointType,X,Y,Z,TrackingState",
        lambda f, j, v: [f"2021-03-04 10:11:{7 + f / 30:06.3f}", KINECT[j], *v, "Tracked"],
    ),
    "kinect, long with orientations": lambda: long(
        MOTION,
        "# timestamp,jointType,position.X,position.Y,position.Z,"
        "orientation.X,orientation.Y,orientation.Z,orientation.W,state",
        lambda f, j, v: [round(f * 33.333), j, *v, 0.1, 0.2, 0.3, 0.9, 2],
        ", ",
    ),
    "kinect, long without a header": lambda: long(
        MOTION, "", lambda f, j, v: [f, KINECT[j], *v], " "
    ),
    "azure": lambda: wide(
        plus(in_layout(MOTION, "azure"), 2),
        columns("K4ABT_JOINT_{name}_{axis}", AZURE, ["x", "y", "z", "confidence"]),
        timestamp_usec=(SECONDS * 1e6).round(),
    ),
    "azure, numbered": lambda: wide(
        in_layout(MOTION, "azure"),
        columns("joint{name}_{axis}", range(32), "xyz"),
        body_id=[1] * 24,
    ),
    "azure, long": lambda: long(
        in_layout(MOTION, "azure"),
        "frame,body_id,joint_id,pos_x,pos_y,pos_z,qw,qx,qy,qz,confidence_level",
        lambda f, j, v: [f, 1, j, *v, 1, 0.1, 0.2, 0.3, 2],
    ),
    "mediapipe world": lambda: wide(plus(WORLD, 0.9), columns("{name}_{axis}", MEDIAPIPE, "xyzv")),
    "mediapipe world, numbered": lambda: wide(WORLD, columns("{axis}{name}", range(33), "xyz")),
    "kinect, moved to a floor with z up": lambda: wide(
        MOTION[..., [0, 2, 1]] * [1, -1, 1] + [0, 0, 0.9], columns("{name}_{axis}", KINECT, "xyz")
    ),
    "trc": lambda: (
        "PathFileType\t4\t(X/Y/Z)\twave.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
        "30\t30\t24\t25\tm\n"
        + text([["Frame#", "Time", *(f"{name}\t\t" for name in KINECT)]], "\t")
        + text([["", "", *columns("{axis}{name}", range(1, 26), "XYZ")], []], "\t")
        + wide(MOTION, None, "\t", frame=FRAMES + 1, time=SECONDS.round(4))
    ),
}
FORMS_2D = {
    "mediapipe, named": lambda: wide(
        plus(LANDMARKS, 0.9),
        columns("{name}_{axis}", MEDIAPIPE, ["x", "y", "z", "visibility"]),
        frame=FRAMES,
    ),
    "mediapipe, from 1, with a class": lambda: wide(
        plus(LANDMARKS, 0.9), columns("{axis}{name}", range(1, 34), "xyzv"), label=["wave"] * 24
    ),
    "mediapipe, with its face": lambda: wide(
        plus(np.pad(LANDMARKS, [(0, 0), (0, 468), (0, 0)], "edge"), 0.9),
        columns("{axis}{name}", range(1, 502), "xyzv"),
    ),
    "mediapipe, with hands": lambda: wide(
        np.pad(LANDMARKS, [(0, 0), (0, 42), (0, 0)], "edge"),
        columns("pose_{name}_{axis}", range(33), "xyz")
        + columns("left_hand_{name}_{axis}", range(21), "xyz")
        + columns("right_hand_{name}_{axis}", range(21), "xyz"),
    ),
    "mediapipe, some joints": lambda: wide(
        plus(LANDMARKS[:, 11:29], 0.9), columns("{axis}{name}", range(11, 29), "xyzv")
    ),
    "mediapipe, limbs and their angles": lambda: wide(
        LANDMARKS[:, 28:10:-1],
        [*columns("{name}_{axis}", MEDIAPIPE[28:10:-1], "xyz"), "Left Knee", "Trunk Inclination"],
        after=[175.2, 178.8],
        timestamp=clock("2024-11-16 15:59:{}"),
    ),
    "mediapipe, enum names": lambda: wide(
        LANDMARKS, columns("PoseLandmark.{name}_{axis}", MEDIAPIPE, "xyz")
    ),
    "mediapipe, a video's name": lambda: wide(
        plus(LANDMARKS, 0.9),
        columns("landmark_{name}_{axis}", range(33), ["x", "y", "z", "vis"]),
        file_name=["take_3.mp4"] * 24,
        frame_number=FRAMES,
    ),
    "mediapipe, axis by axis": lambda: wide(
        LANDMARKS.swapaxes(1, 2), columns("{name}_{axis}", "xyz", range(33))
    ),
    "mediapipe, from pandas": lambda: wide(plus(LANDMARKS, 0.9), range(132), **{"": FRAMES}),
    "mediapipe, from savetxt": lambda: wide(cells(LANDMARKS, "{:.18e},{:.18e}")),
    "mediapipe, pixels after a name": lambda: wide(
        LANDMARKS * 1000, image=[f"wave_{frame:04d}.jpg" for frame in FRAMES], label=["wave"] * 24
    ),
    "mediapipe, long": lambda: long(
        plus(LANDMARKS, 0.9),
        "frame_id,landmark_id,landmark_name,x,y,z,visibility",
        lambda f, j, v: [f, j, MEDIAPIPE[j], *v],
    ),
    "mediapipe, long and numbered": lambda: long(
        LANDMARKS, "frame,id,x,y,z", lambda f, j, v: [f, j, *v]
    ),
    "mediapipe, long without frames": lambda: long(
        plus(LANDMARKS, 0.9), "landmark,x,y,z,visibility", lambda f, j, v: [j, *v]
    ),
    "mediapipe, a cell per joint": lambda: wide(cells(LANDMARKS, '"[{}, {}]"'), range(33)),
    "mediapipe, cells of named values": lambda: wide(
        cells(LANDMARKS, "\"{{'x': {}, 'y': {}, 'z': {}, 'visibility': 0.9}}\""), MEDIAPIPE
    ),
    "coco, numbered": lambda: wide(
        PIXELS,
        columns("{axis}{name}", range(17), "xy"),
        image_name=[f"person_{frame}.jpg" for frame in FRAMES],
    ),
    "coco, with a box": lambda: wide(
        plus(PIXELS, 0.9),
        columns("kp{name}_{axis}", range(17), ["x", "y", "conf"]),
        frame=FRAMES,
        track_id=[3] * 24,
        **dict.fromkeys(("x1", "y1", "x2", "y2"), 100.5 + FRAMES),
    ),
    "coco, no header": lambda: wide(plus(PIXELS, 0.9)),
    "coco, whole pixels": lambda: wide((4 * PIXELS).round().astype(int), frame=FRAMES),
    "coco, a pose in a cell": lambda: wide(
        np.array([[f'"{pose}"'] for pose in PIXELS.tolist()]), ["keypoints"], frame=FRAMES
    ),
    "coco, tensors": lambda: wide(
        cells(PIXELS, "tensor({:.4f}),tensor({:.4f})"), columns("{name}_{axis}", COCO, "xy")
    ),
    "movenet, y first": lambda: wide(
        plus(PIXELS[..., ::-1], 0.6), columns("{name}_{axis}", COCO, ["y", "x", "score"])
    ),
    "openpose, named": lambda: wide(
        plus(in_layout(MOTION, "body25"), 0.8), columns("{name}_{axis}", OPENPOSE, "xyc")
    ),
    "openpose, no header": lambda: wide(plus(in_layout(MOTION, "body25"), 0.8), frame=FRAMES),
    "deeplabcut": lambda: (
        text([["scorer", *["DLC_resnet50"] * 51], ["bodyparts", *np.repeat(COCO, 3)]])
        + wide(plus(PIXELS, 0.9), ["x", "y", "likelihood"] * 17, coords=FRAMES)
    ),
    "human3.6m in 2D": lambda: wide(
        700
        * in_layout(MOTION, "h36m17")[..., [0, 2]]
        / in_layout(MOTION, "h36m17")[..., 1:2]
        * [-1, 1]
        + 600
    ),
}


@pytest.mark.parametrize("form", [*FORMS_3D, *FORMS_2D])
def test_form_gives_the_motion(tmp_path, form):
    path = tmp_path / "poses.csv"
    path.write_text((FORMS_3D | FORMS_2D)[form]())
    assert_shows(read(path), dims=3 if form in FORMS_3D else 2)


PAIRS = {
    "a row each": lambda: wide(
        PAIR.reshape(-1, 25, 3), columns("{name}{axis}", KINECT, "XYZ"), frame=FRAMES.repeat(2)
    ),
    "ids without frames": lambda: wide(
        PAIR.reshape(-1, 25, 3), columns("{name}{axis}", KINECT, "XYZ"), BodyId=[7, 9] * 24
    ),
    "one after the other": lambda: wide(
        np.concatenate([MOTION, BYSTANDER]),
        columns("{name}{axis}", KINECT, "XYZ"),
        frame=np.tile(FRAMES, 2),
        person=["anna"] * 24 + ["ben"] * 24,
    ),
    "side by side": lambda: wide(
        PAIR,
        columns("P1_{name}_{axis}", KINECT, "xyz") + columns("P2_{name}_{axis}", KINECT, "xyz"),
    ),
    "long": lambda: long(
        PAIR.reshape(-1, 50, 3),
        "frame,body,joint,x,y,z",
        lambda f, j, v: [f, j // 25, KINECT[j % 25], *v],
    ),
}


@pytest.mark.parametrize("form", PAIRS)
def test_form_gives_both_people(tmp_path, form):
    path = tmp_path / "poses.csv"
    path.write_text(PAIRS[form]())
    assert_shows(read(path), MOTION, BYSTANDER, dims=3)
