"""The counter's limits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CountSettings:
    """A *swing* is the change of pose from the start of a repetition to its far end.

    Lengths are in units of the person's mean limb, which is about a third of a metre. Two swings
    are *unlike* by one minus their cosine.
    """

    # What a repetition is, in shares of the set's usual swing.
    turn: float = 0.4  # a smaller reversal is no turning point
    least_out: float = 0.5
    least_back: float = 0.6
    least_cut_out: float = 0.6  # if the person was on their way out already
    least_cut_back: float = 0.85  # while the person is still on their way back
    most_swing: float = 2.5
    most_unlike: float = 0.5
    longest_s: float = 8.0  # without its slow first and last tenth

    # What tells a repetition from a step of a walk, which gets somewhere and does not sink.
    step_length: float = 1.2
    step_speed: float = 0.8  # lengths a second
    step_rise: float = 0.5

    # Discovering a movement. Two identical repetitions with a full swing are an evidence of 1.
    windows_s: tuple[float, ...] = (2.0, 4.0, 8.0, 16.0, 30.0)
    least_swing: float = 0.45
    full_swing: float = 1.5
    least_evidence: float = 0.35
    interrupting_evidence: float = 0.8  # what it takes to end a set that is still open
    entry_distance: float = 0.12  # in swings: a first pose this far from the later ones is no start
    entry_flexion: float = 1.0  # in radians, summed over the joints

    # Following a set.
    adaptation: float = 0.3  # how far the usual swing moves towards each new one
    tolerance: float = 0.25  # how unlike it a swing may be, beyond three times what is usual
    most_hidden: int = 3  # repetitions in a row that only the rhythm vouches for
    rest_s: float = 5.0  # a longer pause ends a set, unless two repetitions take longer still
