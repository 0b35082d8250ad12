"""JSON as pose tools and their users' scripts write it."""

import json

import numpy as np
import pytest

from bodies import BYSTANDER, MOTION, PAIR, assert_shows
from skelrec import read
from skelrec.layouts import LAYOUTS
from writers import in_layout

COCO, KINECT, MEDIAPIPE = (LAYOUTS[name].joint_names for name in ("coco17", "kinect2", "mediapipe"))
METRES = MOTION.tolist()
PIXELS = in_layout(MOTION, "coco17").tolist()
WORLD = in_layout(MOTION, "mediapipe_world")
LANDMARKS = np.concatenate(
    [in_layout(MOTION, "mediapipe") / 1000, WORLD[..., 2:] - 0.01], -1
).tolist()
WORLD = WORLD.tolist()


def flat(layout, motion=MOTION):
    """Return x, y, confidence, x, y, ... for each frame."""
    joints = in_layout(motion, layout)
    scored = np.concatenate([joints, np.full_like(joints[..., :1], 0.8)], axis=-1)
    return scored.reshape(len(joints), -1).tolist()


def points(pose, axes="xyz", **extra):
    return [dict(zip(axes, point, strict=False)) | extra for point in pose]


def each(poses, frame):
    return [frame(number, pose) for number, pose in enumerate(poses)]


def named(names, values):
    return dict(zip(names, values, strict=True))


FORMS_3D = {
    "mmpose 3D demo": lambda: {
        "meta_info": {
            "dataset_name": "h36m",
            "keypoint_id2name": dict(enumerate(H36M_NAMES.split())),
            "keypoint_colors": {"__ndarray__": [[51, 153, 255]] * 17, "dtype": "uint8"},
        },
        "instance_info": each(
            in_layout(MOTION, "h36m17").tolist(),
            lambda n, pose: {
                "frame_id": n + 1,
                "instances": [{"keypoints": pose, "keypoint_scores": [1.0] * 17}],
            },
        ),
    },
    "kinect2 for node": lambda: each(
        METRES,
        lambda n, pose: {
            "bodies": [
                {"bodyIndex": 0, "tracked": False},
                {
                    "bodyIndex": 1,
                    "tracked": True,
                    "trackingId": "72057594037931101",
                    "joints": [
                        {"depthX": 0.5, "depthY": 0.4, "jointType": joint, "trackingState": 2}
                        | point
                        for joint, point in enumerate(
                            points(pose, ["cameraX", "cameraY", "cameraZ"])
                        )
                    ],
                },
            ]
        },
    ),
    "kinect for .NET": lambda: each(
        METRES,
        lambda n, pose: {
            "RelativeTime": f"00:05:{3 + n / 30:010.7f}",
            "Joints": named(
                KINECT,
                [{"Position": point, "TrackingState": "Tracked"} for point in points(pose, "XYZ")],
            ),
        },
    ),
    "azure, a script": lambda: each(
        in_layout(MOTION, "azure").tolist(),
        lambda n, pose: {
            "timestamp": round(n * 1e6 / 30),
            "bodies": [
                {
                    "id": 1,
                    "joints": [
                        {"position": point, "orientation": [1, 0, 0, 0], "confidence_level": 2}
                        for point in pose
                    ],
                }
            ],
        },
    ),
    "names beside the frames": lambda: {"fps": 30, "joint_names": KINECT, "frames": METRES},
    "a layout beside the frames": lambda: {"layout": "kinect2", "joints": METRES},
    "nw-ucla": lambda: {"file_name": "a01", "skeletons": MOTION[:, :20].tolist(), "label": 1},
    "mediapipe world": lambda: each(
        WORLD, lambda n, pose: {"frame": n, "pose_world_landmarks": points(pose, visibility=0.9)}
    ),
    "a track per joint": lambda: named(KINECT, MOTION.swapaxes(0, 1).tolist()),
}
H36M_NAMES = """root right_hip right_knee right_foot left_hip left_knee left_foot spine thorax
    neck_base head left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist"""
