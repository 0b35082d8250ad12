"""A frozen encoder and its linear head as one ONNX file: folded, quantised and checked."""

from skelrec_export.exporting import Exported, export

__all__ = ["Exported", "export"]
