"""Choosing what to quote from a search: the best passage's key sentences, and those of each further step needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...connectors.formats import is_code
from ...core.models.library import Models
from ...core.passages import Passage
from ...core.text.names import spaced
from ...core.text.normal import width
from ...core.text.sentences import Span
from ...core.text.terms import terms
from ...tools.search.candidates import Candidate, Link
from ...tools.search.cascade import Retrieval
from ...tools.search.entries import entries, entry_of
from ...tools.search.query import Query
from ...tools.search.rerank import as_read, read
from ...tools.search.windows import WIDTH, context_terms, joinable, ranked_windows, sentences_of

MAX_SOURCES = 5
CANDIDATES_WEIGHED = 10
# How many windows of a passage are read closely.
WINDOWS = 3
FOREIGN_WINDOWS = 6
# In logits, what a window gains from holding all the question's words.
BONUS = 4
# A further passage is quoted when it is at least this likely to be needed.
NEEDED = 0.12
# The entries of a directory are alike, so one that another mentions looks like an answer too, and gives a rival value.
NEXT_ENTRY = 0.3
# From here up, the question counts as naming a passage's subject.
NAMED = 0.3
# The most characters of a passage that a decline shows.
NEAREST_LENGTH = 1200


@dataclass(frozen=True)
class Quote:
    candidate: Candidate
    span: Span
    logit: float = 0
    via: Link | None = None
    """How an earlier quote leads to it."""

    @property
    def text(self) -> str:
        return self.candidate.passage.text[slice(*self.span)]

    @property
    def terms(self) -> frozenset[str]:
        return context_terms(self.candidate.passage).union(terms(self.text))


def opening_of(passage: Passage, key: Span | None = None) -> Span:
    """As many whole sentences as a decline may show, from as early as still reaches the key ones."""
    spans = [each.span for each in sentences_of(passage)] or [(0, 0)]
    start = next((start for start, _ in spans if not key or key[1] - start <= NEAREST_LENGTH), spans[0][0])
    return start, max(end for _, end in spans if end - start <= NEAREST_LENGTH)


def choose_quotes(models: Models, found: Retrieval) -> list[Quote]:
    """In the order of the question's steps."""
    query = found.query
    direct = [each for each in found.candidates if each.rerank is not None]
    if not direct:
        return []
    chosen = _needed(found, max(direct, key=lambda each: each.relevance))
    ways = _ways(chosen)
    quotes = [_key(models, query, each, ways.get(each)) for each in sorted(chosen, key=lambda each: _depth(each, ways))]
    return quotes + _joints(quotes)


def _needed(found: Retrieval, first: Candidate) -> list[Candidate]:
    """With other things that the question names, and passages tied to those. Words alone never join two sources."""
    chosen = [first]
    likely = found.candidates[:CANDIDATES_WEIGHED]
    if is_code(first.passage.source):
        # In code every identifier is a link, and few are steps of the question.
        likely = [each for each in likely if not is_code(each.passage.source)]
    for each in [*likely, *likely]:
        if each not in chosen and _is_next(each, chosen, found.query):
            chosen.append(each)
    return chosen[:MAX_SOURCES]


def _is_next(candidate: Candidate, chosen: Sequence[Candidate], query: Query) -> bool:
    if candidate.score >= NEEDED and candidate.named > NAMED and _is_another_subject(candidate, chosen, query):
        return True
    onward = [tie for tie in candidate.ties if tie.origin in chosen]
    # A name is followed once: to the best passage on it.
    followed = {tie.name for each in chosen for tie in each.ties if tie.origin in chosen}
    if any(tie.strength >= _bar(tie, candidate) and tie.name not in followed for tie in onward):
        return True
    back = [tie for each in chosen for tie in each.ties if tie.origin is candidate]
    if candidate.score >= NEEDED and any(tie.strength >= NEEDED for tie in back):
        return True
    open_words = query.unmatched(frozenset().union(*(each.passage.terms for each in chosen)))
    adds = not set(open_words) <= set(query.unmatched(candidate.passage.terms))
    return adds and candidate.score >= NEEDED and bool(onward or back)


def _bar(tie: Link, target: Candidate) -> float:
    origin = tie.origin.passage
    is_next_entry = origin.source == target.passage.source and entries(origin) and entry_of(target.passage, tie.name)
    return NEXT_ENTRY if is_next_entry else NEEDED


def _is_another_subject(candidate: Candidate, chosen: Sequence[Candidate], query: Query) -> bool:
    """A heading such as "Payment" is a word of the question, not a second thing that it asks about."""
    proper = any(spaced(name) in spaced(candidate.name) for name in query.names)
    return proper and all(candidate.name != each.name for each in chosen)


def _ways(chosen: Sequence[Candidate]) -> dict[Candidate, Link]:
    """The strongest links among them that form no loop."""
    ways: dict[Candidate, Link] = {}
    ties = [(tie, each) for each in chosen for tie in each.ties if tie.origin in chosen]
    for tie, target in sorted(ties, key=lambda pair: -pair[0].strength * pair[0].origin.score):
        root = tie.origin
        while root in ways:
            root = ways[root].origin
        if target not in ways and root is not target:
            ways[target] = tie
    return ways


def _depth(candidate: Candidate, ways: dict[Candidate, Link]) -> int:
    return 1 + _depth(ways[candidate].origin, ways) if candidate in ways else 0


def _key(models: Models, query: Query, candidate: Candidate, via: Link | None) -> Quote:
    """What an earlier passage is about is settled, so a later one is read for the rest of the question."""
    passage, question = candidate.passage, as_read(query)
    if via and (entry := entry_of(passage, via.name)) and width(passage.text[slice(*entry)]) <= WIDTH:
        return Quote(candidate, entry, read(models, question, [passage.in_context(entry)])[0], via)
    windows = ranked_windows(passage, query, candidate.nearest)
    if via:
        start = question.casefold().find(via.origin.name.casefold()) if via.origin.name else -1
        question = question[:start] + via.name + question[start + len(via.origin.name) :] if start >= 0 else question
        # Where the name is only mentioned, the rest of the passage is about something else.
        if not any(spaced(via.name) in spaced(name) for name in passage.about):
            windows = [
                each for each in windows if spaced(via.name) in spaced(passage.text[slice(*each.span)])
            ] or windows
    spans = [each.span for each in windows[: WINDOWS if passage.language == query.language else FOREIGN_WINDOWS]]
    logits = read(models, question, [passage.in_context(span) for span in spans])
    quotes = [Quote(candidate, span, logit, via) for span, logit in zip(spans, logits, strict=True)]
    quotes.sort(key=lambda quote: -quote.logit - BONUS * query.coverage(quote.terms))
    return _widened(quotes[0], backward=len(quotes) > 1 and quotes[1].span[0] < quotes[0].span[0])


def _widened(quote: Quote, *, backward: bool) -> Quote:
    """With its neighbouring sentences while they fit, the better side first: an answer often lies just outside."""
    passage, (start, end) = quote.candidate.passage, quote.span
    spans = [sentence.span for sentence in sentences_of(passage)]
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
    return [
        Quote(origin, span)
        for origin, span in dict.fromkeys((quote.via.origin, quote.via.span) for quote in quotes if quote.via)
        if not spans[origin][0] <= span[0] < spans[origin][1]
    ]
