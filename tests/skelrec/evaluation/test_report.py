from dataclasses import replace

import onnx

from class_folders import write_classes
from skelrec.datasets import load_clips
from skelrec.evaluation import evaluate
from skelrec.model.model import Model
from skelrec_models import model_path

MARKUP = "</script><b>bold</b>"


def test_the_report_shows_the_figures_and_plays_the_mistakes(tmp_path, open_page):
    classes = {
        "squat": ["squat", "squat", "jumping jacks", "wave"],
        "jumping jacks": ["jumping jacks"],
        "salute": ["wave"],
    }
    evaluate(write_classes(tmp_path / "clips", classes), report=tmp_path / "r.html", threshold=0)
    page = open_page(tmp_path / "r.html")
    assert page.texts("#tiles strong") == ["60.0%", "0.0%", "60.0%", "0"]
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

    point_at_first_mistake = """
    const map = document.getElementById("map"), box = map.getBoundingClientRect();
    const [{ x, y, file }] = JSON.parse(document.getElementById("data").textContent).points;
    const clientX = box.left + 34 + x * (box.width - 68);
    const clientY = box.top + 34 + y * (box.height - 68);
    map.dispatchEvent(new MouseEvent("click", { clientX, clientY }));
    return file;
    """
    file = page.driver.execute_script(point_at_first_mistake)
    assert page.texts("#map-clip")[0].startswith(file)
    assert page.texts("#mistake h3") == [file]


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
