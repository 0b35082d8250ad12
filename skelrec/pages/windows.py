"""The windows that a stream judged, in the compact form that assets/show/windows.js reads."""

from array import array
from typing import Any

import numpy as np

from skelrec.pages.document import packed
from skelrec.streaming import Judged

MOST_WINDOWS = 400_000  # 8 MB of a page; one person who moves for four hours has about as many
_RUNNER_UP = 0.1  # the score from which a window's second class is worth drawing


class WindowLog:
    """Keeps each window's best class, and its runner-up, which may be a missed action."""

    def __init__(self) -> None:
        self._people: dict[str, int] = {}
        self._rows = array("d")  # the start, end, person, class and score of each

    def add(self, judged: Judged) -> None:
        person = self._people.setdefault(str(judged.person), len(self._people))
        ranked = np.argsort(-judged.scores, axis=1, kind="stable")[:, :2].tolist()
        for start_s, scores, classes in zip(judged.start_s, judged.scores, ranked, strict=True):
            for label in classes:
                if label == classes[0] or scores[label] >= _RUNNER_UP:
                    self._rows.extend((max(start_s, 0), judged.end_s, person, label, scores[label]))

    def to_dict(self) -> dict[str, Any]:
        """Return the windows in order of their end. If there are too many, the lowest go."""
        rows = np.array(self._rows).reshape(-1, 5)
        kept = rows[np.argsort(-rows[:, 4])[:MOST_WINDOWS]]
        start_s, end_s, people, classes, scores = kept[np.argsort(kept[:, 1], kind="stable")].T
        return {
            "names": list(self._people),
            "left_out": len(rows) - len(kept),
            "longest_s": float((end_s - start_s).max(initial=0)),
            "start_s": packed(start_s, "<f4"),
            "end_s": packed(end_s, "<f4"),
            "people": packed(people, "<i4"),
            "classes": packed(classes, "<u2"),
            "scores": packed(scores * 100, "u1"),  # rounded down, so that none passes the threshold
        }
