"""Choosing what to quote from a search: the best window, and one for each further step that the question needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...connectors.formats import is_code
from ...core.models.library import Models
from ...core.text.sentences import Span
from ...core.text.terms import terms
from ...tools.search.candidates import Candidate, Link
from ...tools.search.cascade import Retrieval
from ...tools.search.query import Query
from ...tools.search.rerank import pairing, read_windows
from ...tools.search.windows import context_terms, joinable, ranked_windows, sentences_of

MAX_SOURCES = 5
# The passages read closely, if they have this share of the best relevance, and how many windows of each.
RIVALS = 3
RIVAL_SHARE = 0.25
WINDOWS = 3
FOREIGN_WINDOWS = 6
# In logits, what a window gains from each of: all the question's words, all its names, and a relevant passage.
BONUS = 4
# A further passage is quoted when it is at least this likely to be needed.
NEEDED = 0.15
# From here up, the question counts as naming a passage's subject.
NAMED = 0.3


@dataclass(frozen=True)
class Quote:
    candidate: Candidate
    span: Span
    logit: float = 0

    @property
    def text(self) -> str:
        return self.candidate.passage.text[slice(*self.span)]

    @property
    def terms(self) -> frozenset[str]:
        return context_terms(self.candidate.passage).union(terms(self.text))


def choose_quotes(models: Models, found: Retrieval) -> list[Quote]:
    """The first is the best direct match."""
    query = found.query
    direct = sorted((each for each in found.candidates if each.rerank is not None), key=lambda each: -each.relevance)
    if not direct:
        return []
    rivals = [each for each in direct[:RIVALS] if each.relevance >= RIVAL_SHARE * direct[0].relevance]
    windows = _read(models, query, rivals)
    quotes = [windows[0]]
    for candidate in _further(found, windows[0]):
        quotes.append(_next_step(models, query, candidate, quotes))
    if len(quotes) <= 2:
        quotes = [_widened(quote, windows) for quote in quotes]
    return quotes + _joints(quotes)


def _read(models: Models, query: Query, candidates: Sequence[Candidate]) -> list[Quote]:
    """Their likeliest windows, best first."""
    spans = [
        (each, window.span)
        for each in candidates
        for window in ranked_windows(each.passage, query, each.nearest)[
            : FOREIGN_WINDOWS if pairing(query, each) == "cross" else WINDOWS
        ]
    ]
    quotes = [Quote(*span, logit) for span, logit in zip(spans, read_windows(models, query, spans), strict=True)]
    names = [word for words in query.names.values() for word in words]

    def merit(quote: Quote) -> float:
        named = sum(query.held(word, quote.candidate.passage.terms) == 1 for word in names) / (len(names) or 1)
        return quote.logit + BONUS * (query.coverage(quote.terms) + quote.candidate.relevance + named)

    return sorted(quotes, key=merit, reverse=True)


def _further(found: Retrieval, first: Quote) -> list[Candidate]:
    """Other things that the question names, and passages tied to those chosen. Words alone never join two sources."""
    chosen = [first.candidate]
    likely = [each for each in found.candidates[: MAX_SOURCES + 2] if each.score >= NEEDED]
    if is_code(first.candidate.passage.source):
        # In code every identifier is a link, and few are steps of the question.
        likely = [each for each in likely if not is_code(each.passage.source)]
    for each in [*likely, *likely]:
        if each not in chosen and _is_next(each, chosen, found.query):
            origin = each.link.origin if each.link and each.reached > each.relevance else None
            chosen += [origin, each] if origin and origin not in chosen else [each]
    return chosen[1:MAX_SOURCES]


def _is_next(candidate: Candidate, chosen: Sequence[Candidate], query: Query) -> bool:
    if candidate.named > NAMED and all(candidate.name != each.name for each in chosen):
        return True
    open_words = query.unmatched(frozenset().union(*(each.passage.terms for each in chosen)))
    adds = not set(open_words) <= set(query.unmatched(candidate.passage.terms))
    if candidate.link and candidate.reached >= NEEDED and (adds or _pointed(candidate.link, query)):
        origin = candidate.link.origin
        if origin in chosen or (adds and any(origin.passage.source == each.passage.source for each in chosen)):
            return True
    leads_here = any(each.link and each.link.origin is candidate and each.reached >= NEEDED for each in chosen)
    return leads_here or (adds and any(each.passage.id in candidate.ties for each in chosen))


def _pointed(link: Link, query: Query) -> bool:
    """Whether it leads to a subject from something that the question speaks of, not from an aside."""
    sentence = terms(link.origin.passage.text[slice(*link.span)])
    return link.to_subject and (link.origin.named > NAMED or bool(link.origin.link) or query.coverage(sentence) > 0)


def _next_step(models: Models, query: Query, candidate: Candidate, before: Sequence[Quote]) -> Quote:
    """What the earlier passages are about is settled, so this one is read for the rest of the question."""
    text = query.text
    if candidate.link and candidate.reached > candidate.relevance:
        origin = candidate.link.origin
        start = text.casefold().find(origin.name.casefold()) if origin.name else -1
        if start >= 0:
            text = text[:start] + candidate.link.name + text[start + len(origin.name) :]
    return _read(models, replace(query, text=text), [candidate])[0]


def _widened(quote: Quote, windows: Sequence[Quote]) -> Quote:
    """With its neighbouring sentences while they fit, the better side first: an answer often lies just outside."""
    passage, (start, end) = quote.candidate.passage, quote.span
    spans = [sentence.span for sentence in sentences_of(passage)]
    others = [each.span for each in windows if each.candidate is quote.candidate and each.span != quote.span]
    backward = bool(others) and others[0][0] < start
    for back in (backward, not backward):
        before, after = [span for span in spans if span[1] <= start], [span for span in spans if span[0] >= end]
        if back and before and joinable(passage, before[-1], (start, end)):
            start = before[-1][0]
        elif not back and after and joinable(passage, (start, end), after[0]):
            end = after[0][1]
    return replace(quote, span=(start, end))


def _joints(quotes: Sequence[Quote]) -> list[Quote]:
    """The sentences that hold the links, where they are not quoted yet: a chain must show how it holds together."""
    spans = {quote.candidate: quote.span for quote in quotes}
    links = [q.candidate.link for q in quotes if q.candidate.link and q.candidate.reached > q.candidate.relevance]
    return [
        Quote(origin, span)
        for origin, span in dict.fromkeys((link.origin, link.span) for link in links)
        if origin in spans and not spans[origin][0] <= span[0] < spans[origin][1]
    ]
