"""What an importer works out from a data set's file names, before any clip is read."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from skelrec.errors import SkelrecError
from skelrec.layouts import Layout
from skelrec.motion.recording import Recording
from skelrec_pretrain.importers.members import Member

HALF_MILLIMETRE = 0.0005  # as int16 this reaches 16 m, twice a depth camera's range


@dataclass(frozen=True, eq=False)
class Example:
    """One labelled clip, as it was recorded."""

    name: str
    recording: Recording
    label: int
    subject: int | None = None


Reader = Callable[[], Iterable[Example | SkelrecError]]


@dataclass(frozen=True, eq=False)
class Plan:
    """How to import one data set.

    Attributes:
        readers: per file's name, a function that reads its clips in a worker process.
        splits: per split, whether the clip of a given name is on the training side.
        unit: the size of one stored step, in the recordings' units.
    """

    title: str
    layout: Layout
    people: int
    class_names: Sequence[str]
    readers: Mapping[str, Reader]
    splits: Mapping[str, Callable[[str], bool]] = field(default_factory=dict)
    unit: float = HALF_MILLIMETRE
    notes: tuple[str, ...] = ()


def matching(members: Iterable[Member], pattern: re.Pattern[str]) -> Iterator[Member]:
    return (member for member in members if pattern.fullmatch(member.name))


def number(letter: str, name: str) -> int:
    """Return the number after a letter: 3 for "s" in "a01_s03_e02"."""
    match = re.search(f"{letter}([0-9]+)", name, re.IGNORECASE)
    return int(match[1]) if match else 0


def names_in(text: str) -> tuple[str, ...]:
    """Return the class names in a comma-separated list."""
    return tuple(" ".join(name.split()) for name in text.split(","))
