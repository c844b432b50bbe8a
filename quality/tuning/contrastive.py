"""Contrastive training: each query against its answer, the batch's other answers, and hard negatives."""

import random
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch

from ...core.models import lexicon
from ...tools.toolbox import Toolbox
from .pairs import Pair, Sourced, hard_negative, one_window_each
from .training import encode_sorted, train, trainable

BATCH = 32
RATE, LEXICON_RATE = 5e-5, 1e-3
LEXICON_PASSAGES = 20_000
# Cosines times this are the logits, as in sentence-transformers' MultipleNegativesRankingLoss.
SCALE = 20
# A hard negative costs as much as an answer, so only this many of a batch's queries bring one.
HARD = 8
DISTRACTORS = 300


class Contrastive:
    def __init__(self, box: Toolbox, queries: Any, passages: Any) -> None:
        """The two encoders are one, unless only the query side is to be trained."""
        self.queries, self._passages = queries, passages
        rng = random.Random(0)
        self._mined = cache(lambda pair: hard_negative(box, pair, rng))
        self._box = box

    def fit(self, pairs: Sequence[Pair], seconds: float) -> list[float]:
        deadline = time.monotonic() + seconds
        self.queries.train()
        groups = [{"params": trainable(self.queries), "lr": RATE}]
        if self.queries is self._passages:
            sample = self._box.reader.sample(LEXICON_PASSAGES)
            windows = [passage.in_context(span) for passage in sample for span in passage.embedded_spans()]
            # A user's word that no document has gets a row too, in which it can learn what it means.
            table = lexicon.renew(self.queries, [*windows, *(pair.query for pair in pairs)])
            groups.append({"params": [table.vectors], "lr": LEXICON_RATE})
        return train(groups, pairs, BATCH, self._loss, deadline - time.monotonic(), self._box.progress)

    def marks(self, pairs: Sequence[Pair]) -> list[float]:
        """The reciprocal rank of each query's answer, among all the answers and an even sample of the collection.

        Mined negatives would be no fair trial: they are chosen for sharing the query's words, as real answers do.
        """
        self.queries.eval()
        with torch.no_grad():
            cosines = self._cosines(pairs, one_window_each(self._box.reader.sample(DISTRACTORS), random.Random(0)))
        marks: list[float] = (1 / (cosines >= cosines.diagonal()[:, None]).sum(dim=1)).tolist()
        return marks

    def _loss(self, pairs: Sequence[Pair]) -> Any:
        cosines = self._cosines(pairs, [negative for pair in pairs[:HARD] for negative in self._mined(pair)])
        return torch.nn.functional.cross_entropy(SCALE * cosines, torch.arange(len(pairs), device=cosines.device))

    def _cosines(self, pairs: Sequence[Pair], negatives: Sequence[Sourced]) -> Any:
        """Other texts of a query's own source may answer it too, so they count neither for nor against it."""
        texts = [*((p.positive, p.source) for p in pairs), *negatives]
        queries = encode_sorted(self.queries, [pair.query for pair in pairs], "query")
        cosines = queries @ encode_sorted(self._passages, [text for text, _ in texts], "document").T
        few_sources = len({source for _, source in texts}) < len(pairs) / 4
        akin = [
            [text == p.positive or (source == p.source and not few_sources) for text, source in texts] for p in pairs
        ]
        return cosines.masked_fill(torch.tensor(akin, device=cosines.device).fill_diagonal_(False), -1e4)
