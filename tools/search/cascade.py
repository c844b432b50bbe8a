"""The whole of retrieval, in order."""

from dataclasses import dataclass

from ...core.patterns import matches
from ...core.text.names import units
from ..toolbox import Toolbox
from .candidates import Candidate, gather
from .hops import follow
from .query import Query, rewrite
from .rerank import rerank

# Candidates that the reranker reads: nearly all of a search's time.
DEPTH = 8
# Hops start from this many passages, each with at least this share of the best score.
ORIGINS = 3
ORIGIN_SHARE = 0.2
HOPS = 2
# Low enough that the later edition's passage on the same point comes first, whatever their wording.
EARLIER_EDITION = 0.1


@dataclass(frozen=True)
class Retrieval:
    query: Query
    candidates: list[Candidate]
    """All that were considered, best first."""


def retrieve(box: Toolbox, text: str, limit: int, source: str | None = None, *, depth: int = DEPTH) -> Retrieval:
    reader = box.reader.within(name for name in box.reader.sources if matches(source, name)) if source else box.reader
    query = rewrite(text, box.settings.synonyms)
    query, candidates = gather(reader, box.models, query, limit, rrf=box.settings.search.fusion == "rrf")
    rerank(box.models, query, candidates, max(depth, min(limit, 2 * depth)))
    _prefer_later_editions(box, query, candidates)
    pool = {each.passage.id: each for each in candidates}
    followed: set[Candidate] = set()
    for _ in range(HOPS):
        best = _ranked(pool)[:ORIGINS]
        if origins := [each for each in best if each not in followed and each.score >= ORIGIN_SHARE * best[0].score]:
            follow(reader, query, origins, pool)
            followed.update(origins)
    return Retrieval(query, _ranked(pool))


def _prefer_later_editions(box: Toolbox, query: Query, candidates: list[Candidate]) -> None:
    """Unless the query names the earlier one's year or version."""
    for each in candidates:
        source = each.passage.source
        later = box.visible.later.get(source)
        if later and not (set(units(source)) - set(units(later))) & set(query.units):
            each.relevance *= EARLIER_EDITION


def _ranked(pool: dict[str, Candidate]) -> list[Candidate]:
    return sorted(pool.values(), key=lambda each: -each.score)
