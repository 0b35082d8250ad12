import numpy as np
import pytest

from bodies import PAIR
from scenes import in_a_row
from skelrec import Event, Recognizer, read
from skelrec.evaluation import evaluate
from skelrec.evaluation.events import EventEvaluation, streamed
from skelrec.motion.marks import Mark
from writers import write_skeleton

ROUTINE, SPANS = in_a_row(1, "clap", 2, "kick", 2)


@pytest.fixture(scope="module")
def events():
    return list(Recognizer().find_events(ROUTINE, layout="kinect2"))


def marked(folder, *marks):
    write_skeleton(folder / "a.skeleton", ROUTINE)
    rows = [("start_s", "end_s", "label"), *marks]
    (folder / "a.marks.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder


def test_a_mark_that_names_a_person_takes_only_their_event():
    events = [Event(1, "wave", 0.9, 0, 1, 1.5), Event(0, "clap", 0.9, 2, 3, 3.25)]
    marks = [Mark(0, 1, "wave", 0), Mark(2, 3, "clap")]
    result = EventEvaluation((streamed(read(PAIR, layout="kinect2", fps=0.4), events, marks),))
    figures = result.to_dict()
    assert [figures[key] for key in ("actions", "found", "false", "f1")] == [2, 1, 1, 0.5]
    assert (figures["false_per_minute"], figures["median_delay_s"]) == (pytest.approx(1), 0.25)
    assert {label: one.f1 for label, one in result.classes.items()} == {"clap": 1, "wave": 0}


def test_marks_are_streamed_and_classified_in_the_models_spelling(tmp_path, events):
    result = evaluate(marked(tmp_path, (*SPANS[0], "Hand_Clap"), (*SPANS[1], "salute")))
    scores = result.events.overall
    assert (scores.actions, scores.events) == (1, len(events))
    assert result.events.classes["hand clap"].found == 1
    assert (result.right_label, [one.label for one in result.lacking]) == (100, ["salute"])


def test_every_event_is_false_where_nothing_is_marked(tmp_path, events):
    (tmp_path / "idle").mkdir()
    result = evaluate(marked(tmp_path / "idle"))
    assert (result.outcomes, result.events.overall.recall) == ((), None)
    rate = len(events) / (len(ROUTINE) / 30 / 60)
    assert result.to_dict()["events"]["false_per_minute"] == pytest.approx(rate) and rate > 0


def test_the_readers_guesses_are_carried(tmp_path):
    (tmp_path / "squat").mkdir()
    np.save(tmp_path / "squat" / "a.npy", ROUTINE[:40])
    assert any("--fps" in note for note in evaluate(tmp_path, layout="kinect2").notes)
