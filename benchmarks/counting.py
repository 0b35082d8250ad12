"""How well and how fast repetitions are counted, from files and live.

DATA holds prepared sets: repcount.npz and msrc12.npz with a count per clip, and reactidle.npz of
people who do nothing. A recording's count is the sum of its sets.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from skelrec import Recognizer, Recording
from skelrec.counting import RepetitionSet
from skelrec.errors import RecordingError
from skelrec.motion.clipset import ClipSet
from timing import hardware, print_table

Count = Callable[[Recording], Iterable[RepetitionSet]]


def pushed(recognizer: Recognizer, recording: Recording) -> list[RepetitionSet]:
    counter = recognizer.counter(layout=recording.layout)
    frames = zip(recording.joints, recording.time_s.tolist(), strict=True)
    return [one for frame in frames for one in counter.push(*frame)] + counter.close()


def totals(clips: ClipSet, count: Count) -> tuple[np.ndarray, float]:
    """Return each clip's repetitions, and the share of one core that counting them took."""
    found, used_s, shown_s = np.zeros(len(clips), int), 0.0, 0.0
    for index in range(len(clips)):
        try:
            recording = clips.recording(index)
        except RecordingError:  # the estimator saw nobody, which counts as a miss
            continue
        start = time.process_time()
        found[index] = sum(one.repetitions for one in count(recording))
        used_s, shown_s = used_s + time.process_time() - start, shown_s + recording.time_s[-1]
    return found, used_s / shown_s


def row(name: str, found: np.ndarray, truth: np.ndarray, cost: float) -> list[str]:
    error = np.abs(found - truth)
    shares = np.mean(error <= 1), np.mean(error == 0), np.mean(error / truth)
    return [name, str(len(truth)), *(f"{share:.1%}" for share in shares), f"{cost:.2%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    data = parser.parse_args().data
    print(hardware(), end="\n\n", flush=True)
    recognizer, rows = Recognizer(device="cpu", threads=1), []

    clips, truth = (
        ClipSet.load(data / "repcount.npz"),
        np.load(data / "repcount.npz")["repetitions"],
    )
    found, cost = totals(clips, recognizer.count)
    rows.append(row("RepCount-A, files", found, truth, cost))
    rows.append(row("  every fourth, kept out of the tuning", found[3::4], truth[3::4], cost))
    found, cost = totals(clips, lambda recording: pushed(recognizer, recording))
    rows.append(row("RepCount-A, live", found, truth, cost))

    arrays = np.load(data / "msrc12.npz")
    chosen = np.flatnonzero(arrays["subject"] % 2 == 0)[::3]
    found, cost = totals(ClipSet.load(data / "msrc12.npz").select(chosen), recognizer.count)
    rows.append(row("MSRC-12, even subjects", found, arrays["repetitions"][chosen], cost))
    print_table(["Recordings", "Number", "Within one", "Exact", "Mean error", "Of a core"], rows)

    idle = ClipSet.load(data / "reactidle.npz")
    recordings = [idle.recording(index) for index in range(len(idle))]
    sets = sum(len(recognizer.count(recording)) for recording in recordings)
    minutes = sum(recording.time_s[-1] for recording in recordings) / 60
    print(f"\nSets in {minutes:.0f} minutes of idling people: {sets}")


if __name__ == "__main__":
    main()
