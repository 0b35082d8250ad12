"""What the counter reports."""

from dataclasses import dataclass
from typing import Any

from skelrec.motion.tracking import PersonId

Span = tuple[float, float]


@dataclass(frozen=True)
class RepetitionSet:
    """One person's repetitions of one movement, with no long rest between them.

    Attributes:
        label: the model's class for the movement, or None if it has none.
        times_s: when each repetition starts and ends.
        notes: what was assumed in reading the source.
    """

    file: str
    person: PersonId
    label: str | None
    times_s: tuple[Span, ...]
    notes: tuple[str, ...] = ()

    @property
    def repetitions(self) -> int:
        return len(self.times_s)

    @property
    def start_s(self) -> float:
        return self.times_s[0][0]

    @property
    def end_s(self) -> float:
        return self.times_s[-1][1]

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `count --json` prints."""
        return {
            "file": self.file,
            "person": self.person,
            "label": self.label,
            "repetitions": self.repetitions,
            "start_s": round(self.start_s, 3),
            "end_s": round(self.end_s, 3),
        }
