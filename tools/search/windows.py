"""Windows: the one or two sentences of a passage that a reranker reads and an answer quotes."""

from dataclasses import dataclass
from functools import lru_cache

from ...core.passages import Passage
from ...core.text.layout import ITEM
from ...core.text.normal import width
from ...core.text.sentences import Span, leads_in, sentences
from ...core.text.terms import terms
from .query import Query

# What a reader takes in at a glance.
WIDTH = 480


@dataclass(frozen=True)
class Window:
    span: Span
    terms: frozenset[str]


@lru_cache(maxsize=2048)
def sentences_of(passage: Passage) -> list[Window]:
    spans = sentences(passage.text, WIDTH)
    return [Window((start, end), frozenset(terms(passage.text[start:end]))) for start, end in spans]


@lru_cache(maxsize=2048)
def context_terms(passage: Passage) -> frozenset[str]:
    """What every sentence of it is understood to be about."""
    return frozenset(terms(" ".join([*passage.headings, *passage.about, passage.header])))


def joinable(passage: Passage, first: Span, second: Span) -> bool:
    """Whether two neighbouring spans read as one: not across paragraphs, items or rows, and not too wide."""
    text = passage.text
    gap = text[first[1] : second[0]]
    apart = "\n\n" in gap or ("\n" in gap and bool(passage.header or ITEM.match(text, second[0])))
    return (not apart or leads_in(text[first[0] : first[1]])) and width(text[first[0] : second[1]]) <= WIDTH


@lru_cache(maxsize=2048)
def windows_of(passage: Passage) -> list[Window]:
    """Each pair of neighbouring sentences, and each sentence that is in no pair."""
    singles = sentences_of(passage)
    found: list[Window] = []
    for first, second in zip(singles, [*singles[1:], None], strict=False):
        if second and joinable(passage, first.span, second.span):
            found.append(Window((first.span[0], second.span[1]), first.terms | second.terms))
        elif not found or found[-1].span[1] < first.span[1]:
            found.append(first)
    return found


def ranked_windows(passage: Passage, query: Query, nearest: Span | None) -> list[Window]:
    """By the query's words that they hold, which count less if the headings hold them too; then by meaning."""
    fresh = query.unmatched(context_terms(passage))

    def merit(window: Window) -> float:
        start, end = window.span
        overlap = max(0, min(end, nearest[1]) - max(start, nearest[0])) / (end - start) if nearest else 0
        return query.coverage(window.terms, fresh) + 0.3 * query.coverage(window.terms) + 0.05 * overlap

    return sorted(windows_of(passage), key=merit, reverse=True)
