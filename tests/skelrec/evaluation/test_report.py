import json
from dataclasses import replace
from itertools import product

import numpy as np
import onnx
import pytest
from selenium.webdriver import Keys

from browser import PHONE
from class_folders import write_classes
from scenes import in_a_row
from skelrec import fit
from skelrec.datasets import load_clips
from skelrec.evaluation import evaluate, report
from skelrec.model.model import Model
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path

MARKUP = "</script><b>bold</b>"


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    """Return a report on 60 classes, mostly mistakes, with more clips than the map holds."""
    folder, random = tmp_path_factory.mktemp("large"), np.random.default_rng(0)
    motions = [synthetic_motion(action)[::6] for action in ("wave", "squat", "clap")]
    for side, count in (("train", 1), ("test", 5)):
        for label, number in product(range(60), range(count)):
            path = folder / "clips" / side / f"class {label}" / f"{number}.npz"
            path.parent.mkdir(parents=True, exist_ok=True)
            joints = motions[label % 3] + random.normal(0, 0.04, (25, 3))
            np.savez(path, joints=joints, layout="kinect2", fps=5)
    fit(folder / "clips", folder / "sixty.onnx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "MOST_ON_MAP", 150)
        evaluation = evaluate(folder / "clips", folder / "sixty.onnx", report=folder / "r.html")
    return folder / "r.html", evaluation


def dots_on_map(page):
    """Return the map's dots, each with its `place` on the canvas and whether it `plays`."""
    data, box = json.loads(page.texts("#data")[0]), page.box("#map")
    size = np.array([box["width"], box["height"]])
    for dot in data["points"]:
        dot["place"] = (34 + np.array([dot["x"], dot["y"]]) * (size - 68)) / size
        dot["plays"] = dot["mistake"] is not None and "motion" in data["mistakes"][dot["mistake"]]
    return data["points"]


def test_the_report_shows_the_figures_and_plays_the_mistakes(tmp_path, open_page):
    classes = {
        "squat": ["squat", "squat", "jumping jacks", "wave"],
        "jumping jacks": ["jumping jacks"],
        "salute": ["wave"],
    }
    evaluate(write_classes(tmp_path / "clips", classes), report=tmp_path / "r.html", threshold=0)
    page = open_page(tmp_path / "r.html")
    assert page.texts("#tiles strong") == ["75.0%", "60.0%", "0.0%", "60.0%", "0"]
    assert page.texts("#classes td")[:5] == ["squat", "4", "50.0%", "100.0%", "0.0%"]
    assert page.texts("#lacking td") == ["salute", "1", "0.0%", "high arm wave"]
    assert page.texts("#matrix button") == ["2", "1", "1", "1"]
    assert len(page.texts("#mistakes .rows button")) == 2

    page.click("#matrix button[title^='squat taken for high arm wave']")
    assert page.texts("#mistake h3") == ["squat/3.skeleton"]
    assert len(page.texts("#mistakes .rows button")) == 1
    first = page.drawing()
    page.scrub(1.5)
    assert page.drawing() != first

    dot = dots_on_map(page)[0]
    page.drag("#map", dot["place"])
    assert "the map" in page.texts("#mistakes-listed")[0]
    assert page.texts("#mistake h3") == [dot["file"]]


def test_every_red_cell_plays_a_clip_and_names_the_rest(large_report, open_page):
    path, evaluation = large_report
    assert len(evaluation.classes) == 60 and len(evaluation.confusions) > 100
    page = open_page(path)
    click_every_cell = """
    return [...document.querySelectorAll("#matrix button:enabled")].map((cell) => {
      cell.click();
      const names = [...document.querySelectorAll("#mistakes .rows .cut.muted")];
      const playing = document.querySelector("#player:not(.empty) + #mistake h3");
      return [playing?.textContent, names.map((name) => name.textContent)];
    });
    """
    cells = page.run(click_every_cell)
    assert all(playing == names[0] for playing, names in cells)
    wrong = [one.prediction.file for one in evaluation.scored if not one.right]
    assert sorted(name for _, names in cells for name in names) == sorted(wrong)
    assert all(dot["plays"] == (dot["truth"] != dot["best"]) for dot in dots_on_map(page))


def test_the_tables_hide_nothing_and_the_map_takes_taps_and_keys(large_report, open_page):
    page = open_page(large_report[0], PHONE)
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    assert len(page.texts("#classes .cut")) == 60
    assert page.box("#classes table:last-child")["bottom"] < page.box("#classes")["bottom"]
    page.each("#confusions .scrolls", "one.scrollTo(5000, 5000)")
    frame = page.box("#confusions .scrolls")
    assert page.box("#matrix .row")["left"] == pytest.approx(frame["left"], abs=1)
    assert page.box("#matrix .column")["top"] == pytest.approx(frame["top"], abs=1)

    ringed = [dot for dot in dots_on_map(page) if dot["plays"]]
    for dot in ringed[::40]:
        page.drag("#map", dot["place"], pointer="touch")
        assert dot["file"] in page.texts("#mistakes .rows .cut.muted")
        assert page.in_sight(".stage canvas")

    page.each("#map", "one.focus()")
    page.press(Keys.LEFT)
    before = page.texts("#map-clip")
    page.press(Keys.RIGHT)
    assert page.texts("#map-clip") != before
    page.press("n", "n", Keys.ENTER)
    assert page.texts("#map-clip")[0].startswith(page.texts("#mistake h3")[0] + ":")


def test_missed_and_false_events_are_counted_and_play(tmp_path, open_page):
    joints, (jacks, _) = in_a_row(2, "jumping jacks", 2, "clap", 2)
    np.savez(tmp_path / "take.npz", joints=joints, layout="kinect2", fps=30)
    marks = tmp_path / "take.marks.csv"
    marks.write_text(f"start_s,end_s,label\n0,1.5,jump\n{jacks[0]},{jacks[1]},jumping jacks\n")
    evaluate(tmp_path / "take.npz", report=tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    assert page.texts("#event-tiles strong")[:2] == ["0.50", "1"]
    assert page.texts("#events td:first-child") == ["hand clap", "jump", "jumping jacks"]
    for row, title in ((2, "false: hand clap"), (3, "missed: jump")):
        page.click(f"#events tr:nth-child({row}) button")
        assert page.texts("#mistakes .rows .cut:first-child") == [title]
        assert len(page.pixels("left"))
    assert page.texts("#mistake h3")[0].endswith("take.npz 0:00.0–0:01.5")

    marks.write_text("start_s,end_s,label\n")  # with no action there is no clip to classify
    evaluate(tmp_path / "take.npz", report=tmp_path / "r.html")
    assert len(open_page(tmp_path / "r.html").texts("#mistakes .rows button")) == 2


def test_class_and_file_names_stay_text(tmp_path, open_page):
    info = Model.load(model_path(3)).info
    names = tuple(MARKUP if name == "squat" else name for name in info.class_names)
    model = onnx.load(model_path(3))
    onnx.helper.set_model_props(
        model, replace(info, class_names=names, trained_on=()).to_metadata()
    )
    onnx.save(model, tmp_path / "<b>.onnx")
    clips = load_clips(write_classes(tmp_path / "clips", {"squat": ["squat", "wave"]}))
    replace(clips, class_names=(MARKUP,), names=(MARKUP, MARKUP)).save(tmp_path / "set.npz")

    evaluate(tmp_path / "set.npz", tmp_path / "<b>.onnx", report=tmp_path / "r.html")
    page = open_page(tmp_path / "r.html")
    assert page.texts("h1") == ["<b>.onnx on set.npz"]
    assert page.texts("#classes .cut") == page.texts("#mistake h3") == [MARKUP]
    assert not page.texts("b")
    assert page.texts("#tiles .muted")[-1] == "the model lists no clips"


def test_a_report_without_mistakes_or_without_shared_classes(tmp_path, open_page):
    evaluate(write_classes(tmp_path / "a", {"squat": ["squat"]}), report=tmp_path / "a.html")
    assert open_page(tmp_path / "a.html").texts("#mistakes-listed")[0].startswith("0 clips")
    evaluate(write_classes(tmp_path / "b", {"other": ["squat"]}), report=tmp_path / "b.html")
    assert "No class of the data" in open_page(tmp_path / "b.html").texts(".note")[0]
