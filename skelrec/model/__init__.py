"""The model file: reading, running and writing it.

This imports nothing, so that the workers that read files do not load onnxruntime.
"""
