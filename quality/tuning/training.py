"""The training loop that both kinds of tuning share. It is bounded by the clock rather than by epochs."""

import itertools
import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch

from ...core.progress import Progress

T = TypeVar("T")
WARM_UP = 0.05
# A small set is learnt by heart after so many passes.
MAX_EPOCHS = 4


def trainable(model: Any) -> list[Any]:
    """All but the table of word vectors, which is most of a multilingual model and would take most of each step."""
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings > 10_000:
            module.requires_grad_(False)
    return [parameter for parameter in model.parameters() if parameter.requires_grad]


def encode(model: Any, texts: Sequence[str], prompt: str) -> Any:
    """Unit vectors, with gradients. `prompt` is `query` or `document`."""
    prompts = model.prompts or {}
    prefix = prompts.get(prompt) or (prompts.get("passage") if prompt == "document" else None)
    features = model.preprocess(list(texts), prompt=prefix or prompts.get(model.default_prompt_name))
    features = {key: value.to(model.device) if torch.is_tensor(value) else value for key, value in features.items()}
    return torch.nn.functional.normalize(model(features)["sentence_embedding"], dim=1)


def encode_sorted(model: Any, texts: Sequence[str], prompt: str, size: int = 8) -> Any:
    """The same, in groups of like length, which halves the padding."""
    order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    groups = (order[start : start + size] for start in range(0, len(order), size))
    vectors = torch.cat([encode(model, [texts[place] for place in group], prompt) for group in groups])
    return vectors[torch.tensor(order).argsort()]


def train(
    groups: list[dict[str, Any]],
    items: Sequence[T],
    size: int,
    loss_of: Callable[[Sequence[T]], Any],
    seconds: float,
    progress: Progress,
) -> list[float]:
    """Gives each step's loss. `groups` are the optimiser's: parameters, with their peak rate as `lr`."""
    torch.manual_seed(0)
    optimiser, peaks = torch.optim.AdamW(groups, fused=True), [group["lr"] for group in groups]
    steps, started, losses = MAX_EPOCHS * -(-len(items) // size), time.monotonic(), list[float]()
    for batch in itertools.islice(_batches(items, size), steps):
        done = max((time.monotonic() - started) / max(seconds, 1e-3), len(losses) / steps)
        if done >= 1 and losses:
            break
        progress("Training", int(100 * done), 100)
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * min((done + 1 / steps) / WARM_UP, max(1 - done, 0.05))
        (loss := loss_of(batch)).backward()
        torch.nn.utils.clip_grad_norm_([each for group in groups for each in group["params"]], 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
    return losses


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    rng = random.Random(0)
    while True:
        yield from (items[start : start + size] for start in range(0, len(items), size))
        items = rng.sample(items, len(items))
