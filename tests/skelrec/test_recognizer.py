import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skelrec import Recognizer, SkelrecError
from skelrec.errors import DeviceError, ModelError
from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import blend_frames
from skelrec.motion.geometry import rotations
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from writers import in_layout, write_skeleton

RECOGNIZER = Recognizer(device="cpu")
WAVE, SQUAT = synthetic_motion("wave", 3), synthetic_motion("squat", 1)
LEGS = [13, 14, 15, 17, 18, 19]


def classify(joints, **options):
    return RECOGNIZER.classify(joints, layout="kinect2", **options)


def has_cuda():
    return Recognizer().model_for(3).device == "cuda"


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-3.1, 3.1), st.sampled_from([1, 100, 1000]), st.floats(-5, 5))
def test_heading_units_and_position_do_not_change_the_answer(angle, unit, shift):
    moved = (WAVE @ rotations(np.float32([angle]), 0, 2)[0] + shift) * unit
    before, after = classify(WAVE), classify(moved)
    assert after.label == before.label == "high arm wave"
    assert after.familiarity == pytest.approx(before.familiarity, abs=1e-3)


@pytest.mark.parametrize("fps", [12, 60, 120])
def test_nor_does_the_frame_rate(fps):
    joints = blend_frames(SQUAT, np.arange(0, len(SQUAT) - 1, 30 / fps))
    assert classify(joints, fps=fps).label == "squat"


def test_2d_input_goes_to_the_2d_model_and_is_refused_by_the_3d_one():
    pixels = in_layout(WAVE, "coco17")
    prediction = RECOGNIZER.classify(pixels, layout="coco17")
    assert (prediction.label, prediction.dims) == ("high arm wave", 2)
    with pytest.raises(SkelrecError, match="2D"):
        Recognizer(model_path(3)).classify(pixels, layout="coco17")


def test_hidden_legs_are_no_error_but_a_lone_arm_is_unknown():
    joints = WAVE.copy()
    joints[:, LEGS] = np.nan
    assert classify(joints).label == "high arm wave"
    joints[:, np.setdiff1d(range(25), LAYOUTS["kinect2"].parts["right_arm"])] = np.nan
    prediction = classify(joints)
    assert prediction.label is None and "too little of the body" in prediction.reason


@pytest.mark.parametrize(
    ("joints", "reason"),
    [
        (WAVE[:2], "too short"),
        (np.tile(WAVE, (20, 1, 1)), "far longer"),
        (WAVE * np.float32([-1, -1, 1]), "resembles no class"),
    ],
)
def test_unknown_has_a_reason_and_still_the_best_classes(joints, reason):
    prediction = classify(joints, top=4, up="y")
    assert prediction.label is None and reason in prediction.reason
    assert len(prediction.top) == 4


def test_the_threshold_moves_unknown():
    upside_down = WAVE * np.float32([-1, -1, 1])
    assert Recognizer(threshold=0).classify(upside_down, layout="kinect2").label is not None
    assert Recognizer(threshold=1).classify(WAVE, layout="kinect2").label is None


def test_the_one_who_acts_is_judged_and_each_person_can_be():
    bystander = synthetic_motion("stand", 0)[: len(WAVE)] + np.float32([1.5, 0, 0])
    both = np.stack([np.resize(bystander, WAVE.shape), WAVE], axis=1)
    assert classify(both).label == "high arm wave"
    people = RECOGNIZER.classify_people(both, layout="kinect2")
    assert [(one.person, one.label) for one in people] == [
        (1, "high arm wave"),
        (0, "standing still"),
    ]


@pytest.mark.parametrize("processes", [1, 2])
def test_many_keep_their_order_past_a_bad_file(tmp_path, processes):
    paths = [write_skeleton(tmp_path / f"{n}.skeleton", m) for n, m in enumerate([SQUAT, WAVE])]
    sources, errors = [paths[0], tmp_path / "lost.skeleton", paths[1]], []
    found = RECOGNIZER.classify_many(sources, on_error=errors.append, processes=processes)
    assert [one.label for one in found] == ["squat", "high arm wave"]
    assert len(errors) == 1 and "lost.skeleton" in str(errors[0])


def test_many_are_lazy_and_do_not_depend_on_their_batch():
    def endless():
        while True:
            yield from (WAVE, SQUAT * 1000)

    first = next(RECOGNIZER.classify_many(endless(), layout="kinect2"))
    assert first.familiarity == pytest.approx(classify(WAVE).familiarity, abs=1e-4)


def test_it_pickles_without_its_file_and_is_shared_between_threads(tmp_path):
    path = tmp_path / "m.onnx"
    path.write_bytes(model_path(3).read_bytes())
    packed = pickle.dumps(Recognizer(path, "cpu"))
    path.unlink()
    copy = pickle.loads(packed)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda joints: copy.classify(joints, layout="kinect2"), [WAVE, SQUAT] * 8)
    assert [one.label for one in found] == ["high arm wave", "squat"] * 8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format_version": ', '"format_version": 9'), "newer skelrec"),
        (lambda text: text.replace('"frames": ', '"frames": 1'), "does not fit its metadata"),
        (lambda text: text[:-1], "damaged metadata"),
        (None, "not a skelrec model"),
    ],
)
def test_a_newer_damaged_or_foreign_model_is_named(tmp_path, change, message):
    model = onnx.load(model_path(3))
    text = model.metadata_props[0].value
    onnx.helper.set_model_props(model, {"skelrec": change(text)} if change else {})
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.raises(ModelError, match=rf"m\.onnx.*{message}"):
        Recognizer(tmp_path / "m.onnx")


def test_a_cut_off_model_is_named(tmp_path):
    (tmp_path / "m.onnx").write_bytes(model_path(3).read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"m\.onnx: damaged"):
        Recognizer(tmp_path / "m.onnx")


@pytest.mark.skipif(has_cuda(), reason="CUDA works here")
def test_cuda_fails_clearly_where_it_does_not_work(capfd):
    with pytest.raises(DeviceError, match="CUDA does not work here"):
        Recognizer(device="cuda")
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(not has_cuda(), reason="needs onnxruntime's CUDA provider")
def test_cuda_agrees_with_the_cpu():
    embeddings = [Recognizer(device=one).embed(WAVE, layout="kinect2") for one in ("cpu", "cuda")]
    np.testing.assert_allclose(*embeddings, atol=1e-3)
