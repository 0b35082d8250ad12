import numpy as np
import pytest
from selenium.webdriver import Keys

from browser import PHONE
from scenes import in_a_row, side_by_side
from skelrec import Recognizer
from skelrec.layouts import Layout
from skelrec.readers import read
from skelrec.synthetic import synthetic_motion
from writers import in_layout, write_skeleton

WAVE = synthetic_motion("wave")


@pytest.fixture(scope="module")
def many_events():
    return read(in_a_row(*[1.5, "squat", 1.5, "jumping jacks"] * 6)[0], layout="kinect2")


def standing_then(action, rest_s):
    motion = synthetic_motion(action)
    return np.concatenate([np.repeat(motion[:1], rest_s * 30, axis=0), motion])


def test_the_player_scrubs_turns_and_plays(shown):
    page = shown(WAVE, layout="kinect2")
    assert page.texts("#whole .cut")[0] == "high arm wave"
    first = page.drawing()
    page.click(".scrubber")
    middle = page.drawing()
    page.scrub(0)
    assert page.drawing() == first != middle

    page.drag(".stage canvas", (0.4, 0.5), (0.6, 0.5))
    assert page.drawing() != first
    page.press(Keys.RIGHT * 3)
    assert page.time_s == pytest.approx(0.1)

    page.click(".play")
    page.next_frame()
    page.click(".play")
    assert page.time_s > 0.1


def test_the_scene_turns_by_keyboard(shown):
    page = shown(WAVE, layout="kinect2")
    first = page.drawing()
    page.press(Keys.TAB, Keys.RIGHT)
    assert page.drawing() != first and page.time_s == 0
    assert "Space plays and pauses" in page.texts(".keys")[0]


def test_the_keys_go_on_working_after_a_click(shown):
    page = shown(WAVE, layout="kinect2")
    for control in ("#events .rows button", ".speed", ".follow input", "#zoom-in", ".play"):
        if control == ".speed":
            page.choose(control, "¼×")
        else:
            page.click(control)
        settings = page.each(".speed, .follow input", "one.value + one.checked")
        playing = page.playing
        page.press(" ")
        assert page.playing != playing, control
        page.scrub(1)
        page.press(Keys.RIGHT)
        assert page.time_s == pytest.approx(1 + 1 / 30), control
        assert page.each(".speed, .follow input", "one.value + one.checked") == settings


def test_the_event_list_stays_put_while_it_is_read_and_has_a_filter(shown, many_events):
    page = shown(many_events, size=PHONE)
    labels, rows = page.texts("#events .cut"), "#events .rows"
    page.scrub(many_events.time_s[-60])
    assert page.each(rows, "one.scrollTop")[0] > 40  # it follows a jump of the playhead

    page.scrub(0)
    reading_at = page.each(rows, "one.scrollTop")
    page.choose(".speed", "16×")
    page.click(".play")
    while not page.texts("#events [aria-current]"):
        page.next_frame()
    assert page.each(rows, "one.scrollTop") == reading_at

    page.choose("#events select", f"squat ({labels.count('squat')})")
    assert page.texts("#events .cut") == ["squat"] * labels.count("squat") != labels


def test_on_a_phone_a_tapped_event_plays_in_sight(shown, many_events):
    page = shown(many_events, size=PHONE)
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    page.click("#events .rows button:last-child", pointer="touch")
    assert page.in_sight(".stage canvas") and page.time_s > 30


@pytest.mark.parametrize(("crowd", "header"), [(1, "1 person"), (2, "up to 2 people at a time")])
def test_people_who_leave_and_return_are_not_counted_again(shown, crowd, header):
    visit = np.concatenate([synthetic_motion("squat"), np.full((90, 25, 3), np.nan)])
    joints = side_by_side(
        *(np.tile(visit, (3, 1, 1)) + np.array([2 * x, 0, 0]) for x in range(crowd))
    )
    page = shown(joints, layout="kinect2")
    assert header in page.texts("#facts")[0].split(" · ")
    page.click("#events .rows button:last-child")
    assert page.time_s > 2 * len(visit) / 30 - 0.5
    page.scrub((2 * len(visit) + 30) / 30)
    assert page.texts("#windows .scores .cut:first-child") == ["squat"] * crowd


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

    page.scrub(7.3)
    assert page.texts("#windows h3") == ["Person 7", "Person 8"]
    assert page.texts("#windows .scores .cut:first-child")[1] == "jumping jacks"
    page.choose("#person", "Person 8")
    assert page.texts("#events .cut") == [f"8: {one.label}" for one in events if one.person == "8"]
    assert {text[:2] for text in page.texts("#marks .cut")} == {"8:"}


def test_the_page_explains_a_missed_event_by_the_streams_own_windows(shown):
    joints, [(start_s, end_s)] = in_a_row(6, "jumping jacks", 2)
    middle_s, judged = (start_s + end_s) / 2, []
    recognizer = Recognizer(threshold=1)
    assert not list(recognizer.find_events(joints, layout="kinect2", on_judged=judged.append))
    jacks = recognizer.model_for(3).info.class_names.index("jumping jacks")
    over = [
        one.scores[one.start_s <= middle_s + 0.05, jacks]
        for one in judged
        if one.end_s >= middle_s - 0.05
    ]

    page = shown(joints, layout="kinect2", threshold=1)
    assert page.texts("#events h2") == ["No events"]
    assert page.texts("#timeline h3")[0].endswith("the threshold, 1")
    page.scrub(middle_s)
    label, score = page.texts("#windows .scores > span")[:2]
    assert label == "jumping jacks"
    assert float(score) == pytest.approx(np.concatenate(over).max(), abs=0.011)


def test_an_hour_can_be_searched_by_its_events(shown):
    squat = synthetic_motion("squat")
    joints = np.full((3600 * 30, 25, 3), np.nan, np.float32)
    joints[:1] = squat[0]
    joints[50 * 60 * 30 :][: len(squat)] = squat
    page = shown(joints, layout="kinect2")
    assert page.texts(".clock") == ["0:00.0 / 60:00.0"]
    page.scrub(600)
    assert not len(page.pixels("left"))

    timeline = page.drawing("#event-strip")
    page.click("#events .rows button")
    assert page.texts(".clock")[0].startswith("50:0")
    assert len(page.pixels("left")) and page.drawing("#event-strip") != timeline
    page.click("#overview canvas")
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
    assert page.run("return performance.getEntriesByType('resource')") == []
    assert str(tmp_path) not in (tmp_path / "page.html").read_text(encoding="utf-8")
