"""NumPy's `.npy` and `.npz` files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import arrays_in, open_npz, read_npy
from skelrec.base.text import squashed
from skelrec.errors import RecordingError
from skelrec.motion.clipset import SET_MEMBERS, ClipSet
from skelrec.motion.recording import Recording
from skelrec.readers.array import poses_of
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.poses import recording_of
from skelrec.readers.interpret.rereading import with_options
from skelrec.readers.interpret.timing import seconds_of
from skelrec.readers.options import ReadOptions

_JOINTS = (*vocabulary.JOINTS, "arr_0")


def load_joints(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        return read_npy(file, path.stat().st_size, str(path), are_joints=True)


def read_npy_file(path: Path, options: ReadOptions) -> Recording:
    return recording_of(poses_of(load_joints(path), options, str(path), "NumPy"), options)


def read_npz_file(path: Path, options: ReadOptions) -> Recording:
    """Read the joints, and any confidence, times, rate, joint names or layout beside them."""
    with open_npz(path) as archive:
        is_set = set(archive.namelist()) >= SET_MEMBERS
        named = {} if is_set else arrays_in(archive, str(path), joints=_JOINTS)
    if is_set:
        return with_options(_only_clip(ClipSet.load(path)), options)
    source, arrays = str(path), {squashed(key): value for key, value in named.items()}
    tensors = [array for array in arrays.values() if array.ndim > 2 or len(arrays) == 1]
    joints = vocabulary.lookup(arrays, vocabulary.JOINTS)
    if joints is None and len(tensors) != 1:
        raise RecordingError(f"{source}: cannot tell which array holds the joints; name it joints")
    poses = poses_of(tensors[0] if joints is None else joints, options, source, "NumPy")
    poses = replace(poses, usual=vocabulary.stated_layout(arrays) or poses.usual)
    values = poses.values

    def numbers(keys: tuple[str, ...], size: int) -> NDArray[Any] | None:
        array = vocabulary.lookup(arrays, keys)
        if array is not None and (array.dtype.kind not in "fiu" or array.size != size):
            key = vocabulary.first_key(arrays, keys)
            raise RecordingError(f"{source}: {key} needs {size:,} numbers to go with the joints")
        return array

    if (scores := numbers(vocabulary.JOINT_SCORES, values[..., 0].size)) is not None:
        scores = scores.reshape(*values.shape[:3], 1).astype(np.float32)
        dims = min(values.shape[3], 3)
        poses = replace(poses, values=np.concatenate([values[..., :dims], scores], 3), dims=dims)
    if (times := numbers(vocabulary.TIME, len(values))) is not None:
        key = vocabulary.first_key(arrays, vocabulary.TIME) or ""
        time_s, notes = seconds_of(times.ravel().astype(np.float64), key)
        poses = replace(poses, time_s=time_s, notes=notes)
    if (fps := numbers(vocabulary.FPS, 1)) is not None:
        options = vocabulary.with_fps(options, fps.item())
    if (names := vocabulary.lookup(arrays, vocabulary.JOINT_NAMES)) is not None:
        if names.shape != values.shape[2:3]:
            raise RecordingError(f"{source}: needs one name for each of {values.shape[2]} joints")
        poses = replace(poses, names=names.astype(str).tolist())
    return recording_of(poses, options)


def _only_clip(clips: ClipSet) -> Recording:
    if len(clips) != 1:
        raise RecordingError(
            f"{clips.source}: a prepared set of {len(clips):,} clips, not one recording; "
            "give it to evaluate, fit or pretrain"
        )
    clip, marks = clips.clip(0), clips.marks[0]
    first_s = float(clip.time_s[0])
    return Recording(
        clip.joints,
        clip.time_s - first_s,
        clips.layout,
        source=clips.source,
        format="prepared set",
        marks=marks
        and tuple(replace(m, start_s=m.start_s - first_s, end_s=m.end_s - first_s) for m in marks),
    )
