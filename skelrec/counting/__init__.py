"""Counting the sets and repetitions of any repeated movement."""

from skelrec.counting.counter import RepetitionCounter, count_sets
from skelrec.counting.results import RepetitionSet
from skelrec.counting.sets import find_sets

__all__ = ["RepetitionCounter", "RepetitionSet", "count_sets", "find_sets"]
