"""The counter's limits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CountSettings:
    """A *swing* is the change of pose from a repetition's start to its far end.

    Lengths are in units of the person's mean limb, about a third of a metre.
    """

    # Following a movement whose usual swing is known.
    turn: float = 0.4  # of the swing: a smaller reversal is no turning point
    least_return: float = 0.6  # of the way out: how far back a repetition must come
    least_out: float = 0.5
    most_swing: float = 2.5  # times the usual one
    least_cosine: float = 0.5  # between a swing and the usual one
    late_cosine: float = 0.5  # the same for a repetition that breaks the rhythm
    longest_s: float = 12.0  # of one repetition
    shortest: float = 0.0
    adaptation: float = 0.3  # how far the usual swing moves towards each new one
    most_hidden: int = 3  # repetitions in a row that only the rhythm vouches for
    rest_s: float = 5.0  # a longer pause ends a set, unless two repetitions take longer

    # Discovering a movement.
    windows_s: tuple[float, ...] = (2.0, 4.0, 8.0, 16.0, 30.0)
    least_swing: float = 0.35
    full_swing: float = 1.5  # a smaller swing is weaker evidence
    least_evidence: float = 0.55  # 1 is two identical repetitions with a full swing
    chance: float = 0.9
    chance0: float = 0.0
    entry: float = 0.2
    margin: float = 1.5
    components: int = 1
    gap: float = 2.0

    # Telling a step from a repetition.
    step_length: float = 1.2
    step_speed: float = 0.8  # a second
    step_rise: float = 0.5  # a lunge sinks further than this, and a step does not
