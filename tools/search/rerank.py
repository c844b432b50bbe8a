"""Reranking the best candidates, and turning all that is known of each into a probability."""

from collections.abc import Sequence

from ...core.models.library import Models
from ...core.text.sentences import Span
from ...core.text.terms import terms
from .candidates import Candidate
from .query import Query
from .weights import probability
from .windows import context_terms, ranked_windows

# A candidate with less than this share of the best fused score is almost never the one wanted.
CONTENDER_SHARE = 0.4
AT_LEAST = 3
# What the rerankers typically give a window that covers none, and all, of the query.
NOISE, MATCH = -5.0, 7.0
# Puts the English reranker on the multilingual one's scale: both give about 10 to an answer, but -11 and -6 to noise.
ENGLISH_SLOPE, ENGLISH_SHIFT = 0.76, 2.4


def pairing(query: Query, candidate: Candidate) -> str:
    """Which reranker reads them, and so which weights apply."""
    return query.language if query.language == candidate.language else "cross"


def read_windows(models: Models, query: Query, windows: Sequence[tuple[Candidate, Span]]) -> list[float]:
    """Each window's logit. With no reranker to be had, the words that it covers stand in."""
    logits = [0.0] * len(windows)
    for english in (True, False):
        places = [i for i, (candidate, _) in enumerate(windows) if (pairing(query, candidate) == "en") == english]
        texts = [windows[i][0].passage.in_context(windows[i][1]) for i in places]
        scores = models.rerank(query.text, texts, english=english) if texts else []
        if scores is None:
            scores = [NOISE + (MATCH - NOISE) * query.coverage(set(terms(text))) for text in texts]
        elif english:
            scores = [ENGLISH_SLOPE * score + ENGLISH_SHIFT for score in scores]
        for place, score in zip(places, scores, strict=True):
            logits[place] = score
    return logits


def _others(candidate: Candidate, read: Sequence[Candidate]) -> frozenset[str]:
    """The terms of the passages that outscore it. What it alone adds may be another step of the question."""
    return frozenset().union(*(each.passage.terms for each in read if each.fused > candidate.fused))


def rerank(models: Models, query: Query, candidates: Sequence[Candidate], depth: int) -> None:
    """Reads up to `depth` of them. The rest follow in their fused order."""
    if not candidates:
        return
    bar = CONTENDER_SHARE * candidates[0].fused
    read = [each for rank, each in enumerate(candidates[:depth]) if rank < AT_LEAST or each.fused >= bar]
    # Keywords cannot speak for a passage in the other language, so its vectors alone earn it a reading.
    foreign = [each for each in candidates if each.nearest and pairing(query, each) == "cross"]
    read += [each for each in sorted(foreign, key=lambda each: -each.cosine)[: depth // 3] if each not in read]
    chosen = {each: ranked_windows(each.passage, query, each.nearest)[0] for each in read}
    spans = [(each, (pairing(query, each) == "cross" and each.nearest) or chosen[each].span) for each in read]
    logits = read_windows(models, query, spans)
    for (each, span), logit in zip(spans, logits, strict=True):
        each.window, each.rerank = span, logit
        each.features = {
            "rerank": logit,
            "behind": (max(logits) - logit) * (1 - each.named / 2),
            "keywords": each.keywords,
            "nearness": each.nearness,
            "coverage": query.coverage(each.passage.terms),
            "window_coverage": query.coverage(chosen[each].terms | context_terms(each.passage)),
            "named": each.named,
            "sole_holder": query.coverage(each.passage.terms, query.unmatched(_others(each, read))),
        }
        each.relevance = probability(f"relevant-{pairing(query, each)}", each.features)
    floor = min(each.relevance for each in read)
    for each in candidates:
        if each.rerank is None:
            each.relevance = 0.9 * floor * each.fused / (candidates[0].fused or 1)
