"""Scoring a model on labelled data."""

from skelrec.evaluation.evaluating import evaluate

__all__ = ["evaluate"]
