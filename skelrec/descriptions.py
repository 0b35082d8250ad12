"""Plain facts about a model, a recording, a prepared set or this installation."""

from pathlib import Path
from typing import Any

import numpy as np

from skelrec.base.files import PathLike
from skelrec.errors import DeviceError
from skelrec.layouts import LAYOUTS, sources_of
from skelrec.model.model import Model
from skelrec.motion.cleaning import clean_with_notes
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet, is_prepared_set
from skelrec.motion.recording import Recording
from skelrec.readers import read
from skelrec.readers.options import ReadOptions
from skelrec_models import model_path

Facts = dict[str, Any]


def describe(path: PathLike, options: ReadOptions | None = None) -> Facts:
    """Return the facts of a model file, a prepared set or a recording."""
    if Path(path).suffix.casefold() == ".onnx":
        return _model_facts(Model.load(path, "cpu"))
    if is_prepared_set(path):
        return _set_facts(ClipSet.load(path))
    return _recording_facts(read(path, options))


def describe_installation() -> list[Facts]:
    """Return the facts of each shipped model, then the devices and the layouts."""
    try:
        cuda = Model.load(model_path(3), "cuda").device
    except DeviceError as error:
        cuda = str(error)
    layouts = [f"{name} ({len(one)} joints, {one.dims}D)" for name, one in LAYOUTS.items()]
    return [
        *(describe(model_path(dims)) for dims in (3, 2)),
        {"devices": ["cpu", cuda], "layouts": layouts},
    ]


def _model_facts(model: Model) -> Facts:
    info = model.info
    return {
        "model": model.source,
        "megabytes": round(len(model.content) / 1e6, 1),
        "layout": info.layout.name,
        "dims": info.layout.dims,
        "joints": list(info.layout.joint_names),
        "frames": info.frames,
        "people": info.people,
        "classes": list(info.class_names),
        "background": list(info.background),
        "threshold": info.threshold,
        "duration_range_s": [round(limit, 2) for limit in info.duration_range_s],
        "training": dict(info.training),
    }


def _set_facts(clips: ClipSet) -> Facts:
    return {
        "prepared_set": clips.source,
        "clips": len(clips),
        "layout": clips.layout.name,
        "dims": clips.layout.dims,
        "people": clips.people,
        "classes": list(clips.class_names),
        "splits": list(clips.splits),
    }


def _recording_facts(recording: Recording) -> Facts:
    layout, frames = recording.layout, len(recording.time_s)
    duration_s = Clip(recording.joints, recording.time_s).duration_s
    tracks, notes = clean_with_notes(recording)
    lost = np.isnan(tracks[0].joints[..., 0])
    return {
        "file": recording.source,
        "format": recording.format,
        "layout": layout.name,
        "dims": layout.dims,
        "joints": len(layout),
        "frames": frames,
        "duration_s": round(duration_s, 2),
        "fps": round(frames / duration_s, 1),
        "people": [track.id for track in tracks],
        "missing_share": round(float(lost.mean()), 3),
        "never_seen": [layout.joint_names[joint] for joint in np.flatnonzero(lost.all(axis=0))],
        "notes": [*notes, *_misfit(recording)],
    }


def _misfit(recording: Recording) -> list[str]:
    """Say what the shipped model would miss in this layout."""
    common = LAYOUTS["common13" if recording.layout.dims == 3 else "common13_2d"]
    lacking = [name for name in common.joint_names if not sources_of(name, recording.layout)]
    return [f"the layout lacks {', '.join(lacking)}"] if lacking else []
