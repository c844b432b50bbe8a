"""How near passages are to some wordings of a query, by the quick embedder and by their language's stronger one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.models.library import Models
from ...core.models.runtimes import Vectors
from ...core.models.scale import likeness
from ...core.passages import Passage
from ...core.store.reader import Reader
from ...core.text.sentences import Span
from ...core.text.words import listed

VECTOR_CANDIDATES = 40
# For each wording after the first.
FURTHER_CANDIDATES = 12
# So many rows that were cut for a user are embedded while they wait, which takes some seconds once.
UNSTORED = 100


@dataclass(frozen=True)
class Closeness:
    """Cosines, scaled so that unrelated texts have 0 whatever the embedder, and equal ones 1."""

    by_wording: Sequence[float]
    """Of the passage's nearest window."""
    whole: float
    """Of all its windows together, to the first wording."""
    nearest: Span


@dataclass(frozen=True)
class Embedded:
    """The wordings in one embedder's space."""

    reader: Reader
    vectors: Vectors
    zero: float
    embed: Callable[[Sequence[str]], Vectors | None]

    def nearest(self, limit: int, *, further: int) -> Iterator[Passage]:
        """To the first wording, and to so many more."""
        if len(own := self.reader.unstored()) <= UNSTORED and (close := self.closeness(own)):
            yield from sorted(close, key=lambda passage: -close[passage].whole)[:FURTHER_CANDIDATES]
        for place, vector in enumerate(self.vectors[: 1 + further]):
            if not any(np.array_equal(vector, other) for other in self.vectors[:place]):
                count = FURTHER_CANDIDATES if place else max(VECTOR_CANDIDATES, 2 * limit)
                yield from (passage for passage, _, _ in self.reader.by_vector(vector, count))

    def closeness(self, passages: Collection[Passage]) -> dict[Passage, Closeness]:
        """Of those that have vectors, and of the first few that were made for this caller."""
        windows, stored = self.reader.windows_of(passages)
        unstored = set(self.reader.unstored())
        made = [(each, each.embedded_spans()[0]) for each in passages if each in unstored][:UNSTORED]
        if made and (fresh := self.embed([each.in_context(span) for each, span in made])) is not None:
            windows, stored = [*windows, *made], np.concatenate([stored, fresh]) if windows else fresh
        places: dict[str, list[int]] = {}
        for place, (passage, _) in enumerate(windows):
            places.setdefault(passage.id, []).append(place)
        found = {}
        for own in places.values():
            cosines, total = stored[own] @ self.vectors.T, stored[own].sum(axis=0)
            whole = float(total @ self.vectors[0] / (np.linalg.norm(total) or 1))
            passage, span = windows[own[int(cosines[:, 0].argmax())]]
            found[passage] = Closeness([self._scaled(float(c)) for c in cosines.max(axis=0)], self._scaled(whole), span)
        return found

    def _scaled(self, cosine: float) -> float:
        return (cosine - self.zero) / (1 - self.zero)


def embedded(reader: Reader | None, models: Models, wordings: Sequence[str]) -> Embedded | None:
    """Nothing, while there are no vectors or no model."""
    if not reader or not reader.has_vectors:
        return None
    embed = partial(models.embed_words, model=reader.model(models, "queries"))
    vectors = embed([*wordings, *listed("unrelated")])
    if vectors is None:
        return None
    zero = likeness(vectors[len(wordings) :])
    return Embedded(reader, vectors[: len(wordings)], min(zero, 0.99), embed)
