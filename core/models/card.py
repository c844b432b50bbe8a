"""What an exported model's folder holds."""

from typing import Literal

from ..records import Record

Kind = Literal["embedder", "reranker"]

CARD = "card.json"
GRAPH = "model.onnx"
WEIGHTS = "weights"
TOKENIZER = "tokenizer.json"


class Card(Record):
    inputs: tuple[str, ...]
    max_tokens: int
    query_prompt: str
    document_prompt: str
