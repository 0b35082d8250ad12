"""The papers' augmentations, as batched operations on the training device.

All take normalised (batch, frames, people, joints, dims) clips and draw their parameters per
clip. A missing joint or absent body is exact zeros, and stays so unless mixing brings in
another clip's.
"""
