"""The fitted weights that turn named features into probabilities. benchmarks/fit.py writes weights.toml."""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Features = Mapping[str, float]


@cache
def fitted() -> dict[str, dict[str, float]]:
    return tomllib.loads((files(__package__) / "weights.toml").read_text(encoding="utf-8"))


def probability(model: str, features: Features) -> float:
    weights = fitted()[model]
    logit = weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-max(logit, -60)))
