"""Reranking the best candidates, and turning all that is known of each into a probability."""

import math
from collections.abc import Sequence

from ...core.models.library import Models
from ...core.text.normal import language_of, width
from ...core.text.sentences import Span
from ...core.text.terms import content_words, terms
from .candidates import Candidate
from .query import Query
from .weights import probabilities
from .windows import context_terms, ranked_windows

# A candidate with less than this share of the best fused score is almost never the one wanted.
CONTENDER_SHARE = 0.02
AT_LEAST = 3
# A ranking is settled when the leader has this probability, and no rival, nor any that is left out, these shares of it.
# Bounds twice as loose cost up to 0.02 of recall@5. The order of a longer list is always in doubt.
SURE, RIVAL_SHARE, LEFT_SHARE, SETTLED_LIMIT = 0.5, 0.3, 0.03, 5
# The mean width that each reading may take, question included. Reading is nearly all of a search's time.
READING_WIDTH = 650
# Of a wider passage the reranker reads the part around the nearest window. Of a wider query it reads what is asked.
PASSAGE_WIDTH, QUERY_WIDTH = 1100, 300
# How many are read again with the other wording of a follow-up.
READ_TWICE = 4
# What the rerankers typically give a text that covers none, and all, of the query.
NOISE, MATCH = -5.0, 7.0
# Puts the English reranker on the multilingual one's scale: both give about 10 to an answer, but -11 and -6 to noise.
ENGLISH_SLOPE, ENGLISH_SHIFT = 0.76, 2.4


def as_read(query: Query) -> str:
    if width(query.text) <= QUERY_WIDTH:
        return query.text
    return (query.asked if width(query.asked) > QUERY_WIDTH / 6 else f"{query.asked} {query.text}")[:QUERY_WIDTH]


def read(models: Models, question: str, parts: Sequence[str]) -> list[float]:
    """Each part's logit. With no reranker to be had, the words that it covers stand in."""
    logits = [0.0] * len(parts)
    in_english = language_of(question) == "en"
    for english in (True, False):
        places = [i for i, part in enumerate(parts) if (in_english and language_of(part) == "en") == english]
        texts = [parts[i] for i in places]
        scores = models.rerank(question, texts, english=english) if texts else []
        if scores is None:
            asked = {term for word in content_words(question) for term in word.terms}
            scores = [
                NOISE + (MATCH - NOISE) * len(asked.intersection(terms(text))) / (len(asked) or 1) for text in texts
            ]
        elif english:
            scores = [ENGLISH_SLOPE * score + ENGLISH_SHIFT for score in scores]
        for place, score in zip(places, scores, strict=True):
            logits[place] = score
    return logits


def rerank(models: Models, query: Query, other: str, candidates: Sequence[Candidate], depth: int) -> None:
    """Reads up to `depth` of them. The rest follow in their fused order. `other` is a follow-up's other wording."""
    if not candidates:
        return
    question = as_read(query)
    parts: dict[Candidate, str] = {}
    room = depth * READING_WIDTH
    for each in candidates[:depth]:
        if len(parts) >= AT_LEAST and (room <= 0 or each.fused < CONTENDER_SHARE * candidates[0].fused):
            break
        parts[each] = each.passage.in_context(_span_read(each, query))
        room -= width(parts[each]) + width(question)
    logits = read(models, question, list(parts.values()))
    twice = sorted(parts, key=lambda each: each.features["other_close_behind"])[:READ_TWICE] if other else []
    others = dict(zip(twice, read(models, other[-QUERY_WIDTH:], [parts[each] for each in twice]), strict=True))
    for each, logit in zip(parts, logits, strict=True):
        window = ranked_windows(each.passage, query, each.nearest)[0]
        ahead = frozenset[str]().union(*(rival.passage.terms for rival in parts if rival.fused > each.fused))
        each.rerank = logit
        each.features |= {
            "fused": math.log(each.fused + 1e-6),
            "fused_behind": math.log((candidates[0].fused + 1e-6) / (each.fused + 1e-6)),
            "rerank": logit,
            "rerank_behind": max(logits) - logit,
            "other_rerank_behind": max(others.values()) - others.get(each, min(others.values())) if others else 0,
            "other_gain": max(others.values()) - max(logits) if others else 0,
            "window_coverage": query.coverage(window.terms | context_terms(each.passage)),
            # What it alone adds may be another step of the question.
            "sole_holder": query.coverage(each.passage.terms, query.unmatched(ahead)),
        }
    for each, relevance in zip(parts, probabilities("relevant", [each.features for each in parts]), strict=True):
        each.relevance = relevance
    floor = min(each.relevance for each in parts)
    for each in candidates[len(parts) :]:
        each.relevance = 0.9 * floor * each.fused / (candidates[len(parts)].fused or 1)


def is_settled(candidates: Sequence[Candidate], limit: int) -> bool:
    """Whether fusion leaves no doubt of the leader, or of which candidates to show."""
    fused = [each.fused for each in candidates]
    if not fused or fused[0] < SURE or limit > SETTLED_LIMIT:
        return False
    return max(fused[1:], default=0) < RIVAL_SHARE * fused[0] and max(fused[limit:], default=0) < LEFT_SHARE * fused[0]


def rerank_leader(models: Models, query: Query, candidates: Sequence[Candidate]) -> None:
    """For a settled ranking. Hops start from the leader, and need to know how well it answers."""
    rerank(models, query, "", candidates[:1], 1)
    for each in candidates[1:]:
        each.relevance = each.fused * min(1, candidates[0].relevance / candidates[0].fused)


def _span_read(candidate: Candidate, query: Query) -> Span:
    text = candidate.passage.text
    length = len(text) * PASSAGE_WIDTH // max(width(text), 1)
    if length >= len(text):
        return 0, len(text)
    foreign = candidate.passage.language != query.language
    start, end = (foreign and candidate.nearest) or ranked_windows(candidate.passage, query, candidate.nearest)[0].span
    start = max(0, min((start + end - length) // 2, len(text) - length))
    return start, start + length
