"""Self-contained HTML pages: one that plays a recording, and an evaluation's report."""

from skelrec.pages.showing import Shown, show

__all__ = ["Shown", "show"]
