import json
import subprocess
import sys
import zipfile
from itertools import product

import numpy as np
import pytest

from bodies import MOTION, PAIR
from skelrec.errors import DataError
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.importers import ntu, prepare
from skelrec_pretrain.importers.members import Member
from writers import write_skeleton

# Who performs in each of NTU-60's 17 setups.
SETUPS_60 = """1 2 3 4 5 6 7 8; 3 7 8 9 10 11 12 13 14; 1 2 7 8 15 16 17 18 19; 3 7 8 20;
    4 10 13 15 16 17 18 21; 1 7 8 15 16 17 19 22 23 24; 1 7 8 15 16 17 18 19 25 26 27 28;
    1 7 8 15 19 25 29 30 31 32 33 34 35 36; 7 8 15 16 17 19 25; 7 8 13 15 16 17 18 19 21 25;
    1 2 7 8 15 16 17 18 19 25 27 28 38; 7 8 15 16 17 18 19 25 27 28 37;
    7 8 15 16 17 18 19 25 27 28 37; 7 8 15 17 19 25 27 37 39; 7 8 15 16 17 19 25 37;
    7 8 19 21 25 39 40; 3 7 8 9 15 16 17 20"""
SESSIONS_60 = [
    (setup, int(performer))
    for setup, performers in enumerate(SETUPS_60.split(";"), 1)
    for performer in performers.split()
]
TRAINING = """1 2 4 5 8 9 13 14 15 16 17 18 19 25 27 28 31 34 35 38 45 46 47 49 50 52 53 54 55 56 57
    58 59 70 74 78 80 81 82 83 84 85 86 89 91 92 93 94 95 97 98 100 103"""
TRAINING_PERFORMERS = set(map(int, TRAINING.split()))


def later_sessions():
    """Return a made-up schedule for setups 18 to 32 that has NTU-120's published totals.

    Of its 160 sessions, 64 are by training performers and 78 lie in even setups.
    """
    trained = sorted(set(range(41, 107)) & TRAINING_PERFORMERS)
    tested = sorted(set(range(41, 107)) - TRAINING_PERFORMERS)
    performers = [*np.resize(trained, 64), *np.resize(tested, 96)]
    setups = [*np.resize(range(18, 33, 2), 78), *np.resize(range(19, 33, 2), 82)]
    return list(zip(setups, performers, strict=True))


def members(sessions, actions):
    return [
        Member(f"S{setup:03}C{camera:03}P{performer:03}R{take:03}A{action:03}.skeleton")
        for (setup, performer), camera, take, action in product(
            sessions, (1, 2, 3), (1, 2), actions
        )
    ]


def split_counts(files):
    plan = ntu.plan_ntu(files)
    training = {name: sum(map(trains, plan.readers)) for name, trains in plan.splits.items()}
    return {name: (count, len(plan.readers) - count) for name, count in training.items()}


def test_split_counts_are_the_published_ones():
    first = members(SESSIONS_60, range(1, 61))
    assert split_counts(first) == {"xsub": (40_320, 16_560), "xview": (37_920, 18_960)}
    both = first + members(later_sessions(), range(61, 121))
    assert split_counts(both) == {"xsub": (63_360, 51_120), "xset": (54_720, 59_760)}


def test_every_performer_is_on_their_side():
    plan = ntu.plan_ntu(members([(1, performer) for performer in range(1, 107)], [1]))
    assert {
        int(name[9:12]) for name in filter(plan.splits["xsub"], plan.readers)
    } == TRAINING_PERFORMERS


def test_class_names_keep_their_numbers():
    assert len(set(ntu.CLASSES)) == 120
    named = [ntu.CLASSES[action - 1] for action in (1, 43, 60, 61, 120)]
    assert named == [
        "drink water",
        "falling down",
        "walking apart",
        "put on headphone",
        "rock-paper-scissors",
    ]


NAMES = ("S001C001P001R001A023", "S001C002P003R001A058", "S002C003P008R002A010")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "nturgb+d_skeletons"
    folder.mkdir()
    for name, joints in zip(NAMES, (MOTION, PAIR, MOTION[:9]), strict=True):
        write_skeleton(folder / f"{name}.skeleton", joints)
    return folder


def zipped(folder, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.iterdir():
            archive.write(file, f"{folder.name}/{file.name}")
    return path


@pytest.mark.parametrize(("is_zip", "processes"), [(False, 1), (True, 2)])
def test_a_folder_or_its_zip_is_prepared(tmp_path, folder, is_zip, processes):
    source = zipped(folder, tmp_path / "ntu.zip") if is_zip else folder
    assert prepare(source, tmp_path / "set.npz", processes=processes).title == "NTU-60"
    clips = ClipSet.load(tmp_path / "set.npz")
    assert (clips.names, clips.labels.tolist(), clips.subjects.tolist()) == (
        NAMES,
        [22, 57, 9],
        [1, 3, 8],
    )
    assert clips.side("xsub", "test").names == NAMES[1:2]
    assert clips.side("xview", "test").names == NAMES[:1]
    np.testing.assert_allclose(clips.clip(0).joints[:, 0], MOTION, atol=3e-4)
    assert np.isnan(clips.clip(0).joints[:, 1]).all()
    assert np.isfinite(clips.clip(1).joints).all()


def test_two_zips_make_ntu120(tmp_path, folder):
    (later := tmp_path / "later").mkdir()
    write_skeleton(later / "S018C001P045R001A120.skeleton", MOTION)
    parts = [zipped(folder, tmp_path / "a.zip"), zipped(later, tmp_path / "b.zip")]
    clips = prepare(parts, tmp_path / "set.npz").clips
    assert (len(clips.class_names), clips.splits["xset"].tolist()) == (
        120,
        [False, False, True, True],
    )
    assert "needs both zip files" in prepare(parts[1], tmp_path / "set.npz").notes[0]


def test_files_sorted_into_classes_are_labelled_by_folder(tmp_path, folder):
    for name, label in zip(NAMES, ("greet", "greet", "other"), strict=True):
        (folder / label).mkdir(exist_ok=True)
        (folder / f"{name}.skeleton").rename(folder / label / f"{name}.skeleton")
    assert prepare(folder, tmp_path / "set.npz").clips.class_names == ("greet", "other")


def test_a_cut_zip_leaves_no_set(tmp_path, folder):
    path = zipped(folder, tmp_path / "ntu.zip")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(DataError, match=r"ntu\.zip: not a whole archive"):
        prepare(path, tmp_path / "set.npz")
    assert not list(tmp_path.glob("*set*"))


def test_the_command_excludes_lists_failures_and_goes_on(tmp_path, folder):
    (folder / "S003C001P002R001A001.skeleton").write_text("1\n0\n")
    (tmp_path / "missing.txt").write_text(f"These have no skeleton:\r\n\r\n{NAMES[0]}\r\n")
    arguments = [
        "prepare",
        folder,
        "-o",
        tmp_path / "set.npz",
        "--exclude",
        tmp_path / "missing.txt",
    ]
    command = [sys.executable, "-m", "skelrec_cli", *arguments, "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "A001.skeleton: nobody is in any frame" in result.stderr
    summary = json.loads(result.stdout)
    assert [summary[key] for key in ("clips", "excluded", "unreadable")] == [2, 1, 1]
    assert summary["splits"]["xsub"] == {"train": 1, "test": 1}
