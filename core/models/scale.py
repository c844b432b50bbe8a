"""Putting another model's scores on the scale of the default one, to which the decision to decline is fitted."""

import math
import statistics
from typing import NamedTuple

import numpy as np

from ..packaged import packaged
from .runtimes import Runtime, Vectors


class Levels(NamedTuple):
    """A reranker's mean logits for the probes."""

    answer: float
    other: float

    def moved(self, logit: float, to: "Levels") -> float:
        return to.other + (logit - self.other) * (to.answer - to.other) / (self.answer - self.other or 1)


def usual_levels(*, english: bool) -> Levels:
    return Levels(**packaged(__package__, "probes")["usual"]["english" if english else "multilingual"])


def levels_of(runtime: Runtime, *, english: bool) -> Levels:
    probes = packaged(__package__, "probes")
    scores = [runtime.score(question, texts) for question, *texts in probes["en"] + ([] if english else probes["zh"])]
    return Levels(statistics.fmean(each[0] for each in scores), statistics.fmean(each[1] for each in scores))


def probe_words() -> list[str]:
    return list(packaged(__package__, "probes")["words"])


def likeness(vectors: Vectors) -> float:
    """The mean cosine between unit vectors."""
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


def excess_of(probes: Vectors) -> Vectors:
    """What to take from an embedder's unit vectors, so that unrelated words are as alike as under the default one.

    Each vector is a part that all share and a part of its own, and the cosine of unrelated ones is the first's square.
    """
    own, usual = min(max(likeness(probes), 0.01), 0.99), packaged(__package__, "probes")["usual"]["words"]
    excess: Vectors = (1 - math.sqrt(usual * (1 - own) / (own * (1 - usual)))) * probes.mean(axis=0)
    return excess
