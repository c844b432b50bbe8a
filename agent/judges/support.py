"""Whether quotes answer a question: a fitted probability, and one rule that no score overrides."""

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...core.text.normal import fold, has_chinese, plain
from ...core.text.terms import TOKEN, Word, content_words, segment
from ...core.text.words import alternatives
from ...tools.search.cascade import Retrieval
from ...tools.search.query import Query
from ...tools.search.rerank import NOISE, pairing
from ...tools.search.weights import Features, probability
from ...tools.search.windows import context_terms
from ...tools.toolbox import Toolbox
from ...tools.wording import meaning_held
from .named import absent_kinds, absent_names
from .quoting import NAMED, Quote

# Between a question and a window on its subject. It stands in when there is no embedder.
TYPICAL_COSINE = 0.55


@dataclass(frozen=True)
class Assessment:
    confidence: float
    pairing: str
    features: Features
    absent_names: Sequence[str]
    """Named in the question, and nowhere in the quoted sources."""
    unmatched: Sequence[str]
    """The question's weightiest words that the quotes lack."""


def assess(box: Toolbox, found: Retrieval, quotes: Sequence[Quote]) -> Assessment:
    query, first = found.query, quotes[0]
    quoted = frozenset().union(*(quote.terms for quote in quotes))
    whole = frozenset().union(*(quote.candidate.passage.terms for quote in quotes))
    anywhere = frozenset().union(*(each.passage.terms for each in found.candidates))
    meant = meaning_held(box, query, quoted, [quote.candidate.passage.in_context(quote.span) for quote in quotes])
    gaps = sorted((word for word in query.words if meant[word] < 0.5), key=lambda word: -query.weights[word])
    others = [each.rerank for each in found.candidates if each.rerank is not None and each is not first.candidate]
    others = others or [NOISE]
    wants_figure = bool(re.search(alternatives("asks_figure"), fold(query.text)))
    links = [quote.candidate.reached for quote in quotes if quote.candidate.link]
    features = {
        "rerank": first.logit,
        "relevance": first.candidate.relevance,
        "lead": first.logit - max(others),
        "above_noise": first.logit - statistics.median(others),
        "named": first.candidate.named,
        "chain_rerank": _chain_logit(box, query, quotes),
        "cosine": _cosine(box, query, first),
        "nearness": first.candidate.nearness,
        "window_coverage": query.coverage(first.terms),
        "quoted_coverage": query.coverage(quoted),
        "passage_coverage": query.coverage(whole),
        "meaning_coverage": sum(query.weights[word] * meant[word] for word in query.words),
        "worst_gap": 1 - min(meant.values(), default=1),
        "found_elsewhere": query.coverage(anywhere) - query.coverage(whole),
        "body_coverage": _body_coverage(query, quotes, meant),
        "swapped": _swapped(query, quotes, whole),
        "words": math.log1p(len(query.words)),
        "link": max(links, default=0),
        "several_named": float(len({quote.candidate.name for quote in quotes if quote.candidate.named > NAMED}) > 1),
        "no_figure": float(wants_figure and not any(_has_new_figure(quote.text, query.text) for quote in quotes)),
    }
    kind = pairing(query, first.candidate)
    absent = absent_names(box, query, [quote.candidate for quote in quotes])
    # A sibling does not become the named thing by sharing a list with it.
    if not absent and len(quotes) > 1 and first.candidate.relevance >= first.candidate.reached:
        alone = absent_names(box, query, [first.candidate])
        absent = alone if len(alone) == len(query.names) else []
    absent += absent_kinds(found, " ".join(quote.candidate.passage.in_context(quote.span) for quote in quotes))
    return Assessment(probability(f"answer-{kind}", features), kind, features, absent, [w.text for w in gaps[:3]])


def _chain_logit(box: Toolbox, query: Query, quotes: Sequence[Quote]) -> float:
    """The first two quotes read as one by the multilingual reranker, which in English is also a second opinion."""
    text = " ".join(quote.candidate.passage.in_context(quote.span) for quote in quotes[:2])
    logits = box.models.rerank(query.text, [text], english=False)
    return logits[0] if logits else quotes[0].logit


def _cosine(box: Toolbox, query: Query, quote: Quote) -> float:
    vectors = box.models.embed_words([query.text, quote.candidate.passage.in_context(quote.span)])
    return TYPICAL_COSINE if vectors is None else float(vectors[0] @ vectors[1])


def _body_coverage(query: Query, quotes: Sequence[Quote], meant: dict[Word, float]) -> float:
    """Of the words that the headings do not supply. Being about the right thing is not yet answering."""
    asked = query.unmatched(frozenset().union(*(context_terms(quote.candidate.passage) for quote in quotes)))
    return (
        sum(query.weights[word] * meant[word] for word in asked) / sum(query.weights[w] for w in asked) if asked else 1
    )


def _swapped(query: Query, quotes: Sequence[Quote], held: frozenset[str]) -> float:
    """Whether it asks of one kind of a thing and the quotes speak of another: sick leave and annual leave."""
    lacking = set(query.unmatched(held))
    asked = {head for first, head in _compounds(query.text) if any(word.terms[0] == first for word in lacking)}
    texts = (quote.candidate.passage.in_context(quote.span) for quote in quotes)
    return float(any(head in asked for text in texts for _, head in _compounds(text)))


def _compounds(text: str) -> Iterator[tuple[str, str]]:
    """Content words that stand side by side."""
    for phrase in re.split(r"[,.:;?!()，。：；？！、]", plain(text)):
        parts = [
            part for token in TOKEN.findall(phrase) for part in (segment(token) if has_chinese(token) else [token])
        ]
        for first, second in pairwise(map(content_words, parts)):
            if first and second and first[0].text.isalpha():
                yield first[0].terms[0], second[0].terms[0]


def _has_new_figure(text: str, question: str) -> bool:
    new = " ".join(token for token in re.findall(r"[a-z]+|\d+|\w", fold(text)) if token not in fold(question))
    return bool(re.search(alternatives("figures"), new))
