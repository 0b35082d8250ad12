"""KARD, UTD-MHAD, NW-UCLA and a user's own folders."""

import json
import shutil
import tarfile

import numpy as np
import pytest
from scipy.io import savemat

from bodies import MOTION
from skelrec.errors import DataError, UsageError
from skelrec.layouts import LAYOUTS, map_joints
from skelrec_pretrain.importers import prepare
from writers import in_layout, write_as


def write_kard(path):
    np.savetxt(path, in_layout(MOTION, "openni15").reshape(-1, 3), "%.3f")


def write_utd(path):
    savemat(path, {"d_skel": MOTION[:, [3, 2, 1, 0, *range(4, 20)]].transpose(1, 2, 0)})


def write_nw_ucla(path):
    path.write_text(json.dumps({"skeletons": MOTION[:, :20].tolist(), "label": 7}))


SETS = {
    "KARD": (write_kard, "a13_s01_e01_realworld.txt", "a01_s02_e03_realworld.txt", "hand clap"),
    "UTD-MHAD": (write_utd, "a27_s7_t1_skeleton.mat", "a1_s8_t4_skeleton.mat", "squat"),
    "NW-UCLA": (write_nw_ucla, "a08_s01_e00_v02.json", "a01_s01_e00_v03.json", "donning"),
}


@pytest.mark.parametrize("title", SETS)
def test_a_public_set_comes_out_upright_in_metres(tmp_path, title):
    write, trains, tests, label = SETS[title]
    (folder := tmp_path / "download").mkdir()
    for name in (trains, tests):
        write(folder / name)
    (folder / tests.replace("1", "2", 1)).write_text("damaged")
    errors = []
    archive = shutil.make_archive(tmp_path / "set", "gztar", folder)
    prepared = prepare(archive, tmp_path / "set.npz", on_error=errors.append)
    training = prepared.clips.side(None, "train")
    assert (prepared.title, len(prepared.clips)) == (title, 2)
    assert [training.class_names[index] for index in training.labels] == [label]
    expected = map_joints(MOTION, LAYOUTS["kinect2"], training.layout)
    np.testing.assert_allclose(training.clip(0).joints[:, 0], expected, atol=3e-4)
    assert [str(error).startswith(archive) for error in errors] == [True]


def test_a_zip_of_class_folders_is_prepared(tmp_path):
    for label, format in (("wave", "skeleton"), ("clap", "bvh"), ("clap", "azure")):
        write_as(format, MOTION, tmp_path / "mine" / label)
    (tmp_path / "skip.txt").write_text("clap/a.bvh\n")
    archive = shutil.make_archive(tmp_path / "mine", "zip", tmp_path, "mine")
    prepared = prepare(archive, tmp_path / "set.npz", exclude=tmp_path / "skip.txt")
    assert (prepared.clips.names, prepared.excluded) == (("clap/azure.json", "wave/a.skeleton"), 1)


def test_an_archive_writes_nothing_outside_its_scratch_folder(tmp_path):
    write_kard(tmp_path / "clip.txt")
    outside = tmp_path / "a01_s01_e01_realworld.txt"
    with tarfile.open(tmp_path / "set.tar", "w") as archive:
        archive.add(tmp_path / "clip.txt", "../" * 12 + outside.as_posix().lstrip("/"))
    assert len(prepare(tmp_path / "set.tar", tmp_path / "set.npz").clips) == 1
    assert not outside.exists()


def test_wrong_paths_are_refused(tmp_path):
    with pytest.raises(DataError, match="absent: No such file"):
        prepare(tmp_path / "absent", tmp_path / "set.npz")
    with pytest.raises(UsageError, match=r"must end in \.npz"):
        prepare(tmp_path, tmp_path / "set")
    with pytest.raises(DataError, match="holds no recordings"):
        prepare(tmp_path, tmp_path / "set.npz")
