"""The fitted weights that turn named features into probabilities. benchmarks/fit.py writes weights.toml."""

import math
from collections.abc import Mapping

from ...core.packaged import packaged

Features = Mapping[str, float]


def probability(model: str, features: Features) -> float:
    weights = packaged(__package__, "weights")[model]
    logit = weights["bias"] + sum(weights.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-max(logit, -60)))
