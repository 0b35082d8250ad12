"""What holds for every reader."""

import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import BYSTANDER, MOTION, PAIR, assert_shows
from skelrec import Recognizer, SkelrecError, read
from skelrec.layouts import LAYOUTS
from skelrec.motion.cleaning import clean
from skelrec.synthetic import synthetic_motion
from writers import FORMATS, PICTURE, in_layout, write_as, write_npy

pytestmark = pytest.mark.filterwarnings("error")
TEXT_FORMATS = [name for name in FORMATS if name not in ("npy", "npz")]
JSON_FORMATS = [name for name, (file, *_) in FORMATS.items() if file.endswith(".json")]


def needed(format):
    """Return the options that a format cannot do without."""
    if format in ("npy", "json-lines"):
        return {"layout": "kinect2"}
    return {"aspect": PICTURE[0] / PICTURE[1]} if format == "ultralytics-txt" else {}


def files_of(path):
    return sorted(path.iterdir()) if path.is_dir() else [path]


@pytest.mark.parametrize("format", FORMATS)
def test_two_people_come_back(tmp_path, format):
    path, layout = write_as(format, PAIR, tmp_path)
    people = [MOTION] if format == "bvh" else [MOTION, BYSTANDER]
    assert_shows(read(path, **needed(format)), *people, dims=LAYOUTS[layout].dims)


@pytest.mark.parametrize("action", ["clap", "sit down"])
def test_one_motion_gets_one_label_in_every_format_and_layout(tmp_path, action):
    motion, recognizer = synthetic_motion(action, 3), Recognizer(device="cpu", threads=1)
    labels = {}
    for format in FORMATS:
        labels[format] = recognizer.classify(
            write_as(format, motion, tmp_path)[0], **needed(format)
        )
    for layout in LAYOUTS:
        path = write_npy(tmp_path / f"{layout}.npy", in_layout(motion, layout))
        labels[layout] = recognizer.classify(path, layout=layout)
    labels = {name: prediction.label for name, prediction in labels.items()}
    assert action in labels["skeleton"]
    assert labels == dict.fromkeys(labels, labels["skeleton"])


def test_units_rate_place_and_heading_do_not_change_the_answer():
    motion, recognizer = synthetic_motion("clap", 3), Recognizer(device="cpu", threads=1)
    turn = np.array([[0.6, 0, -0.8], [0, 1, 0], [0.8, 0, 0.6]])
    plain = recognizer.classify(motion, layout="kinect2")
    changed = recognizer.classify(1000 * (motion[::2] @ turn + 5), layout="kinect2", fps=15)
    assert changed.label == plain.label == "hand clap"
    assert changed.score == pytest.approx(plain.score, abs=0.05)


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "bvh"])
@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32 - 1), frames=st.integers(3, 9), people=st.integers(1, 3))
def test_round_trip_keeps_every_joint_and_gap(format, seed, frames, people):
    rng = np.random.default_rng(seed)
    joints = MOTION[:frames, None] + rng.normal(0, 0.03, (frames, people, 25, 3)).astype(np.float32)
    name, layout, write = FORMATS[format]
    written = in_layout(joints, layout)
    written[rng.random(written.shape[:3]) < 0.1] = np.nan
    with tempfile.TemporaryDirectory() as folder:
        recording = read(write(Path(folder, name), written), layout=layout)
    expected = LAYOUTS[layout].axes.to_standard(written)
    if format == "ultralytics-txt":
        expected = expected / PICTURE
    np.testing.assert_allclose(recording.joints, expected, rtol=1e-5, atol=2e-5)
    np.testing.assert_allclose(recording.time_s, np.arange(frames) / 30, atol=1e-4)


_SCRAPS = [
    *(b"", b"\n", b" ", b",", b";", b'"', b"[", b"]", b"{", b"}", b":", b"-", b"0", b"\xff", b"\0"),
    *(b"null", b"true", b"nan", b"1e999", b"-1", b"9" * 30, b"[]", b"{}", b'""', b"[[1]]", b"x"),
]


