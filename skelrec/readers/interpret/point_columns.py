"""Finding joints among column names such as HipLeftX, left_hip_x, L23_x or x23."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skelrec.base.arrays import Ints
from skelrec.base.limits import MAX_TABLE_COLUMNS
from skelrec.base.text import squashed
from skelrec.readers.interpret.joint_names import anatomical_names
from skelrec.readers.interpret.vocabulary import MIN_JOINTS, PERSON_TAG, POINT_SCORE

_UNIT = re.compile(r"(?<=\S)\s*[(\[](m|mm|cm|px|pixels?|meters?|metres?)[)\]]\s*$", re.IGNORECASE)
_FILLER = re.compile(r"(position|pos|coordinate|coord|location)(?=[xyz]$)")
_BARE = frozenset(("x", "y", "z", *POINT_SCORE))
_LONGEST_NAME = 100


@dataclass(frozen=True, eq=False)
class Points:
    """Where the joints are among a row's cells.

    Attributes:
        columns: (people, joints, values) cell indices, -1 where the table has none.
        names: what is left of each joint's column names without the axis; None if it has none.
        dims: how many of the values are coordinates, if the names say.
    """

    columns: Ints
    names: tuple[str, ...]
    dims: int | None


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Return a column's name without punctuation, case and unit of length."""
    return _FILLER.sub("", squashed(_UNIT.sub("", name[-_LONGEST_NAME:])))


@lru_cache(maxsize=64)
def find_points(header: tuple[str, ...]) -> Points | None:
    """Return the groups of columns whose names differ only in x, y, z and confidence."""
    if len(header) > MAX_TABLE_COLUMNS:
        return None
    subjects: dict[str, dict[str, list[int]]] = {}
    for column, (subject, key) in enumerate(_keys(header)):
        subjects.setdefault(subject, {}).setdefault(key, []).append(column)
    people = [joints for places in subjects.values() for joints in _people_in(places)]
    return _points_of(people) if people else None


def _people_in(places: dict[str, list[int]]) -> list[dict[str, list[int]]]:
    """Return each person's joints with their columns, given the columns of each key."""
    people: dict[object, dict[str, list[int]]] = {}
    for key in places:
        splits = ((key[:at], key[at + 1 :]) for at in range(len(key))[::-1] if key[at] == "x")
        for before, after in splits:
            if f"{before}y{after}" not in places:
                continue
            scores = (
                spelling
                for word in POINT_SCORE
                for spelling in (before + word + after, before + after + word)
                if spelling in places and spelling != f"{before}y{after}"
            )
            keys = [key, f"{before}y{after}", f"{before}z{after}", next(scores, "?")]
            tag, name = _split_person(before + after)
            # A name that comes again belongs to the next person.
            for turn in range(len(places[key])):
                found = [[*places.get(key, ())[turn:], -1][0] for key in keys]
                people.setdefault((tag, turn), {}).setdefault(name, found)
            break
    return list(people.values())


def _keys(header: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each column's subject, as in "Anna:LASI_x", and its key.

    A plain x, y, z, x, y, z, ... is numbered by joint.
    """
    keys, turns = [], Counter[str]()
    is_plain = list(map(column_key, header)).count("x") > 1
    for name in header:
        subject, _, rest = name.rpartition(":")
        if (key := column_key(rest)) in _BARE:
            subject, key = "", column_key(name)
        keys.append((subject, f"{key}{turns[key]}" if is_plain and key in _BARE else key))
        turns[key] += 1
    return keys


def _split_person(stem: str) -> tuple[str | None, str]:
    tag = PERSON_TAG.match(stem)
    return (tag[1], stem[tag.end() :]) if tag and tag.end() < len(stem) else (None, stem)


def _points_of(people: list[dict[str, list[int]]]) -> Points:
    # A prop, or a face beside the body, is no person.
    sizes = [(sum(map(bool, anatomical_names(list(joints)))), len(joints)) for joints in people]
    most = max(sizes)
    people = [
        joints
        for joints, size in zip(people, sizes, strict=True)
        if size == most or (size[0] == most[0] >= MIN_JOINTS)
    ]
    names = tuple(people[0])
    columns = np.array([[joints.get(name, [-1] * 4) for name in names] for joints in people])
    known = [name is not None for name in anatomical_names(names)]
    typical = columns[0, known] if any(known) else columns[0]
    has_z, has_score = (typical[:, 2:] >= 0).mean(axis=0) >= (0.5 if len(typical) > 3 else 0.1)
    kept = np.array([True, True, has_z, has_score])
    return Points(columns[..., kept], names, 3 if has_z else 2)
