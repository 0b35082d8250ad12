"""The skeletons of the usual sensors and pose estimators."""

from skelrec.layouts.axes import Axes
from skelrec.layouts.layout import Layout


def _left(names: str) -> list[str]:
    return [f"left_{name}" for name in names.split()]


def _right(names: str) -> list[str]:
    return [f"right_{name}" for name in names.split()]


def _pairs(names: str) -> list[str]:
    return [f"{side}_{name}" for name in names.split() for side in ("left", "right")]


def _sides(names: str) -> list[str]:
    return _left(names) + _right(names)


_ARM = "shoulder elbow wrist"
_LEG = "hip knee ankle"
_KINECT1 = ["pelvis", "spine", "neck", "head", *_sides(f"{_ARM} hand"), *_sides(f"{_LEG} foot")]
_AZURE = [
    *("pelvis", "spine", "chest", "neck"),
    *_sides(f"collar {_ARM} hand hand_tip thumb"),
    *_sides(f"{_LEG} foot"),
    *("head", "nose", *_sides("eye ear")),
]
_OPENNI = ["head", "neck", *_right(_ARM), *_left(_ARM), "spine", *_right(_LEG), *_left(_LEG)]
_COCO = ["nose", *_pairs(f"eye ear {_ARM} {_LEG}")]
_HALPE = [*_COCO, "head_top", "neck", "pelvis", *_pairs("foot small_toe heel")]
_WHOLEBODY = [
    *_COCO,
    *_sides("foot small_toe heel"),
    *(f"face_{index}" for index in range(68)),
    *_sides(" ".join(f"hand_{index}" for index in range(21))),
]
_OPENPOSE_TOP = ["nose", "neck", *_right(_ARM), *_left(_ARM)]
_OPENPOSE_REST = [*_right(_LEG), *_left(_LEG), "right_eye", "left_eye", "right_ear", "left_ear"]
_BODY25 = [*_OPENPOSE_TOP, "pelvis", *_OPENPOSE_REST, *_sides("foot small_toe heel")]
_H36M = [
    *("pelvis", *_right(_LEG), *_left(_LEG)),
    *("spine", "thorax", "neck", "head", *_sides(_ARM)),
]
_MEDIAPIPE = [
    *("nose", *_sides("eye_inner eye eye_outer")),
    *_pairs(f"ear mouth {_ARM} pinky index thumb {_LEG} heel foot"),
]
_SMPL = [
    *("pelvis", *_pairs("hip"), "spine", *_pairs("knee"), "spine_2", *_pairs("ankle"), "chest"),
    *(*_pairs("foot"), "neck", *_pairs("collar"), "head", *_pairs(f"{_ARM} hand")),
]
_ZED38 = [
    *("pelvis", "spine", "spine_2", "chest", "neck", "nose"),
    *_pairs(f"eye ear collar {_ARM} {_LEG} foot small_toe heel thumb index hand_tip pinky"),
]
_NUITRACK = ["head", "neck", "spine", "pelvis", *_sides(f"collar {_ARM} hand"), *_sides(_LEG)]
_COMMON = ["head", *_pairs(f"{_ARM} {_LEG}")]

LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout.of("kinect2", [*_KINECT1, "thorax", *_sides("hand_tip thumb")], 3),
        Layout.of("kinect1", _KINECT1, 3),
        Layout.of("azure", _AZURE, 3, Axes("-y")),
        Layout.of("openni15", _OPENNI, 3, Axes("y", left_handed=True)),
        Layout.of("nuitrack", _NUITRACK, 3, Axes("y", left_handed=True)),
        Layout.of("zed18", [*_OPENPOSE_TOP, *_OPENPOSE_REST], 3),
        Layout.of("zed34", [*_AZURE, *_pairs("heel")], 3),
        Layout.of("zed38", _ZED38, 3),
        Layout.of("smpl22", _SMPL[:22], 3),
        Layout.of("smpl24", _SMPL, 3),
        Layout.of("coco17", _COCO, 2),
        Layout.of("movenet", _COCO, 2, Axes("-x", left_handed=True)),  # y comes before x
        Layout.of("halpe26", _HALPE, 2),
        Layout.of("wholebody133", _WHOLEBODY, 2),
        Layout.of("body25", _BODY25, 2),
        Layout.of("openpose18", [*_OPENPOSE_TOP, *_OPENPOSE_REST], 2),
        Layout.of("h36m17", _H36M, 3, Axes("z", left_handed=True)),
        Layout.of("mediapipe", _MEDIAPIPE, 2),
        Layout.of("mediapipe_world", _MEDIAPIPE, 3, Axes("-y")),
        Layout.of("common13", _COMMON, 3),
        Layout.of("common13_2d", _COMMON, 2),
    )
}
