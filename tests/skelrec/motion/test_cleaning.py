"""The oddities of real Kinect and pose-estimator files."""

import numpy as np
import pytest

from skelrec import read
from skelrec.errors import RecordingError
from skelrec.motion.cleaning import Track, clean, clip_of, with_partner
from skelrec.synthetic import synthetic_motion
from writers import write_json_lines, write_skeleton

ACTOR = synthetic_motion("wave", 1)[:60]
ASIDE = np.float32([1.5, 0, 0.5])
OTHER = synthetic_motion("clap", 2)[:60] + ASIDE


def with_jitter(size):
    return OTHER[0] + np.random.default_rng(0).normal(0, size, OTHER.shape)


def without(joints, frames=slice(None), lost=slice(None)):
    joints = joints.copy()
    joints[frames, lost] = np.nan
    return joints


def cleaned(folder, people, ids=None):
    return clean(read(write_skeleton(folder / "a.skeleton", np.stack(people, axis=1), ids)))


GHOSTS = {
    "frozen": with_jitter(0),
    "jittering": with_jitter(0.004),
    "shaking wildly": with_jitter(0.2),
    "brief": without(OTHER, slice(8, None)),
    "a fragment": without(OTHER, lost=slice(6, None)),
}


@pytest.mark.parametrize("ghost", GHOSTS)
def test_a_ghost_listed_first_is_dropped(tmp_path, ghost):
    (track,) = cleaned(tmp_path, [GHOSTS[ghost], ACTOR])
    np.testing.assert_allclose(track.joints, ACTOR, rtol=1e-6)


def test_ghosts_can_be_asked_for_and_come_last():
    recording = read(np.stack([GHOSTS["frozen"], ACTOR], axis=1), layout="kinect2")
    assert [track.id for track in clean(recording, ghosts=True)] == [1, 0]


def test_a_lone_still_person_is_no_ghost(tmp_path):
    assert len(cleaned(tmp_path, [with_jitter(0)])[0].time_s) == 60


def test_a_bystander_is_kept_after_the_actor(tmp_path):
    bystander = synthetic_motion("stand", 1)[:60] + ASIDE
    tracks = cleaned(tmp_path, [bystander, ACTOR[: len(bystander)]], ids=[5, 6])
    assert [track.id for track in tracks] == ["6", "5"]


def test_bodies_go_by_id_when_their_order_changes(tmp_path):
    people = np.stack([ACTOR, OTHER, OTHER + ASIDE], axis=1)
    order = (np.arange(60)[:, None] + np.arange(3)) % 3
    shuffled = np.take_along_axis(people, order[..., None, None], axis=1)
    tracks = cleaned(tmp_path, shuffled.swapaxes(0, 1), order + 10)
    for track in tracks:
        np.testing.assert_allclose(track.joints, people[:, int(track.id) - 10], rtol=1e-6)
    assert len(tracks) == 3


def test_ids_that_only_number_the_list_are_not_trusted(tmp_path):
    people = np.stack([ACTOR, OTHER], axis=1)
    people[20:35] = people[20:35, ::-1].copy()
    tracks = clean(read(write_json_lines(tmp_path / "a.jsonl", people), layout="kinect2"))
    np.testing.assert_allclose({track.id: track for track in tracks}[0].joints, ACTOR, atol=1e-5)


def test_an_id_that_changes_after_a_gap_is_one_person(tmp_path):
    ids = np.repeat([[1], [2]], 30, axis=0)
    (track,) = cleaned(tmp_path, [without(ACTOR, slice(25, 35))], ids)
    np.testing.assert_allclose(track.time_s * 30, [*range(25), *range(35, 60)])


def test_zero_joints_are_interpolated(tmp_path):
    (track,) = cleaned(tmp_path, [without(ACTOR, slice(10, 11), slice(0, 3))])
    np.testing.assert_allclose(track.joints[10, :3], (ACTOR[9, :3] + ACTOR[11, :3]) / 2, atol=1e-5)


def test_low_confidence_counts_as_missing():
    joints = np.concatenate([ACTOR, np.ones((60, 25, 1))], axis=-1)
    joints[10, 0] = [9, 9, 9, 0.05]
    (track,) = clean(read(joints, layout="kinect2"))
    np.testing.assert_allclose(track.joints[10, 0], ACTOR[10, 0], atol=0.02)
    joints[..., 3] = 0.05
    with pytest.raises(RecordingError, match="enough confidence"):
        clean(read(joints, layout="kinect2"))


def test_a_pair_shares_one_time_axis_and_an_absent_person_is_nan(tmp_path):
    tracks = cleaned(tmp_path, [ACTOR, without(OTHER, slice(30))])
    seen = np.isfinite(clip_of(tracks, 2).joints[:, :, 0, 0])
    assert (seen[0].sum(), seen[30:].all()) == (1, True)
    assert np.isnan(clip_of(tracks[:1], 2).joints[:, 1]).all()


def test_a_partner_is_the_nearest_within_reach_at_the_same_time():
    time_s = np.arange(60) / 30
    own, near, farther, far = (
        Track(x, (ACTOR + np.float32([x, 0, 0])).astype(np.float32), time_s)
        for x in (0, 1, -1.3, 9)
    )
    later = Track("later", own.joints, time_s + 10)
    tracks = [far, later, farther, own, near]
    assert [one.id for one in with_partner(own, tracks)] == [0, 1]
    assert with_partner(far, tracks) == [far] and with_partner(own, [own]) == [own]
