"""RAG-Sequence (Lewis et al., 2020): the answer's likelihood, summed over the top passages.

    p(answer | question) = Σ p(passage | question) · p(answer | question, passage)

The first factor is a softmax over the query encoder's cosines and the second is the reader's, so one loss reaches both.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ...core.models.reader import FidReader
from ...tools.toolbox import Toolbox
from ..cases import Case
from .contrastive import SCALE
from .training import encode, train, trainable

PASSAGES = 4
BATCH = 2
QUERY_RATE, READER_RATE = 2e-5, 5e-5


class Joint:
    def __init__(self, box: Toolbox, model: Any, reader: FidReader) -> None:
        self._box, self.queries, self.reader = box, model.eval(), reader

    def fit(self, cases: Sequence[Case], seconds: float) -> list[float]:
        groups = [
            {"params": trainable(self.queries), "lr": QUERY_RATE},
            {"params": trainable(self.reader.model), "lr": READER_RATE},
        ]

        def loss(some: Sequence[Case]) -> Any:
            return -torch.stack([self._likelihood(case) for case in some]).mean()

        return train(groups, cases, BATCH, loss, seconds, self._box.progress)

    def marks(self, cases: Sequence[Case]) -> list[float]:
        """The probability of each answer, by the token, so that long and short ones count alike."""
        with torch.no_grad():
            return [float((self._likelihood(case) / self._target(case).shape[1]).exp()) for case in cases]

    def _target(self, case: Case) -> Any:
        tokens = self.reader.tokenizer(case.answers[0], truncation=True, max_length=32, return_tensors="pt")
        return tokens.input_ids.to(self.reader.model.device)

    def _likelihood(self, case: Case) -> Any:
        """As a logarithm. The passages' vectors are the store's, and stay as they are."""
        query = encode(self.queries, [case.question], "query")[0]
        near = self._box.reader.windows_near(query.detach().cpu().numpy(), PASSAGES)
        vectors = torch.tensor([vector.tolist() for _, _, vector in near], device=query.device)
        chosen = torch.log_softmax(SCALE * vectors @ query, dim=0)
        target = self._target(case)
        states = self.reader.encode(case.question, [passage.in_context(span) for passage, span, _ in near])
        read = [-self.reader.model(encoder_outputs=(each,), labels=target).loss * target.shape[1] for each in states]
        return torch.logsumexp(chosen + torch.stack(read), dim=0)
