"""Finding who did what, and when, in frames that arrive one by one."""

from skelrec.streaming.events import Event
from skelrec.streaming.scene import Judged
from skelrec.streaming.stream import Stream, find_events, push_all

__all__ = ["Event", "Judged", "Stream", "find_events", "push_all"]
