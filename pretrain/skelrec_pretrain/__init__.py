"""Self-supervised training of skeleton encoders, and the protocols that evaluate them.

    from skelrec_pretrain.pretraining import pretrain
    from skelrec_pretrain.probing import probe

Importing this package alone does not import torch, so that `prepare`'s workers start quickly.
"""
