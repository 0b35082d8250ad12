import pytest

from skelrec import Event
from skelrec.motion.marks import Mark
from skelrec.streaming.matching import EventScores, match_events


def test_an_event_needs_the_class_and_the_overlap_and_counts_once():
    marks = [Mark(0, 1, "a"), Mark(2, 3, "a"), Mark(4, 5, "b")]
    events = [
        Event(0, "a", 1, 0.5, 1.2, given_s=1.3),
        Event(0, "a", 1, 0.1, 1.0, given_s=1.4),
        Event(0, "a", 1, 2.8, 4.0),
        Event(0, "a", 1, 4.0, 5.0),
    ]
    matches = match_events(events, marks)
    assert matches[0] == (marks[0], events[1])
    scores = EventScores.of(matches)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert scores.delay_s() == pytest.approx(0.4)


def test_nothing_to_count_gives_no_figure():
    scores = EventScores.of(match_events([], []))
    assert scores.precision is scores.recall is scores.f1 is scores.delay_s() is None
