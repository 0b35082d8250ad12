import numpy as np
import pytest

from skelrec import Recognizer
from skelrec.layouts import Layout
from skelrec.pages import show
from skelrec.synthetic import synthetic_motion
from writers import in_layout, write_skeleton

WAVE = synthetic_motion("wave")


def standing_then(action, rest_s):
    motion = synthetic_motion(action)
    return np.concatenate([np.repeat(motion[:1], rest_s * 30, axis=0), motion])


@pytest.fixture
def shown(tmp_path, open_page):
    def show_and_open(source, **keywords):
        return open_page(show(source, tmp_path / "page.html", **keywords).path)

    return show_and_open


def test_the_player_scrubs_turns_and_plays(shown):
    from selenium.webdriver import ActionChains, Keys

    page = shown(WAVE, layout="kinect2")
    assert page.texts("#whole .cut")[0] == "high arm wave"
    first = page.drawing()
    page.find(".scrubber").click()  # in its middle
    middle = page.drawing()
    page.scrub(0)
    assert page.drawing() == first != middle

    ActionChains(page.driver).send_keys(Keys.ARROW_RIGHT * 3).perform()
    assert page.texts(".clock")[0].startswith("0:00.1 /")
    page.scrub(0)
    stage = page.find(".stage canvas")
    ActionChains(page.driver, duration=0).drag_and_drop_by_offset(stage, 90, 0).perform()
    turned = page.drawing()
    assert turned != first

    page.click(".play")
    page.next_frame()
    page.click(".play")
    assert float(page.find(".scrubber").get_attribute("value")) > 0


@pytest.mark.parametrize(("layout", "wrong_up"), [("kinect2", "-y"), ("coco17", "y")])
def test_the_body_is_drawn_as_it_was_read(shown, layout, wrong_up):
    joints = in_layout(WAVE, layout)
    page = shown(joints, layout=layout)
    head, left, right = (page.pixels(colour).mean(axis=0) for colour in ("muted", "left", "right"))
    assert head[1] < left[1]
    assert left[0] > right[0]  # facing the camera

    page = shown(joints, layout=layout, up=wrong_up)
    assert page.pixels("muted")[:, 1].mean() > page.pixels("left")[:, 1].mean()


def test_each_person_has_their_own_events_and_scores(shown, tmp_path):
    squat, jacks = standing_then("squat", 6), standing_then("jumping jacks", 6)
    frames = min(len(squat), len(jacks))
    joints = np.stack([squat[:frames], jacks[:frames] - (2, 0, 0)], axis=1)
    path = write_skeleton(tmp_path / "two.skeleton", joints, ids=[7, 8])
    page = shown(path)
    events = sorted(Recognizer().find_events(path), key=lambda event: event.start_s)
    assert page.texts("#events .cut") == [f"{one.person}: {one.label}" for one in events]
    assert "8: jumping jacks" in page.texts("#events .cut")

    page.scrub(2)
    assert page.texts("#along h3") == ["Person 7", "Person 8"]
    assert page.texts("#along .cut")[::3] == ["standing still"] * 2
    page.scrub(7.3)
    assert page.texts("#along .cut")[3] == "jumping jacks"


def test_an_hour_can_be_searched_by_its_events(shown):
    squat = synthetic_motion("squat")
    joints = np.full((3600 * 30, 25, 3), np.nan, np.float32)
    joints[:1] = squat[0]
    joints[50 * 60 * 30 :][: len(squat)] = squat
    page = shown(joints, layout="kinect2")
    assert page.texts(".clock") == ["0:00.0 / 60:00.0"]
    page.scrub(600)
    assert not len(page.pixels("left"))

    timeline = page.drawing("#detail")
    page.click("#events button")
    assert page.texts(".clock")[0].startswith("50:0")
    assert len(page.pixels("left")) and page.drawing("#detail") != timeline
    page.find("#overview").click()
    assert page.texts(".clock")[0][:2] in ("29", "30")


def test_a_skeleton_that_no_model_fits_is_still_played(shown):
    page = shown(WAVE[:, 8:11], layout=Layout.of("arm", ["a", "b", "c"], 3))
    assert "No predictions" in page.texts(".note")[0]
    first = page.drawing()
    page.scrub(1.5)
    assert page.drawing() != first


def test_joints_of_low_confidence_are_faint_and_still_shown(shown):
    flat = in_layout(WAVE, "coco17")
    page = shown(np.dstack([flat, np.full(flat.shape[:2], 0.05)]), layout="coco17")
    assert "enough confidence" in page.texts(".note")[0]
    first = page.drawing()
    page.scrub(1.5)
    assert page.drawing() != first and not len(page.pixels("left"))


def test_names_stay_text_and_nothing_is_fetched(shown, tmp_path):
    name = "<!--<script><b>$data&amp;é.skeleton"
    page = shown(write_skeleton(tmp_path / name, WAVE))
    assert page.texts("h1") == [name] and not page.texts("b")
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert str(tmp_path) not in (tmp_path / "page.html").read_text(encoding="utf-8")
