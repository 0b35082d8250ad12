"""Writing one motion in every format that skelrec reads, as each tool would.

Every writer takes `joints` of shape (frames, joints, dims) or (frames, people, joints, dims),
already in the tool's joint order and axes (see `in_layout`), NaN where missing, and returns the
path to read.
"""

import json
from functools import partial
from itertools import chain

import numpy as np

from skelrec.layouts import LAYOUTS, map_joints
from skelrec.layouts.layout import Layout

FPS = 30
FIRST_BODY_ID = 72057594037931101
PICTURE = (1280, 720)


def in_layout(joints, name):
    """Return Kinect v2 joints as the tool of another layout would have seen them."""
    layout = LAYOUTS[name]
    solid = Layout.of(name, layout.joint_names, 3)
    mapped = map_joints(np.asarray(joints, np.float32), LAYOUTS["kinect2"], solid)
    # Joints that nothing stands in for, such as a face's outline, sit at the head.
    unknown = np.isnan(mapped).all(axis=tuple(range(mapped.ndim - 2))).all(axis=-1)
    mapped = np.where(unknown[:, None], joints[..., 3:4, :], mapped)
    if layout.dims == 2:
        pixels = np.array(PICTURE) / 2 - 700 * mapped[..., :2] / mapped[..., 2:]
        return pixels[..., ::-1] if name == "movenet" else pixels
    if name == "mediapipe_world":
        mapped = mapped - mapped[..., 23:25, :].mean(axis=-2, keepdims=True)
    to_standard = layout.axes.to_standard(np.eye(3, dtype=np.float32))
    return mapped @ to_standard.T * (1000 if name in ("azure", "openni15") else 1)


def _frames(joints):
    """Yield each frame's number and its (place, pose) pairs, without absent people."""
    joints = np.asarray(joints, np.float64)
    for number, frame in enumerate(joints if joints.ndim == 4 else joints[:, None]):
        yield number, [pair for pair in enumerate(frame) if not np.isnan(pair[1]).all()]


def _listed(values):
    return np.nan_to_num(values).round(5).tolist()


def _scores(pose):
    return np.where(np.isnan(pose[:, 0]), 0, 0.9)


def _scored(pose):
    return np.column_stack([pose, _scores(pose)])


def _write_lines(path, lines):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)
    return path


def skeleton_lines(joints, ids=None):
    """Yield the lines of an NTU file; `ids` is (frames, people) or one id for each place."""
    if ids is not None:
        ids = np.broadcast_to(np.array(ids, object), np.shape(joints)[:2])
    rest = "277.419 191.8218 1036.233 519.1677 -0.2059419 0.05349901 0.9692109 -0.1239193 2"
    yield str(len(joints))
    for number, people in _frames(joints):
        yield str(len(people))
        for place, pose in people:
            body = FIRST_BODY_ID + place if ids is None else ids[number, place]
            yield f"{body} 0 1 1 1 1 0 0.02764709 0.05745083 2"
            yield str(len(pose))
            yield from (
                f"{x:.7g} {y:.7g} {z:.7g} {rest}" for x, y, z in np.nan_to_num(pose).tolist()
            )


def write_skeleton(path, joints, ids=None):
    return _write_lines(path, skeleton_lines(joints, ids))


def write_npy(path, joints):
    np.save(path, joints)
    return path


def write_npz(path, joints, layout):
    names = LAYOUTS[layout].joint_names
    np.savez(path, joints=joints, joint_names=names, time_s=np.arange(len(joints)) / FPS)
    return path


def write_json_lines(path, joints):
    frames = (
        {
            "time_s": round(number / FPS, 5),
            "people": [{"id": place, "joints": _listed(pose)} for place, pose in people],
        }
        for number, people in _frames(joints)
    )
    return _write_lines(path, map(json.dumps, frames))


def write_openpose(folder, joints):
    folder.mkdir(parents=True, exist_ok=True)
    for number, people in _frames(joints):
        found = [
            {
                "person_id": [-1],
                "pose_keypoints_2d": _listed(_scored(pose).ravel()),
                "face_keypoints_2d": [],
                "pose_keypoints_3d": [],
            }
            for _, pose in people
        ]
        frame = json.dumps({"version": 1.3, "people": found})
        (folder / f"take2_{number:012d}_keypoints.json").write_text(frame)
    return folder


