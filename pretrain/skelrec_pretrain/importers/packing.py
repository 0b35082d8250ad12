"""Cleaning a plan's clips on all cores and packing them into one compact set."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from skelrec.base.files import natural_key
from skelrec.base.parallel import FILES_WORTH_WORKERS, Progress, map_in_processes
from skelrec.errors import DataError, OnError, SkelrecError
from skelrec.motion.cleaning import clean, clip_of
from skelrec.motion.clipset import ClipSet
from skelrec.motion.prepared import spans_of
from skelrec_pretrain.importers.plan import Example, Plan, Reader


@dataclass(frozen=True, slots=True)
class _Packed:
    name: str
    label: int
    subject: int | None
    joints: bytes
    time_s: bytes


def pack(
    plan: Plan, source: str, on_error: OnError, progress: Progress, processes: int | None
) -> ClipSet:
    """Return the plan's readable clips with int16 joints, in the order of their names."""
    readers = [plan.readers[name] for name in sorted(plan.readers, key=natural_key)]
    if processes is None and len(readers) < FILES_WORTH_WORKERS:
        processes = 1
    # These grow in place, so the set is never in memory twice.
    joints, time_s = bytearray(), bytearray()
    names, labels, subjects, offsets = [], [], [], [0]
    work = partial(_pack_file, plan.people, plan.unit)
    for done, results in enumerate(map_in_processes(work, readers, processes), 1):
        for result in results:
            if isinstance(result, SkelrecError):
                on_error(result)
                continue
            joints += result.joints
            time_s += result.time_s
            offsets.append(len(time_s) // np.float32().itemsize)
            names.append(result.name)
            labels.append(result.label)
            subjects.append(result.subject)
        progress(done, len(readers), plan.title)
    if not names:
        raise DataError(f"{source}: none of its {len(readers):,} files gave a clip")
    shape = (-1, plan.people, len(plan.layout), plan.layout.dims)
    return ClipSet(
        stored=np.frombuffer(joints, np.int16).reshape(shape),
        unit=plan.unit,
        time_s=np.frombuffer(time_s, np.float32),
        spans=spans_of(np.array(offsets)),
        stored_layout=plan.layout,
        layout=plan.layout,
        people=plan.people,
        names=tuple(names),
        labels=np.array(labels, np.int64),
        class_names=tuple(plan.class_names),
        subjects=None if None in subjects else np.array(subjects),
        splits={split: np.array(list(map(trains, names))) for split, trains in plan.splits.items()},
        source=source,
    )


def _pack_file(people: int, unit: float, reader: Reader) -> list[_Packed | SkelrecError]:
    try:
        found = list(reader())
    except SkelrecError as error:
        return [error]
    return [item if isinstance(item, SkelrecError) else _pack(item, people, unit) for item in found]


def _pack(example: Example, people: int, unit: float) -> _Packed | SkelrecError:
    try:
        clip = clip_of(clean(example.recording), people)
    except SkelrecError as error:
        return error
    steps = np.rint(clip.joints / np.float32(unit))
    storable = np.abs(steps) <= np.iinfo(np.int16).max
    whole = storable[..., 0] & storable[..., 1] & storable[..., -1]
    if 2 * whole.sum() < np.isfinite(steps[..., 0]).sum():
        return DataError(
            f"{example.recording.source}: most joints lie beyond {unit * 2**15:.3g}; "
            "it is not in the data set's units"
        )
    steps[~whole] = 0
    time_s = (clip.time_s - clip.time_s[0]).astype(np.float32)
    joints = steps.astype(np.int16).tobytes()
    return _Packed(example.name, example.label, example.subject, joints, time_s.tobytes())
