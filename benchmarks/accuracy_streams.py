"""The streamed rows of accuracy.py: idling people, and poses from real video.

The videos are MediaPipe's poses as .npz files: fall_*.npz and daily_*.npz from GMDCSA24,
walks_from_above.npz from Intel's sample videos, and the exercise sets named below.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from skelrec import Recognizer, read
from skelrec.layouts import LAYOUTS, map_joints
from skelrec.motion.cleaning import clean
from skelrec.motion.clipset import ClipSet
from skelrec.motion.recording import Recording
from skelrec.streaming import Event

HELD_OUT_IDLERS = (4, 10, 14)  # the people of reactidle.npz that the models did not learn from
WALKS_S = (6.5, 18, 23, 43, 50.5, 68, 74.5, 85, 92.5, 118, 124, 134.3)  # each starts about then
EXERCISES = {
    "jumping_jacks_4": ("jumping jacks", 4),
    "push_ups_3": ("push up", 3),
    "push_ups_15_head_on": ("push up", 15),
    "squats_5_barbell": ("squat", 5),
    "squats_12": ("squat", 12),
    "squats_20": ("squat", 20),
}
Row = tuple[str, str]


def in_dims(recording: Recording, dims: int) -> Recording:
    """Return a depth sensor's recording as it is, or through a pinhole camera at the sensor."""
    if recording.layout.dims == dims:
        return recording
    joints = map_joints(recording.joints, recording.layout, LAYOUTS["common13"])
    pixels = -joints[..., :2] / joints[..., 2:] * 500 + np.array([640, 360], np.float32)
    return replace(recording, joints=pixels, layout=LAYOUTS["common13_2d"])


def idling(recognizer: Recognizer, data: Path, dims: int) -> Row:
    clips = ClipSet.load(data / "reactidle.npz")
    assert clips.subjects is not None
    events, minutes = Counter[str](), 0.0
    for index in np.flatnonzero(np.isin(clips.subjects, HELD_OUT_IDLERS)):
        recording = _before_a_sensor(clips.recording(index))
        events.update(event.label for event in recognizer.find_events(in_dims(recording, dims)))
        minutes += recording.time_s[-1] / 60
    rate = events.total() / minutes
    return (
        f"Events a minute on idling people, {dims}D",
        f"{rate:.2f} in {minutes:.0f} min: {dict(events)}",
    )


def _before_a_sensor(recording: Recording) -> Recording:
    """Turn the person towards a sensor, three metres away at the height of their middle."""
    names, points = recording.layout.joint_names, recording.joints
    left, right = (points[:, 0, names.index(f"{side}_shoulder")] for side in ("left", "right"))
    x, _, z = (right - left).mean(axis=0)
    turn = np.array([[x, 0, -z], [0, np.hypot(x, z), 0], [z, 0, x]]) / np.hypot(x, z)
    points = (points - points.mean(axis=(0, 1, 2))) @ turn + (0, 0, 3)
    return replace(recording, joints=points.astype(np.float32))


def landing_s(recording: Recording) -> float:
    """Return when the head and shoulders have first come nine tenths of the way down."""
    track = clean(recording, LAYOUTS["common13_2d"])[0]
    depth = np.nanmean(track.joints[:, :3, 1], axis=1)
    resting = np.median(depth[track.time_s > track.time_s[-1] - 0.5])
    top = int(np.nanargmin(depth))
    landed = depth[top:] > depth[top] + 0.9 * (resting - depth[top])
    return float(track.time_s[top + landed.argmax()])


def videos(recognizer: Recognizer, folder: Path) -> Iterator[Row]:
    def events_of(path: Path, label: str = "") -> list[Event]:
        return [one for one in recognizer.find_events(path) if label in ("", one.label)]

    falls = sorted(folder.glob("fall_*.npz"))
    delays = [
        found[0].given_s - landing_s(read(path))
        for path in falls
        if (found := events_of(path, "fall"))
    ]
    prompt = sum(delay <= 1 for delay in delays)
    yield "Falls found", f"{len(delays)} of {len(falls)}; {prompt} within 1 s of landing"
    yield "  seconds after landing", " ".join(f"{delay:.1f}" for delay in sorted(delays))
    others = sorted(set(folder.glob("*.npz")) - set(falls))
    events = {path.stem: events_of(path) for path in others}
    false = [name for name, found in events.items() for one in found if one.label == "fall"]
    yield f"Falls in the {len(others)} other videos", f"{len(false)} {' '.join(false)}"

    walks = [one for one in events["walks_from_above"] if one.label == "walk"]
    found = sum(any(w.start_s < at + 2 and w.end_s > at for w in walks) for at in WALKS_S)
    strays = len(events["walks_from_above"]) - len(walks)
    yield "Walks from above", f"{found} of {len(WALKS_S)}; {strays} events of other classes"

    for name, (label, repetitions) in EXERCISES.items():
        streamed = ", ".join(one.label for one in events[name])
        counted = ", ".join(
            f"{one.repetitions} {one.label}" for one in recognizer.count(folder / f"{name}.npz")
        )
        yield f"{repetitions} of {label}", f"streamed: {streamed}; counted: {counted}"
