"""Whether quotes answer a question: a fitted probability, and one rule that no score overrides."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from ...core.text.names import CODE, mentions
from ...core.text.normal import fold, plain
from ...core.text.terms import Word, content_words
from ...core.text.words import alternatives
from ...tools.search.cascade import Retrieval
from ...tools.search.query import Query
from ...tools.search.rerank import pairing
from ...tools.search.weights import Features, probability
from ...tools.search.windows import context_terms
from ...tools.toolbox import Toolbox
from .quoting import Quote

# Between single words, the default embedder's cosine for unrelated ones, and for translations and synonyms.
UNRELATED, SYNONYMOUS = 0.45, 0.85
MAX_WORDS_COMPARED = 70
# A name this close in spelling is the same one, mistyped or inflected.
SAME_SPELLING = 80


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
    others = [each for each in found.candidates if each.rerank is not None and each is not first.candidate]
    wants_figure = bool(re.search(alternatives("asks_figure"), fold(query.text)))
    links = [quote.candidate.reached for quote in quotes if quote.candidate.link]
    features = {
        "rerank": first.logit,
        "relevance": first.candidate.relevance,
        "lead": first.logit - max((each.rerank or 0 for each in others), default=first.logit),
        "cosine": first.candidate.cosine,
        "nearness": first.candidate.nearness,
        "window_coverage": query.coverage(first.terms),
        "quoted_coverage": query.coverage(quoted),
        "passage_coverage": query.coverage(whole),
        "meaning_coverage": sum(query.weights[word] * meant[word] for word in query.words),
        "worst_gap": 1 - min(meant.values(), default=1),
        "found_elsewhere": query.coverage(anywhere) - query.coverage(whole),
        "body_coverage": _body_coverage(query, quotes, meant),
        "words": math.log1p(len(query.words)),
        "link": max(links, default=0),
        "several_named": float(len({quote.candidate.name for quote in quotes if quote.candidate.named > 0.3}) > 1),
        "no_figure": float(wants_figure and not any(_has_new_figure(quote.text, query.text) for quote in quotes)),
    }
    kind = pairing(query, first.candidate)
    absent = _absent_names(box, query, quotes, whole, kind)
    return Assessment(probability(f"answer-{kind}", features), kind, features, absent, [w.text for w in gaps[:3]])


def meaning_held(box: Toolbox, query: Query, terms: frozenset[str], texts: Sequence[str]) -> dict[Word, float]:
    """How far the texts hold each of the query's words, as itself or as a synonym or translation."""
    held = {word: query.held(word, terms) for word in query.words}
    lacking = [word for word in query.words if held[word] < 1 and not any(map(str.isdigit, word.text))]
    offered = [fold(word.text) for word in content_words(" ".join(texts)) if word.text.isalpha()][:MAX_WORDS_COMPARED]
    if lacking and offered:
        vectors = box.models.embed_words([*(fold(word.text) for word in lacking), *offered])
        if vectors is not None:
            nearest = (vectors[: len(lacking)] @ vectors[len(lacking) :].T).max(axis=1)
            for word, cosine in zip(lacking, nearest, strict=True):
                held[word] = max(held[word], min(1, (float(cosine) - UNRELATED) / (SYNONYMOUS - UNRELATED)))
    return held


def _body_coverage(query: Query, quotes: Sequence[Quote], meant: dict[Word, float]) -> float:
    """Of the words that the headings do not supply. Being about the right thing is not yet answering."""
    asked = query.unmatched(frozenset().union(*(context_terms(quote.candidate.passage) for quote in quotes)))
    return (
        sum(query.weights[word] * meant[word] for word in asked) / sum(query.weights[w] for w in asked) if asked else 1
    )


def _has_new_figure(text: str, question: str) -> bool:
    new = " ".join(token for token in re.findall(r"[a-z]+|\d+|\w", fold(text)) if token not in fold(question))
    return bool(re.search(alternatives("figures"), new))


def _absent_names(box: Toolbox, query: Query, quotes: Sequence[Quote], whole: frozenset[str], kind: str) -> list[str]:
    """Across languages a name is spelled otherwise, so there only codes are compared."""
    text = plain(query.text)
    # The first word is capitalised whether or not it is a name.
    names = (
        CODE.findall(text) if kind == "cross" else mentions(text if CODE.match(text) else text[:1].lower() + text[1:])
    )
    sources = box.reader.within(quote.candidate.passage.source for quote in quotes)

    def present(word: Word) -> bool:
        if query.held(word, whole) >= 0.5:
            return True
        spelled = word.text.isalpha() and not word.chinese and len(word.text) > 4
        if spelled and process.extractOne(word.terms[0], whole, scorer=fuzz.ratio, score_cutoff=SAME_SPELLING):
            return True
        return bool(sources.by_terms(word.terms if word.chinese else word.terms[:1], 1))

    named = {
        name: [word for word in query.words if word.text in name.split() or (word.chinese and word.text in name)]
        for name in names
    }
    return [name for name, parts in named.items() if parts and sum(map(present, parts)) < 0.6 * len(parts)]
