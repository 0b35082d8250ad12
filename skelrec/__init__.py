"""Recognise human actions from skeleton recordings and live streams."""
