"""How the shipped models are made; `models/build.py` runs it."""
