"""How long jobs report their progress, since the library never prints."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""Called with the steps done, the steps in all, and a short note."""


def silent(done: int, total: int, note: str) -> None:
    """Ignore progress."""
