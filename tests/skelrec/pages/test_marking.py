import csv
from dataclasses import astuple

import numpy as np
import pytest
from selenium.webdriver import Keys

from browser import DESKTOP, PHONE
from scenes import in_a_row, side_by_side
from skelrec.errors import RecordingError
from skelrec.pages import show
from skelrec.readers import read
from skelrec.readers.marks import read_marks

STILL = in_a_row(10)[0][:300]  # ten seconds, which fit on the timeline at either width
NO_MARKS = "start_s,end_s,label\n"


def saved(folder, joints, name="take.npz", marks=None):
    folder.mkdir(exist_ok=True)
    np.savez(folder / name, joints=joints, layout="kinect2", fps=30)
    if marks is not None:
        (folder / "take.marks.csv").write_text(marks, encoding="utf-8")
    return folder / name


def marks_after_saving(page, path):
    page.click("#save")
    page.move_download("take.marks.csv", path.parent)
    return [astuple(mark) for mark in read_marks(path, read(path))]


def about(*marks):
    return [pytest.approx(mark, abs=0.05) for mark in marks]


def drag_times(page, *times_s, pointer="mouse", duration_s=10, y=0.5):
    page.drag("#mark-strip", *((time_s / duration_s, y) for time_s in times_s), pointer=pointer)


@pytest.mark.parametrize(("pointer", "size"), [("mouse", DESKTOP), ("touch", PHONE)])
def test_marks_are_drawn_adjusted_and_deleted_by_dragging(shown, tmp_path, pointer, size):
    path = saved(tmp_path, STILL)
    page = shown(path, size)
    drag_times(page, 1, 2, 3, pointer=pointer)
    page.press("nod", Keys.ENTER)
    drag_times(page, 7, 6, 5, pointer=pointer)  # backwards, and it takes the last name
    drag_times(page, 8.5, 9, 9.5, pointer=pointer)
    page.click("#delete-mark", pointer)
    drag_times(page, 2.95, 3.5, 4, pointer=pointer)  # an end
    drag_times(page, 6, 6.5, 7, pointer=pointer)  # the whole mark
    assert marks_after_saving(page, path) == about((1, 4, "nod", None), (6, 8, "nod", None))


def test_marks_are_made_with_the_keyboard_alone(shown, tmp_path):
    path = saved(tmp_path, STILL, marks=NO_MARKS + "8,9,old\n9,10,old\n")
    page = shown(path)
    assert page.texts("#marks .cut") == ["old", "old"]
    page.press(Keys.RIGHT * 3, "m")
    page.press(Keys.RIGHT, holding=Keys.SHIFT)
    page.press("m", "open palm", Keys.ENTER, Keys.LEFT * 3, "o")
    page.press("n", Keys.RIGHT * 6, "i", "r", "new", Keys.ENTER, Keys.DELETE)
    page.press("z", holding=Keys.CONTROL)
    page.press("n", "n", Keys.DELETE)
    page.press("s", holding=Keys.CONTROL)
    assert page.move_download("take.marks.csv", tmp_path).read_text("utf-8-sig").splitlines() == [
        "start_s,end_s,label",
        "0.100,5.000,open palm",
        "8.200,9.000,new",
    ]


def test_names_stay_text_in_the_page_and_in_a_spreadsheet(shown, tmp_path):
    names = ["=1+1", "'quoted", '-a, "b"; <b>é', "007"]
    path = saved(tmp_path, STILL)
    page = shown(path)
    drag_times(page, 0.2, 0.5, 0.8)
    page.click("#save")
    assert "has no name" in page.texts("#status")[0]
    for number, name in enumerate(names):
        if number:
            drag_times(page, 2 * number, 2 * number + 0.5, 2 * number + 1)
        page.press(name, Keys.ENTER)
    assert page.texts("#marks .cut") == names and not page.texts("b")
    assert [mark[2] for mark in marks_after_saving(page, path)] == names
    with (tmp_path / "take.marks.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not any(row["label"].startswith(tuple("=+-@")) for row in csv.DictReader(file))


def test_in_a_crowd_a_mark_names_its_person(shown, tmp_path):
    joints = in_a_row("wave", 10)[0][:300]
    path = saved(tmp_path, side_by_side(joints, joints + np.float32([2, 0, 0])), marks=NO_MARKS)
    page = shown(path)
    page.choose("#person", "Person 1")
    drag_times(page, 1, 2, 3)
    page.press("nod", Keys.ENTER)
    page.choose("#person", "Everybody")
    drag_times(page, 5, 6, 7)
    page.choose("#mark-person", "Person 0")
    assert marks_after_saving(page, path) == about((1, 3, "nod", 1), (5, 7, "nod", 0))


def test_each_repetition_is_shown_and_becomes_a_mark(shown, tmp_path):
    joints, spans = in_a_row(1, *["squat"] * 5, 1)
    path = saved(tmp_path, joints)
    page = shown(path)
    assert page.texts("#sets .rows span:last-child") == ["× 5"]
    page.click("#restart [name=repetitions]")
    marks = marks_after_saving(page, path)
    for (start_s, end_s, label, _), span in zip(marks, spans, strict=True):
        assert label == "squat" and span[0] < (start_s + end_s) / 2 < span[1]


def test_a_faulty_marks_file_is_an_error_and_not_replaced_by_events(tmp_path):
    path = saved(tmp_path, STILL, marks=NO_MARKS + "3,2,nod\n")
    with pytest.raises(RecordingError, match=r"take\.marks\.csv:2"):
        show(path, tmp_path / "page.html")
