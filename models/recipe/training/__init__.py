"""Filming the drawn scenes on the training device, learning from them, and writing the model."""
