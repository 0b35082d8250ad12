"""A frozen encoder and its linear head as one ONNX file: folded, quantised and checked."""