@st.composite
def edits(draw):
    """Return a function that replaces, cuts or repeats pieces of a file."""
    step = st.tuples(
        st.floats(0, 1), st.sampled_from([0, 1, 2, 7, 60, 10**6]), st.sampled_from([*_SCRAPS, None])
    )
    steps = draw(st.lists(step, min_size=1, max_size=3))

    def apply(content):
        tokens = re.findall(rb'"\w*"|[\w.]+|.', content, re.DOTALL)
        for place, length, scrap in steps:
            start = int(place**2 * len(tokens))  # headers deserve more than their share
            piece = tokens[start : start + length]
            tokens[start : start + length] = piece * 2 if scrap is None else [scrap]
        return b"".join(tokens)

    return apply


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    paths = {format: write_as(format, PAIR[:3], folder)[0] for format in FORMATS}
    return {format: (path, files_of(path)[0].read_bytes()) for format, path in paths.items()}


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(edit=edits())
def test_damage_raises_only_our_own_error_naming_the_file(originals, format, edit):
    path, content = originals[format]
    files_of(path)[0].write_bytes(edit(content))
    try:
        tracks = clean(read(path, **needed(format)))
    except SkelrecError as error:
        assert str(path) in str(error)
    else:
        assert not np.isinf(tracks[0].joints).any()


def assert_same(recording, other):
    assert recording.layout == other.layout
    np.testing.assert_allclose(recording.joints, other.joints, rtol=1e-6)
    np.testing.assert_allclose(recording.time_s, other.time_s)


def assert_resaving_changes_nothing(folder, format, resave):
    path, _ = write_as(format, PAIR[:6], folder)
    plain = read(path, **needed(format))
    for file in files_of(path):
        file.write_bytes(resave(file.read_text()).encode())
    assert_same(read(path, **needed(format)), plain)


TEXT_WAYS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n") + "\n\n",
    "no last line end": str.rstrip,
    "upper case": str.upper,
}
TABLE_WAYS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "  "),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "title": lambda text: "Session 12, 3 March 2024\nRecorded by Zoë\n\n" + text,
    "separator line": lambda text: "sep=,\n" + text,
    "trailing separators": lambda text: text.replace("\n", ",\n") + ",,,\n",
    "a total": lambda text: text + "Total" + ",1.5" * text.partition("\n")[0].count(",") + "\n",
    "header repeated": lambda text: text + text.partition("\n")[0],
}
JSON_WAYS = {
    "indented": lambda text: json.dumps(json.loads(text), indent=2),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True),
    "quoted numbers": lambda text: json.dumps(json.loads(text, parse_float=str, parse_int=str)),
}


@pytest.mark.parametrize("way", TEXT_WAYS)
@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_text_saved_another_way(tmp_path, format, way):
    assert_resaving_changes_nothing(tmp_path, format, TEXT_WAYS[way])


@pytest.mark.parametrize("way", TABLE_WAYS)
@pytest.mark.parametrize("format", ["wide-table", "long-table"])
def test_table_saved_another_way(tmp_path, format, way):
    assert_resaving_changes_nothing(tmp_path, format, TABLE_WAYS[way])


@pytest.mark.parametrize("way", JSON_WAYS)
@pytest.mark.parametrize("format", [*JSON_FORMATS, "openpose"])
def test_json_saved_another_way(tmp_path, format, way):
    assert_resaving_changes_nothing(tmp_path, format, JSON_WAYS[way])


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, format):
    path, _ = write_as(format, PAIR[:6], tmp_path)
    whole = read(path, **needed(format))
    for module in ("base.text", "readers.json.text", "readers.skeleton"):
        monkeypatch.setattr(f"skelrec.{module}.BLOCK_SIZE", 97)
    assert_same(read(path, **needed(format)), whole)


@pytest.mark.parametrize("format", [name for name in FORMATS if "." in FORMATS[name][0]])
def test_a_file_cut_in_a_frame_is_refused(tmp_path, format):
    path, _ = write_as(format, PAIR, tmp_path)
    content = path.read_bytes()
    path.write_bytes(
        content[: content.index(b"\n", len(content) // 2) - 12 if format in TEXT_FORMATS else 999]
    )
    with pytest.raises(SkelrecError, match=re.escape(str(path))):
        read(path, **needed(format))
