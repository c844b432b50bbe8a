"""A small table of vectors, held in memory. An exact search reads all of it anyway, and LanceDB would each time."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models.runtimes import Vectors
from . import rows

# About 60 MB of the widest default embedder's vectors.
HELD_ROWS = 20_000
HELD_BYTES = 200 << 20
PLACE = ("uid", "start", "stop")


class Held:
    def __init__(self, found: Any) -> None:
        """Of an Arrow table of places and vectors."""
        self._places = np.stack([found[column].to_numpy() for column in PLACE], axis=1)
        flat: Vectors = found["vector"].combine_chunks().flatten().to_numpy()
        self._vectors = flat.reshape(-1, found.schema.field("vector").type.list_size)
        self.size = self._vectors.nbytes

    @classmethod
    def whole(cls, table: Any) -> "Held":
        return cls(table.search().select([*PLACE, "vector"]).limit(None).to_arrow())

    def nearest(self, vector: Vectors, limit: int, keys: NDArray[np.int64]) -> list[dict[str, Any]]:
        """Among the sources with those keys, as LanceDB's rows."""
        allowed = np.flatnonzero(np.isin(self._places[:, 0] >> rows.ORDINAL_BITS, keys))
        # A matrix product would wake BLAS's threads, which then spin on the cores that the models need.
        distances = 1 - np.einsum("ij,j->i", self._vectors, vector)
        best = allowed[np.argsort(distances[allowed], kind="stable")[:limit]]
        return [
            dict(zip(PLACE, place, strict=True), _distance=float(distances[row]), vector=self._vectors[row])
            for row, place in zip(best, self._places[best].tolist(), strict=True)
        ]

    def windows_of(self, uids: Collection[int]) -> tuple[list[list[int]], Vectors]:
        """The uid, start and stop of each, and their vectors."""
        own = np.isin(self._places[:, 0], list(uids))
        return self._places[own].tolist(), self._vectors[own]
