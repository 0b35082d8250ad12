"""Importing public data sets, pyskl pickles and folders as prepared sets. Needs no torch."""

from skelrec_pretrain.importers.preparing import Prepared, prepare

__all__ = ["Prepared", "prepare"]
