"""Putting a reranker's logits on the scale of the default one, to which the decision to decline is fitted."""

import statistics
from typing import NamedTuple

from ..packaged import packaged
from .runtimes import Runtime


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
