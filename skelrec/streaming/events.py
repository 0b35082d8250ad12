"""What a stream reports."""

from dataclasses import dataclass, field
from typing import Any

from skelrec.motion.tracking import PersonId


@dataclass(frozen=True)
class Event:
    """One action by one person, in the stream's own time.

    `given_s` is the time of the frame at which the stream gave the event out.
    """

    person: PersonId
    label: str
    score: float
    start_s: float
    end_s: float
    given_s: float = field(default=0.0, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `stream --json` prints."""
        return {
            "person": self.person,
            "label": self.label,
            "score": round(self.score, 4),
            "start_s": round(self.start_s, 3),
            "end_s": round(self.end_s, 3),
        }
