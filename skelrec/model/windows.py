"""Which windows a model is asked about, and the few settings by which a stream decides."""

from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Mask, Times
from skelrec.model.info import ModelInfo


@dataclass(frozen=True)
class StreamSettings:
    """Everything that is set by hand in finding events. The rest is learned by the model.

    Attributes:
        shortest_s, longest_s: the range of the windows' lengths.
        ratio: each length over the one before.
        stride_share: a length is scored again once this share of it has passed, if not sooner.
        tracing_s: the length of the windows that follow an ongoing action from start to end.
        ongoing_s: the most that the shortest and the longest window to confirm one may last.
        wait_s, wait_share: how long a window waits for a better one: this time, or this share of
            its length if that is more.
        overlap_share: two windows compete if they share more than this of the longer one, or
            over half of the shorter.
        overruled_share: an event that scored less than this share of a later window, of another
            class, does not rule that window out.
        sustain_share: the share of the threshold at which an action counts as under way.
        pause_share: an ongoing action is over once the person has rested for this share of the
            shortest window that confirms it.
        linger_s: how long `current` outlasts the last window that supported it.
        still: in body sizes, how far a joint must go for the person to have moved.
        rest_s: someone who has not moved for this long is no longer scored.
    """

    shortest_s: float = 0.4
    longest_s: float = 30.0
    ratio: float = 1.4
    stride_share: float = 0.3
    tracing_s: float = 1.1
    ongoing_s: tuple[float, float] = (2.0, 4.5)
    wait_s: float = 0.4
    wait_share: float = 0.15
    overlap_share: float = 0.15
    overruled_share: float = 0.75
    sustain_share: float = 0.6
    pause_share: float = 0.3
    linger_s: float = 1.5
    still: float = 0.07
    rest_s: float = 1.5


SETTINGS = StreamSettings()


@dataclass(frozen=True, eq=False)
class WindowPlan:
    """The lengths of window that span a model's classes.

    Attributes:
        lengths_s: (lengths,), rising.
        fits: (lengths, classes), whether an action of the class can be about that long.
        tracing: the index of the length that follows ongoing actions; -1 if there are none.
    """

    lengths_s: Times
    fits: Mask
    tracing: int

    @classmethod
    def of(cls, info: ModelInfo, settings: StreamSettings = SETTINGS) -> "WindowPlan":
        names, ratio = info.class_names, settings.ratio
        spans_s = np.array(info.class_durations_s or [info.duration_range_s] * len(names))
        # An action that goes on may be far shorter or longer than the clips that taught it.
        ongoing, held = np.isin(names, info.ongoing), np.isin(names, info.held)
        capped_s = np.minimum(spans_s, settings.ongoing_s)
        spans_s[ongoing] = capped_s[ongoing]
        spans_s[held] = settings.tracing_s * ratio
        spans_s = spans_s.clip(settings.shortest_s, settings.longest_s)

        count = np.log(settings.longest_s / settings.shortest_s) / np.log(ratio)
        lengths_s = settings.shortest_s * ratio ** np.arange(count + 1)
        slack = ratio**0.7
        fits = (lengths_s[:, None] * slack >= spans_s[:, 0]) & (
            lengths_s[:, None] <= spans_s[:, 1] * slack
        )
        events = ~np.isin(names, info.background)
        traces = np.arange(len(lengths_s)) == np.abs(lengths_s - settings.tracing_s).argmin()
        traces &= (ongoing & events).any()
        used = fits[:, events].any(axis=1) | traces
        tracing = int(traces[used].argmax()) if traces.any() else -1
        return cls(lengths_s[used], fits[used], tracing)

    def tiled(self, duration_s: float) -> tuple[Times, Times]:
        """Return the starts and lengths of overlapping windows that cover a clip."""
        windows = [
            (start_s, length_s)
            for length_s in self.lengths_s[self.lengths_s < duration_s].tolist()
            for start_s in np.arange(0, duration_s - 0.8 * length_s, length_s / 4).tolist()
        ]
        start_s, length_s = np.array(windows).reshape(-1, 2).T
        return start_s, length_s