FORMS_2D = {
    "openpose frames in a list": lambda: each(
        flat("body25"), lambda n, pose: {"version": 1.3, "people": [{"pose_keypoints_2d": pose}]}
    ),
    "old openpose, by frame": lambda: {
        f"{n}.jpg": {"version": 0.1, "people": [{"pose_keypoints": pose}]}
        for n, pose in enumerate(flat("openpose18"))
    },
    "alphapose, halpe": lambda: each(
        flat("halpe26"), lambda n, pose: {"image_id": f"{n}.jpg", "keypoints": pose, "idx": 1}
    ),
    "alphapose, halpe with hands": lambda: each(
        flat("halpe26"), lambda n, pose: {"image_id": n, "keypoints": pose + [9.0, 9.0, 0.1] * 110}
    ),
    "alphapose, sorted as text": lambda: sorted(
        each(flat("coco17"), lambda n, pose: {"image_id": f"{n}.jpg", "keypoints": pose}),
        key=lambda record: record["image_id"],
    ),
    "alphapose, cmu": lambda: {
        f"{n}.jpg": {"version": "AlphaPose v0.3", "bodies": [{"joints": pose}]}
        for n, pose in enumerate(flat("openpose18"))
    },
    "poseflow": lambda: {
        f"{n:05d}.png": [{"keypoints": pose, "scores": 2.9, "idx": 1}]
        for n, pose in enumerate(flat("coco17"))
    },
    "coco annotations": lambda: {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(24)],
        "annotations": each(
            flat("coco17"), lambda n, pose: {"id": 100 + n, "image_id": n, "keypoints": pose}
        ),
    },
    "mmpose, a list per frame": lambda: each(
        PIXELS, lambda n, pose: [{"keypoints": pose, "keypoint_scores": [0.9] * 17}]
    ),
    "mmpose, as the inferencer yields": lambda: each(
        PIXELS,
        lambda n, pose: {"predictions": [[{"keypoints": pose, "keypoint_scores": [0.9] * 17}]]},
    ),
    "ultralytics, text per frame": lambda: each(
        PIXELS,
        lambda n, pose: json.dumps(
            [
                {
                    "name": "person",
                    "box": {"x1": 1},
                    "keypoints": named("xy", np.transpose(pose).tolist()),
                }
            ]
        ),
    ),
    "ultralytics, keypoints.data": lambda: np.reshape(flat("coco17"), (24, 1, 17, 3)).tolist(),
    "ultralytics, a script": lambda: {
        "video": {"fps": 30, "width": 1280, "height": 720},
        "frames": each(
            (np.array(PIXELS) / [1280, 720]).tolist(),
            lambda n, pose: {
                "frame_idx": n,
                "persons": [{"track_id": 4, "xyn": pose, "conf": [0.9] * 17}],
            },
        ),
    },
    "ultralytics, only the joints seen": lambda: each(
        PIXELS,
        lambda n, pose: {
            "timestamp": f"2025-03-13T12:00:{30 + n / 30:.6f}",
            "pose": [
                {
                    "person_id": 1,
                    "keypoints": [
                        {"id": joint} | point
                        for joint, point in enumerate(points(pose, confidence=0.9))
                        if joint not in (3, n % 3)
                    ],
                }
            ],
        },
    ),
    "posenet": lambda: each(
        PIXELS,
        lambda n, pose: {
            "pose": {
                "score": 0.7,
                "keypoints": [
                    {"score": 0.9, "part": name.title().replace("_", ""), "position": point}
                    for name, point in named(COCO, points(pose)).items()
                ],
            },
            "skeleton": [],
        },
    ),
    "movenet": lambda: each(
        PIXELS,
        lambda n, pose: [
            {
                "keypoints": [
                    point | {"name": name}
                    for name, point in named(COCO, points(pose, score=0.6)).items()
                ]
            }
        ],
    ),
    "mediapipe, bare lists": lambda: each(LANDMARKS, lambda n, pose: points(pose, visibility=0.9)),
    "mediapipe, by frame": lambda: {
        f"frame_{n}": named(MEDIAPIPE, points(pose)) for n, pose in enumerate(LANDMARKS)
    },
    "mediapipe, numbered": lambda: each(
        LANDMARKS, lambda n, pose: {"frame": n, "landmarks": dict(enumerate(points(pose)))}
    ),
    "mediapipe, as protobuf": lambda: each(LANDMARKS, lambda n, pose: {"landmark": points(pose)}),
    "mediapipe tasks": lambda: each(
        LANDMARKS,
        lambda n, pose: {
            "timestamp_ms": n * 1000 / 30,
            "landmarks": [points(pose, visibility=0.9, presence=0.9)],
            "worldLandmarks": [points(WORLD[n], visibility=0.9)],
        },
    ),
    "a wide table's records": lambda: each(
        PIXELS,
        lambda n, pose: (
            {"frame": n}
            | named([f"{name}_{axis}" for name in COCO for axis in "xy"], np.ravel(pose).tolist())
        ),
    ),
    "a long table's records": lambda: [
        {"frame": n, "landmark": name} | point
        for n, pose in enumerate(LANDMARKS)
        for name, point in named(MEDIAPIPE, points(pose)).items()
    ],
}


@pytest.mark.parametrize("form", [*FORMS_3D, *FORMS_2D])
def test_form_gives_the_motion(tmp_path, form):
    path = tmp_path / "poses.json"
    path.write_text(json.dumps((FORMS_3D | FORMS_2D)[form]()))
    assert_shows(read(path), dims=3 if form in FORMS_3D else 2)


def test_people_under_their_ids(tmp_path):
    frames = each(PAIR.tolist(), lambda n, pair: {"person_1": pair[0], "person_2": pair[1]})
    path = tmp_path / "poses.json"
    path.write_text(json.dumps(frames))
    assert_shows(read(path, layout="kinect2"), MOTION, BYSTANDER, dims=3)
