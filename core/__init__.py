"""Records, settings, text, the store and the models."""

import os

# ONNX Runtime reports its use to Microsoft, under a lasting id, unless this is set before anything imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
