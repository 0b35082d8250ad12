"""Skeleton layouts, and mapping joints between them by name."""

from skelrec.layouts.builtin import LAYOUTS
from skelrec.layouts.layout import Layout
from skelrec.layouts.lookup import get_layout, layout_from_names
from skelrec.layouts.mapping import map_joints, sources_of

__all__ = ["LAYOUTS", "Layout", "get_layout", "layout_from_names", "map_joints", "sources_of"]
