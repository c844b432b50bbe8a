"""The whole of retrieval, in order."""

import re
from dataclasses import dataclass, replace

from ...core.patterns import matches
from ...core.text.names import units
from ...core.text.normal import fold
from ...core.text.words import alternatives
from ..toolbox import Toolbox
from .candidates import Candidate, gather, without_copies
from .definitions import put_definitions_first, put_tests_behind
from .fusion import describe, fuse_by_rank, fuse_by_weights
from .hops import follow
from .query import Earlier, Query
from .rerank import is_settled, rerank, rerank_leader
from .siblings import mark_siblings
from .vocabulary import in_their_words

# The most candidates that the reranker reads.
DEPTH = 12
# Hops start from this many passages, each with at least this share of the best score.
ORIGINS = 3
ORIGIN_SHARE = 0.2
HOPS = 2
# Low enough that the later edition's passage on the same point comes first, whatever their wording.
EARLIER_EDITION = 0.1
# What is left of the scores of a passage about a sibling.
SIBLING = 0.2
# A comment yields to a passage of the document that has this share of its score.
COMMENT_SHARE = 0.3


@dataclass(frozen=True)
class Retrieval:
    query: Query
    candidates: list[Candidate]
    """All that were considered, best first."""
    earlier: Earlier | None = None


def shortlist(box: Toolbox, text: str, limit: int, earlier: Earlier | None = None) -> Retrieval:
    """The candidates as the indexes rank them. A follow-up is searched both alone and with the last question."""
    query = in_their_words(box.reader, box.models, _wordings(text, earlier)[0], box.settings.synonyms)
    asked = query.meant if query.asked == query.text else query.asked
    query, candidates = gather(
        box.reader, box.models, query, [asked, _wordings(text, earlier)[1] or query.meant], limit
    )
    describe(candidates, query, earlier)
    (fuse_by_rank if box.settings.search.fusion == "rrf" else fuse_by_weights)(candidates)
    mark_siblings(candidates, query)
    for each in candidates:
        each.fused *= SIBLING if each.sibling else 1
    return Retrieval(query, without_copies(sorted(candidates, key=lambda each: (-each.fused, each.passage.id))))


def retrieve(
    box: Toolbox,
    text: str,
    limit: int,
    source: str | None = None,
    *,
    earlier: Earlier | None = None,
    ranking_only: bool = False,
) -> Retrieval:
    """With `ranking_only`, the reranker is spared where the order is not in doubt. An answer needs its readings."""
    if source:
        box = replace(box, reader=box.reader.within(name for name in box.reader.sources if matches(source, name)))
    found = shortlist(box, text, limit, earlier)
    query, candidates = found.query, found.candidates
    if ranking_only and is_settled(candidates, limit):
        rerank_leader(box.models, query, candidates)
    else:
        rerank(box.models, query, _wordings(text, earlier)[1], candidates, max(DEPTH, min(limit, 2 * DEPTH)))
    for each in candidates:
        each.relevance *= SIBLING if each.sibling else 1
    _put_comments_behind(candidates, text)
    put_tests_behind(box.reader, text, candidates)
    best = {each.passage.source: each.relevance for each in sorted(candidates, key=lambda each: each.relevance)}
    for each in candidates:
        # Where the later one says nothing on the point, the two may be records of different years.
        if (later := later_edition(box, query, each.passage.source)) and best.get(
            later, 0
        ) > EARLIER_EDITION * each.relevance:
            each.relevance *= EARLIER_EDITION
    pool = {each.passage.id: each for each in candidates}
    followed: set[Candidate] = set()
    for _ in range(HOPS):
        top = _ranked(pool)[:ORIGINS]
        if origins := [each for each in top if each not in followed and each.score >= ORIGIN_SHARE * top[0].score]:
            follow(box.reader, box.models, query, origins, pool)
            followed.update(origins)
    put_definitions_first(box.reader, text, pool)
    return Retrieval(query, _ranked(pool), earlier)


def _put_comments_behind(candidates: list[Candidate], text: str) -> None:
    """Where the document itself speaks to the point, unless its comments are what is asked about."""
    own = max((each.relevance for each in candidates if not each.passage.is_comment), default=0)
    for each in (each for each in candidates if each.passage.is_comment):
        if own > COMMENT_SHARE * each.relevance and not re.search(alternatives("comments"), fold(text)):
            each.relevance = min(each.relevance, COMMENT_SHARE * own)


def _wordings(text: str, earlier: Earlier | None) -> tuple[str, str]:
    """The likelier first. Only a follow-up has a second."""
    if not earlier:
        return text, ""
    first, second = (earlier.joined, earlier.own) if earlier.leans else (earlier.own, earlier.joined)
    return first, second if second != first else ""


def later_edition(box: Toolbox, query: Query, source: str) -> str | None:
    """None too if the query names this one's year or version."""
    later = box.visible.later.get(source)
    own = {unit for unit in units(source) if any(map(str.isdigit, unit))} - set(units(later or ""))
    return None if own & set(query.units) else later


def _ranked(pool: dict[str, Candidate]) -> list[Candidate]:
    return sorted(pool.values(), key=lambda each: -each.score)