def _write_list(path, items, before="", after=""):
    """Write a JSON list an item at a time, so that a long recording is never in memory as text."""
    with path.open("w", encoding="utf-8") as file:
        file.write(before + "[")
        file.writelines(",\n"[: 2 * bool(at)] + json.dumps(item) for at, item in enumerate(items))
        file.write("]" + after)
    return path


def write_alphapose(path, joints):
    records = (
        {
            "image_id": f"{number}.jpg",
            "category_id": 1,
            "keypoints": _listed(_scored(pose).ravel()),
            "score": 2.9,
            "box": [1.5, 2.5, 300.0, 400.0],
            "idx": [0.0],
        }
        for number, people in _frames(joints)
        for _, pose in people
    )
    return _write_list(path, records)


def write_mmpose(path, joints):
    frames = (
        {
            "frame_id": number,
            "instances": [
                {
                    "keypoints": _listed(pose),
                    "keypoint_scores": _listed(_scores(pose)),
                    "bbox": [[1.5, 2.5, 300.0, 400.0]],
                    "bbox_score": 0.8,
                }
                for _, pose in people
            ],
        }
        for number, people in _frames(joints)
    )
    return _write_list(path, frames)


AZURE_NAMES = """PELVIS SPINE_NAVEL SPINE_CHEST NECK CLAVICLE_LEFT SHOULDER_LEFT ELBOW_LEFT
    WRIST_LEFT HAND_LEFT HANDTIP_LEFT THUMB_LEFT CLAVICLE_RIGHT SHOULDER_RIGHT ELBOW_RIGHT
    WRIST_RIGHT HAND_RIGHT HANDTIP_RIGHT THUMB_RIGHT HIP_LEFT KNEE_LEFT ANKLE_LEFT FOOT_LEFT
    HIP_RIGHT KNEE_RIGHT ANKLE_RIGHT FOOT_RIGHT HEAD NOSE EYE_LEFT EAR_LEFT EYE_RIGHT EAR_RIGHT"""


def write_azure(path, joints):
    frames = (
        {
            "bodies": [
                {
                    "body_id": place + 1,
                    "joint_orientations": [[1, 0, 0, 0]] * len(pose),
                    "joint_positions": _listed(pose),
                }
                for place, pose in people
            ],
            "frame_id": number,
            "num_bodies": len(people),
            "timestamp_usec": 200_000 + round(number * 1e6 / FPS),
        }
        for number, people in _frames(joints)
    )
    before = '{"bone_list": [["SPINE_CHEST", "SPINE_NAVEL"]], "frames": '
    after = f', "joint_names": {json.dumps(AZURE_NAMES.split())}, "source_file": "a.mkv"}}'
    return _write_list(path, frames, before, after)


def write_ultralytics_json(path, joints):
    """Write a list of what `Results.to_json` returns for each frame."""

    def detection(place, pose):
        x, y, visible = _listed(_scored(pose).T)
        box = {"x1": 1.5, "y1": 2.5, "x2": 300.0, "y2": 400.0}
        found = {"name": "person", "class": 0, "confidence": 0.9, "box": box, "track_id": place + 1}
        return found | {"keypoints": {"x": x, "y": y, "visible": visible}}

    return _write_list(path, ([detection(*one) for one in people] for _, people in _frames(joints)))


def write_ultralytics_labels(folder, joints):
    """Write `save_txt` files, which hold fractions of the picture."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, people in _frames(np.asarray(joints) / PICTURE):
        rows = ([0, 0.5, 0.5, 0.2, 0.6, *_listed(_scored(pose).ravel())] for _, pose in people)
        if people:
            _write_lines(folder / f"video_{number + 1}.txt", (_row(row, " ") for row in rows))
    return folder


def _row(cells, separator=","):
    return separator.join(map(str, cells))


def write_wide_table(path, joints, names, column="{name}_{axis}"):
    """Write a row per person. `column` may use the joint's `name` or `number`, and `axis`."""
    axes = "xyz"[: np.shape(joints)[-1]]
    header = [
        column.format(name=name, number=number, axis=axis)
        for number, name in enumerate(names)
        for axis in axes
    ]
    rows = (
        [number, place, *_listed(pose.ravel())]
        for number, people in _frames(joints)
        for place, pose in people
    )
    return _write_lines(path, map(_row, chain([["frame", "person", *header]], rows)))


