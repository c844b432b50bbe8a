"""Turns a sentence-transformers model into int8 ONNX. It runs as its own process, so no other imports torch."""

import logging
import warnings
from pathlib import Path
from typing import Any

from ..worker import serve
from .cache import Download, source_of
from .card import CARD, TOKENIZER, Card, Kind
from .download import download_of, fetch_large
from .graph import save_optimised


def load(kind: Kind, name: str, **options: Any) -> Any:
    from sentence_transformers import CrossEncoder, SentenceTransformer

    from .lexicon import attach

    source = source_of(name)
    model = (SentenceTransformer if kind == "embedder" else CrossEncoder)(source, **options)
    attach(model, Path(source))
    return model


def as_function(kind: Kind, model: Any, inputs: list[str]) -> Any:
    """The whole model, pooling and heads included, as a torch module from token tensors to one tensor."""
    import torch

    def forward(self: Any, *tensors: Any) -> Any:
        features = dict(zip(inputs, tensors, strict=True))
        if kind == "embedder":
            return self.inner(features)["sentence_embedding"]
        return self.inner(**features).logits

    module = type("Whole", (torch.nn.Module,), {"forward": forward})()
    module.inner = model if kind == "embedder" else model.model
    return module.eval()


def export(kind: Kind, name: str, folder: Path) -> None:
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # Weights that are published in 16 bits would be loaded so, and the quantiser would pass them over.
    model = load(kind, name, device="cpu", model_kwargs={"attn_implementation": "eager", "dtype": torch.float32})
    sample = model.tokenizer(["a short text"], return_tensors="pt")
    inputs = list(sample)
    full, small = folder / "float.onnx", folder / "int8.onnx"
    torch.onnx.export(
        as_function(kind, model, inputs),
        tuple(sample.values()),
        str(full),
        input_names=inputs,
        output_names=["output"],
        dynamic_axes={key: {1: "tokens"} for key in inputs},
        opset_version=17,
        dynamo=False,
    )
    # reduce_range avoids overflow on processors with AVX2 alone.
    quantize_dynamic(full, small, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    drafts = list(folder.iterdir())
    save_optimised(small, folder)
    for path in drafts:
        path.unlink()
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    prompts = model.prompts or {}
    default = prompts.get(model.default_prompt_name) or ""
    card = Card(
        inputs=tuple(inputs),
        max_tokens=min(model.max_seq_length, 512),
        query_prompt=prompts.get("query") or default,
        document_prompt=prompts.get("document") or prompts.get("passage") or default,
    )
    (folder / CARD).write_text(card.model_dump_json(), encoding="utf-8")


def attempt(kind: Kind, name: str, folder: Path | None) -> Download | str | None:
    """With no folder, it only says what is to be fetched. A string is the reason for a failure."""
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        if not folder:
            return None if Path(name).is_dir() else download_of(name)
        if not Path(name).is_dir():
            fetch_large(name)
        export(kind, name, folder)
    except Exception as error:
        return str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
    return None


if __name__ == "__main__":
    # Each library would draw progress bars of its own.
    serve(attempt, quiet=True)
