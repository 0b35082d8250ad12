"""Tables as Vicon, Qualisys, OptiTrack and OpenSim write them."""

import csv

import numpy as np
import pytest

from bodies import BYSTANDER, LIMBS, MOTION, assert_shows, in_axes
from skelrec import read
from skelrec.errors import RecordingError
from writers import in_layout

MARKERS = [side + word for word in ("SHO", "ELB", "WRA", "ASI", "KNE", "ANK") for side in "LR"]
BONES = [s + word for word in ("UArm", "FArm", "Hand", "Thigh", "Shin", "Foot") for s in "LR"]
AXES = [*"XYZ"] * len(LIMBS)


def millimetres(motion):
    limbs = in_layout(motion, "common13")[:, 1:]
    return in_axes(limbs - [0, limbs[..., 1].min(), 0], "z").reshape(len(motion), -1) * 1000


VALUES = millimetres(MOTION)


def spread_out(names, subject=""):
    return [cell for name in names for cell in (subject + name, "", "")]


def vicon(names, values, axes=AXES, title="Trajectories"):
    rows = [[frame + 1, 0, *row] for frame, row in enumerate(values)]
    units = ["", "", *["mm"] * len(axes)]
    return [[title], [100], ["", "", *names], ["Frame", "Sub Frame", *axes], units, *rows, []]


def timed(values):
    return [[frame + 1, frame / 100, *row] for frame, row in enumerate(values)]


def trc(subject):
    axes = [f"{axis}{at // 3 + 1}" for at, axis in enumerate(AXES)]
    return [["Frame#", "Time", *spread_out(MARKERS, subject)], ["", "", *axes], *timed(VALUES)]


def motive():
    parts = [("Rotation", axis) for axis in "XYZW"] + [("Position", axis) for axis in "XYZ"]
    columns = [("Bone", f"Anna:{name}", 7, *part) for name in BONES for part in parts]
    columns += [("Marker", f"Anna:{name}", 7, *part) for name in MARKERS for part in parts[4:]]
    turned = np.pad(VALUES.reshape(24, -1, 3), [(0, 0), (0, 0), (4, 0)], constant_values=0.5)
    leads = [["", "Type"], ["", "Name"], ["", "ID"], ["", ""], ["Frame", "Time (Seconds)"]]
    header = [[*lead, *row] for lead, row in zip(leads, zip(*columns, strict=True), strict=True)]
    values = np.hstack([turned.reshape(24, -1), VALUES[:, ::-1]])
    return [["Format Version", 1.23], [], *header, *timed(values)]


ANGLES = vicon(spread_out(["LHipAngles", "RHipAngles"]), VALUES[:, :6], AXES[:6], "Model Outputs")
QUALISYS = [["NO_OF_FRAMES", 24], ["FREQUENCY", 100], ["MARKER_NAMES", *MARKERS]]
EXPORTS = {
    "vicon": vicon(spread_out(MARKERS, "Patient 2:"), VALUES),
    "vicon among other sections": ANGLES + vicon(spread_out(MARKERS), VALUES) + ANGLES,
    "vicon with speeds": vicon(
        spread_out(MARKERS * 2),
        np.hstack([VALUES, np.gradient(VALUES, axis=0)]),
        AXES + [f"{axis}'" for axis in AXES],
    ),
    "qualisys": [*QUALISYS, *VALUES],
    "qualisys with times": QUALISYS + timed(VALUES),
    "optitrack": motive(),
    "trc with a subject": trc("Subj01_"),
    "trc with its columns reversed": [row[::-1] for row in trc("")],
    "trc reversed below its names": [trc("")[0], *(row[::-1] for row in trc("")[1:])],
}


def written(tmp_path, rows):
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    return tmp_path / "a.tsv"


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_the_motion(tmp_path, export):
    assert_shows(read(written(tmp_path, EXPORTS[export])), dims=3, fps=100)


def test_each_subject_is_a_person_and_a_prop_is_none(tmp_path):
    names = [*spread_out(MARKERS, "Ann:"), *spread_out(MARKERS, "Ben:"), *spread_out("ab", "Box:")]
    values = np.hstack([VALUES, millimetres(BYSTANDER), VALUES[:, :6]])
    rows = vicon(names, values, AXES * 2 + AXES[:6])
    assert_shows(read(written(tmp_path, rows)), MOTION, BYSTANDER, dims=3, fps=100)


def test_an_export_of_angles_alone_is_refused(tmp_path):
    with pytest.raises(RecordingError, match="no rows of joint positions"):
        read(written(tmp_path, ANGLES))
