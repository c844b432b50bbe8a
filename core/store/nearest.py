"""The approximate index of a large table of vectors, and when a search should use it."""

import math
from typing import Any

# An exact search of so many takes less time than the reranker does.
INDEXED_ROWS = 40_000
EXACT_PASSAGES = 20_000
PARTITION_ROWS = 4_000
# Four bits a dimension are scanned so quickly that many partitions can be, and the best are then ranked exactly.
# With one bit, or 48 partitions of a million vectors, recall@10 is below 0.9.
BITS = 4
PROBES = 200
REFINE = 4
_NAME = "nearest_"


def train(table: Any) -> None:
    """Builds it once the table is large, and anew whenever the table has doubled. In between, new rows are added."""
    from lancedb.index import IvfRq

    count = table.count_rows()
    old = next((index.name for index in table.list_indices() if index.name.startswith(_NAME)), None)
    if count >= (2 * int(old.removeprefix(_NAME)) if old else INDEXED_ROWS):
        if old:
            table.drop_index(old)
        config = IvfRq(distance_type="dot", num_partitions=max(1, count // PARTITION_ROWS), num_bits=BITS)
        table.create_index("vector", config=config, name=f"{_NAME}{count}")


def tuned(query: Any, visible: int, total: int) -> Any:
    """The fewer passages a caller sees, the further apart their nearest lie, so the more partitions are searched."""
    if visible <= EXACT_PASSAGES:
        return query.bypass_vector_index()
    return query.nprobes(math.ceil(PROBES * total / visible)).refine_factor(REFINE)
