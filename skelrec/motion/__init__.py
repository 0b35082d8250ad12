"""Recordings, the people followed through them, and the clips cut from them."""
