"""A vector for each token of one collection, added to an embedder's output.

A small encoder averages away the rare terms that tell a domain's passages apart, and minutes of training on a CPU do
not teach it otherwise. A table of tokens holds them from the start, and costs nothing to run.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import embedding, normalize

FILE = "lexicon.safetensors"
MAX_TOKENS = 50_000


class Lexicon(torch.nn.Module):  # type: ignore[misc]
    """`places` maps token ids to rows. Row 0, whose vector is unused, stands for every token that it lacks."""

    def __init__(self, places: Any, weights: Any, vectors: Any) -> None:
        super().__init__()
        self.register_buffer("places", places)
        self.register_buffer("weights", weights)
        self.vectors = torch.nn.Parameter(vectors)

    def forward(self, features: dict[str, Any]) -> dict[str, Any]:
        places = self.places[features["input_ids"]]
        weights = self.weights[places] * features["attention_mask"]
        known = (places > 0).to(weights.dtype)
        total = (embedding(places, self.vectors) * (weights * known).unsqueeze(2)).sum(dim=1)
        # Unknown tokens count towards the length, so a question in another language is left to the encoder.
        squares = total.square().sum(dim=1, keepdim=True) + (weights * (1 - known)).square().sum(dim=1, keepdim=True)
        summed = normalize(features["sentence_embedding"], dim=1) + total / (squares + 1e-6).sqrt()
        return features | {"sentence_embedding": summed}


def renew(model: Any, texts: Sequence[str]) -> Lexicon:
    """Gives the model one for these texts: its own word vectors, whitened, each weighted by how rare it is."""
    _detach(model)
    counts = Counter(token for ids in model.tokenizer(list(texts), truncation=True).input_ids for token in set(ids))
    tokens, held_by = map(torch.tensor, zip(*counts.most_common(MAX_TOKENS), strict=True))
    table = model.transformers_model.get_input_embeddings().weight.detach().cpu().float()
    words, width = table[tokens], model.get_embedding_dimension()
    if words.shape[1] != width:
        words = words @ torch.randn(words.shape[1], width, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(words - words.mean(dim=0), full_matrices=False)
    places = torch.zeros(len(table), dtype=torch.int32)
    places[tokens] = torch.arange(1, len(tokens) + 1, dtype=torch.int32)
    weights = (len(texts) / torch.cat([torch.ones(1), held_by])).log()
    lexicon = Lexicon(places, weights, torch.cat([torch.zeros(1, width), normalize(left @ right, dim=1)]))
    model.append(lexicon.to(model.device))
    return lexicon


def attach(model: Any, folder: Path) -> None:
    if (folder / FILE).is_file():
        model.append(Lexicon(**load_file(folder / FILE)).to(model.device))


def save(model: Any, folder: Path) -> None:
    """As a plain sentence-transformers folder, since that library loads no other's module without trusting all code."""
    lexicon = _detach(model)
    model.save(str(folder), create_model_card=False)
    if lexicon is not None:
        save_file(lexicon.state_dict(), folder / FILE)
        model.append(lexicon)


def _detach(model: Any) -> Any:
    return model.pop(len(model) - 1) if isinstance(model[-1], Lexicon) else None
