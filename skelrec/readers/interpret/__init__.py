"""Settling what a source's numbers mean: joints, axes, times and people."""
