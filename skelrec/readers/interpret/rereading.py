"""Applying reading options to a recording that has already been read."""

from dataclasses import replace

import numpy as np

from skelrec.layouts import get_layout
from skelrec.layouts.axes import STANDARD_AXES, Conversion
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.orientation import stated_axes
from skelrec.readers.interpret.poses import GUESSED_NOTE, UNUSED_NOTE, Poses, interpret
from skelrec.readers.interpret.timing import ASSUMED_FPS_NOTE
from skelrec.readers.options import ReadOptions


def with_options(recording: Recording, options: ReadOptions) -> Recording:
    """Return a recording as its source would have been read with these options as well."""
    if replace(options, model_layout=None) == ReadOptions():
        return recording
    layout, notes = recording.layout, recording.notes
    before = recording.conversion or Conversion(STANDARD_AXES[layout.dims])
    values = recording.joints @ np.linalg.inv(before.matrix(layout.dims))
    if recording.confidence is not None:
        values = np.concatenate([values, recording.confidence[..., None]], axis=-1)
    if before.mirrored:
        values = values.take(layout.mirror, axis=-2)

    given = layout if options.layout is None else get_layout(options.layout)
    is_open = recording.format == "array" or GUESSED_NOTE.format(layout.name) in notes
    is_new = given != layout and is_open and len(given) == len(layout)
    if given != layout and not is_new:
        notes += (UNUSED_NOTE.format(given.name),)
    stated = [f"--{name}" for name in ("fps", "aspect", "up", "layout") if getattr(options, name)]
    stated += ["-handed"] * (options.left_handed or options.right_handed or is_new)
    stated += ["--up"] * is_new
    time_s, steps = recording.time_s, np.diff(recording.time_s)
    if options.fps and ASSUMED_FPS_NOTE in notes:
        time_s = time_s * (DEFAULT_FPS / options.fps)
    elif options.fps and recording.format == "array" and np.allclose(steps, steps[:1]):
        time_s = np.arange(len(time_s)) / options.fps
    options = replace(options, mirrored=options.mirrored or before.mirrored)
    if not is_new:
        axes = stated_axes(before.axes, options, layout.dims)
        left = axes.left_handed
        options = replace(
            options, layout=layout, up=axes.up, left_handed=left, right_handed=not left
        )
    poses = Poses(
        values, recording.source, recording.format, layout.dims, time_s=time_s, ids=recording.ids,
        aspect=before.aspect, trusted=not is_new,
        notes=tuple(note for note in notes if not any(option in note for option in stated)),
    )  # fmt: skip
    again = interpret(poses, options).recording(poses, time_s)
    others = again.other_axes if is_new or again.conversion != before else recording.other_axes
    return replace(
        again, notes=tuple(dict.fromkeys(again.notes)), marks=recording.marks, other_axes=others
    )
