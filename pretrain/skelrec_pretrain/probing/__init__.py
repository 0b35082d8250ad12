"""The protocols that evaluate a run's encoder."""

from skelrec_pretrain.probing.probing import probe

__all__ = ["probe"]
