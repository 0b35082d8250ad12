"""Plumbing that knows nothing of skeletons: arrays, files, text, limits and workers."""