def write_long_table(path, joints, names):
    """Write a row per joint."""
    header = ["time_s", "person", "joint", *"xyz"[: np.shape(joints)[-1]]]
    rows = (
        [round(number / FPS, 5), place, name, *point]
        for number, people in _frames(joints)
        for place, pose in people
        for name, point in zip(names, _listed(pose), strict=True)
    )
    return _write_lines(path, map(_row, chain([header], rows)))


_RIG = {"Hips": (0, None), "Spine": (1, "Hips"), "Neck": (2, "Spine"), "Head": (3, "Neck")}
for _side, _arm, _leg in (("Left", 4, 12), ("Right", 8, 16)):
    _RIG |= {
        f"{_side}Shoulder": (20, "Spine"),
        f"{_side}Arm": (_arm, f"{_side}Shoulder"),
        f"{_side}ForeArm": (_arm + 1, f"{_side}Arm"),
        f"{_side}Hand": (_arm + 2, f"{_side}ForeArm"),
        f"{_side}UpLeg": (_leg, "Hips"),
        f"{_side}Leg": (_leg + 1, f"{_side}UpLeg"),
        f"{_side}Foot": (_leg + 2, f"{_side}Leg"),
        f"{_side}ToeBase": (_leg + 3, f"{_side}Foot"),
    }


def write_bvh(path, joints):
    """Write the first person's Kinect v2 joints as a rig in centimetres that moves by position."""
    joints = joints[:, 0] if joints.ndim == 4 else joints
    lines, offsets = ["HIERARCHY"], []

    def add(name):
        joint, parent = _RIG[name]
        offsets.append(joints[:, joint] - (joints[:, _RIG[parent][0]] if parent else 0))
        offsets.append(np.zeros_like(joints[:, 0]))
        lines.extend([f"{'JOINT' if parent else 'ROOT'} rig:{name}", "{", "OFFSET 0 1 0"])
        lines.append("CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation")
        children = [child for child, (_, above) in _RIG.items() if above == name]
        for child in children:
            add(child)
        lines.extend(["}"] if children else ["End Site", "{", "OFFSET 0 1 0", "}", "}"])

    add("Hips")
    lines += ["MOTION", f"Frames: {len(joints)}", f"Frame Time: {1 / FPS:.7f}"]
    rows = _listed(100 * np.concatenate(offsets, axis=1).astype(np.float64))
    return _write_lines(path, [*lines, *(_row(row, " ") for row in rows)])


_KINECT = LAYOUTS["kinect2"].joint_names
# Per format: a file's name, the layout that it holds and its writer.
FORMATS = {
    "skeleton": ("a.skeleton", "kinect2", write_skeleton),
    "npy": ("a.npy", "kinect2", write_npy),
    "npz": ("a.npz", "kinect2", partial(write_npz, layout="kinect2")),
    "json-lines": ("a.jsonl", "kinect2", write_json_lines),
    "openpose": ("openpose", "body25", write_openpose),
    "alphapose": ("alphapose.json", "coco17", write_alphapose),
    "mmpose": ("mmpose.json", "coco17", write_mmpose),
    "azure": ("azure.json", "azure", write_azure),
    "ultralytics-json": ("yolo.json", "coco17", write_ultralytics_json),
    "ultralytics-txt": ("labels", "coco17", write_ultralytics_labels),
    "wide-table": ("wide.csv", "kinect2", partial(write_wide_table, names=_KINECT)),
    "long-table": ("long.csv", "kinect2", partial(write_long_table, names=_KINECT)),
    "bvh": ("a.bvh", "kinect2", write_bvh),
}


def write_as(format, joints, folder):
    """Write Kinect v2 joints into a folder in one of FORMATS; return the path and its layout."""
    name, layout, write = FORMATS[format]
    folder.mkdir(parents=True, exist_ok=True)
    return write(folder / name, in_layout(joints, layout)), layout
