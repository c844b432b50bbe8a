"""Opening an ONNX graph, and saving it in the form that opens quickest."""

from pathlib import Path
from typing import Any

from .card import GRAPH, WEIGHTS

# On a CPU the fused step takes five times as long as the addition and normalisation that it replaces.
SLOWER = ["SkipLayerNormFusion"]


def session(path: Path, options: Any = None) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = options or onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"], disabled_optimizers=SLOWER)


def save_optimised(path: Path, folder: Path) -> None:
    """The weights go in a file of their own, which is mapped into memory and read only where it is used."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The level above this one fits a graph to one kind of processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / GRAPH)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", WEIGHTS)
    session(path, options)
