"""Turn a model into an int8 ONNX graph. This runs in a process of its own, because it needs torch."""
