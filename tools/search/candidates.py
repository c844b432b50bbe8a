"""Gathering candidates from the keyword, vector and name indexes, and fusing the three."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from ...core.models.library import Models
from ...core.passages import Passage
from ...core.store.reader import Reader
from ...core.text.names import units, unqualified
from ...core.text.normal import Language, fold, language_of
from ...core.text.sentences import Span
from ...core.text.terms import terms
from .query import Query
from .weights import Features

KEYWORD_CANDIDATES = 60
VECTOR_CANDIDATES = 50
NAME_CANDIDATES = 20
# Against 1 for keywords that cover the query. The default embedder is the weaker leg within one language.
VECTOR_WEIGHT = 0.45
NAME_WEIGHT = 0.6
RRF_K = 60
# In a collection too small to fill the list of vector candidates, this stands for the last one's cosine.
UNRELATED_COSINE = 0.1


@dataclass(frozen=True)
class Link:
    origin: "Candidate"
    name: str
    """The name, code or path that leads here."""
    span: Span
    """The sentence of the origin that holds it."""
    strength: float
    """How likely a reader who needs the origin is to need this too."""
    to_subject: bool
    """Whether it leads to a passage about the name, rather than one that only mentions it."""


@dataclass(eq=False)
class Candidate:
    passage: Passage
    keywords: float = 0
    """BM25, as a share of the best."""
    nearness: float = 0
    """By how much its cosine exceeds that of the last vector candidate."""
    cosine: float = 0
    nearest: Span | None = None
    named: float = 0
    """Up to 1 when the query names what it is about."""
    name: str = ""
    fused: float = 0
    window: Span | None = None
    rerank: float | None = None
    features: Features = field(default_factory=dict)
    relevance: float = 0
    """The probability that it bears on the query directly."""
    link: Link | None = None
    ties: set[str] = field(default_factory=set)
    """The ids of the passages that it shares a telling name with, in either direction."""
    copies: list[Passage] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The probability that it is needed, directly or through its link."""
        return 1 - (1 - self.relevance) * (1 - self.reached)

    @property
    def reached(self) -> float:
        return self.link.strength * self.link.origin.score if self.link else 0

    @cached_property
    def language(self) -> Language:
        return language_of(self.passage.text)

    def path(self) -> list[Link]:
        """The links from a direct hit to this one."""
        return [*self.link.origin.path(), self.link] if self.link else []


def gather(reader: Reader, models: Models, query: Query, limit: int, *, rrf: bool) -> tuple[Query, list[Candidate]]:
    """The candidates, best first, and the query with its words weighed by them."""
    pool: dict[str, Candidate] = {}

    def candidate(passage: Passage) -> Candidate:
        return pool.setdefault(passage.id, Candidate(passage))

    keys = {*query.units, *(first + second for first, second in pairwise(query.units))}
    with ThreadPoolExecutor(1) as aside:
        nearest = aside.submit(reader.by_meaning, models, query.text, max(VECTOR_CANDIDATES, 2 * limit))
        by_terms = reader.by_terms(query.terms, max(KEYWORD_CANDIDATES, 2 * limit))
        by_names = reader.by_names("anchors", keys, query.terms, NAME_CANDIDATES)
    for passage, score in by_terms:
        candidate(passage).keywords = score / (by_terms[0][1] or 1)
    if by_vector := nearest.result():
        floor = by_vector[-1][2] if len(by_vector) >= VECTOR_CANDIDATES else UNRELATED_COSINE
        for passage, span, cosine in reversed(by_vector):
            near = candidate(passage)
            near.cosine, near.nearness, near.nearest = cosine, max(cosine - floor, 0), span
    query = query.weighed([each.passage for each in pool.values()])
    for passage in by_names:
        candidate(passage)
    _mark_named(list(pool.values()), query)
    (_fuse_by_rank if rrf else _fuse_by_score)(list(pool.values()), query)
    return query, _folded(sorted(pool.values(), key=lambda each: (-each.fused, each.passage.id)))


def _mark_named(candidates: list[Candidate], query: Query) -> None:
    """A name counts less when it is a small part of the query, lies inside a longer one, or heads many sources."""
    said = f" {' '.join(query.units)} "
    found: dict[Candidate, str] = {}
    for candidate in candidates:
        about = candidate.passage.about
        forms = {" ".join(units(form)): name for name in about for form in (name, unqualified(name))}
        if form := max((form for form in forms if form and f" {form} " in said), key=len, default=None):
            found[candidate], candidate.name = form, forms[form]
    sources = Counter(form for form, _ in {(form, each.passage.source) for each, form in found.items()})
    for candidate, form in found.items():
        inside = any(f" {form} " in f" {other} " and said.count(f" {form} ") == 1 for other in sources if other != form)
        # Two or three words of a long question are enough to name something.
        share = query.coverage(set(terms(candidate.name))) * len(query.words)
        candidate.named = min(1, share / 1.5) * (0.3 if inside else 1) / sources[form] ** 0.5


def _fuse_by_score(candidates: list[Candidate], query: Query) -> None:
    """Keywords count for as much as they cover, so they give way when the query is in another language."""
    covered = max((query.coverage(each.passage.terms) for each in candidates if each.keywords > 0.8), default=0)
    nearest = max((each.nearness for each in candidates), default=0) or 1
    for each in candidates:
        each.fused = covered * each.keywords + VECTOR_WEIGHT * each.nearness / nearest + NAME_WEIGHT * each.named


def _fuse_by_rank(candidates: list[Candidate], query: Query) -> None:
    for leg in ("keywords", "cosine"):
        ranked = sorted((each for each in candidates if getattr(each, leg)), key=lambda each: -getattr(each, leg))
        for rank, each in enumerate(ranked, 1):
            each.fused += 1 / (RRF_K + rank)


def _folded(candidates: list[Candidate]) -> list[Candidate]:
    """Copies differ only in case, script, spacing and emphasis. One word, name or number more makes another passage."""
    kept: dict[str, list[Candidate]] = {}
    result = []
    for candidate in candidates:
        # Only passages that open alike are compared in full.
        alike = kept.setdefault("".join(units(candidate.passage.text[:60]))[:16], [])
        if original := next((each for each in alike if _essence(each) == _essence(candidate)), None):
            original.copies.append(candidate.passage)
        else:
            alike.append(candidate)
            result.append(candidate)
    return result


def _essence(candidate: Candidate) -> str:
    return re.sub(r"[*`]|(?<!\d)\s|\s(?!\d)", "", fold(candidate.passage.shown))
