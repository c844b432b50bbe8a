"""The fitted models that turn named features into probabilities. benchmarks/fit.py writes weights.json."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Features = Mapping[str, float]
FILE = Path(__file__).with_name("weights.json")


class Trees:
    """Boosted trees of one depth, each stored level by level, so that node n has the children 2n + 1 and 2n + 2.

    A linear model's slopes are added to their sum."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._names, self._bias = stored["features"], stored["bias"]
        self._slopes = np.array(stored["slopes"])
        self._tests, self._bounds, self._leaves = (np.array(stored[key]) for key in ("tests", "bounds", "leaves"))

    def probabilities(self, rows: Sequence[Features]) -> list[float]:
        """A feature that a row lacks is 0."""
        values = np.array([[row.get(name, 0) for name in self._names] for row in rows]).reshape(-1, len(self._names))
        count, inner = self._tests.shape
        tree, row = np.arange(count), np.arange(len(rows))[:, None] * len(self._names)
        node = np.zeros((len(rows), count), dtype=int)
        while rows and node[0, 0] < inner:
            place = tree * inner + node
            node = 2 * node + 1 + (values.take(row + self._tests.take(place)) > self._bounds.take(place))
        logits = self._bias + values @ self._slopes + self._leaves[tree, node - inner].sum(axis=1)
        return list(map(float, 1 / (1 + np.exp(-logits))))


@cache
def fitted() -> dict[str, Trees]:
    return {name: Trees(each) for name, each in json.loads(FILE.read_text(encoding="utf-8")).items()}


def probabilities(model: str, rows: Sequence[Features]) -> list[float]:
    return fitted()[model].probabilities(rows)
