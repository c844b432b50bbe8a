"""Checking claims, and assembling an Answer from those that hold."""

from collections.abc import Iterator, Sequence

from ..core.passages import Passage
from ..core.records import Answer, Citation, QueryResult, Route
from ..core.store.guard import tables_read
from ..tools.claims import holds_quote, unsupported_figures
from .inquiry import Inquiry
from .judges.judge import Claim, Support


def fault_in(claim: Claim, inquiry: Inquiry) -> str | None:
    if not claim.supports:
        return f"This cites nothing: {claim.text}"
    texts = []
    for support in claim.supports:
        evidence = inquiry.evidence.get(support.id)
        if evidence is None:
            return f"{support.id} is not evidence gathered for this question."
        if isinstance(evidence, Passage) and not holds_quote(evidence.text, support.quote):
            return f"{support.id} does not say: {support.quote}"
        texts.append(evidence.shown if isinstance(evidence, Passage) else _as_text(evidence))
    figures = unsupported_figures(claim.text, texts)
    return f"The cited evidence does not give {', '.join(figures)}: {claim.text}" if figures else None


def _as_text(result: QueryResult) -> str:
    cells = (f"{cell:.12f}" if isinstance(cell, float) else str(cell) for row in result.rows for cell in row)
    return " | ".join([*result.columns, *cells, str(result.total_rows)])


def reply(inquiry: Inquiry, text: str) -> Answer:
    return Answer(status="answered", route="none", text=text, citations=[], queries=[], steps=inquiry.steps)


def declined(inquiry: Inquiry, route: Route, missing: str) -> Answer:
    inquiry.note("decline", "no sufficient evidence")
    text = " ".join([missing, *_caveats(inquiry)])
    return Answer(status="declined", route=route, text=text, citations=[], queries=[], steps=inquiry.steps)


def answered(inquiry: Inquiry, claims: Sequence[Claim]) -> Answer:
    citations: list[Citation] = []
    paragraphs = []
    for claim in claims:
        own = [citation for support in claim.supports for citation in _citations(support, inquiry)]
        citations += [citation for citation in dict.fromkeys(own) if citation not in citations]
        marks = "".join(dict.fromkeys(f"[{citations.index(citation) + 1}]" for citation in own))
        # A table's marks go on the line above it, where they cannot be taken for a cell.
        paragraphs.append(
            f"{claim.label} {marks}\n\n{claim.text}" if "\n" in claim.text else f"{claim.label}{claim.text} {marks}"
        )
    cited = [inquiry.evidence[each] for each in dict.fromkeys(s.id for claim in claims for s in claim.supports)]
    queries = [evidence for evidence in cited if isinstance(evidence, QueryResult)]
    route: Route = "documents" if not queries else "tables" if len(queries) == len(cited) else "both"
    text = "\n\n".join([*paragraphs, *_provisos(citations, queries, inquiry), *_caveats(inquiry)])
    return Answer(status="answered", route=route, text=text, citations=citations, queries=queries, steps=inquiry.steps)


def _citations(support: Support, inquiry: Inquiry) -> Iterator[Citation]:
    box, evidence = inquiry.box, inquiry.evidence[support.id]
    if isinstance(evidence, Passage):
        start = evidence.text.find(support.quote)
        yield Citation(
            id=evidence.id,
            source=evidence.source,
            title=box.title_of(evidence),
            url=box.url_of(evidence),
            page=evidence.page,
            lines=evidence.lines((start, start + len(support.quote)) if start >= 0 else None),
            quote=support.quote,
            **box.edition_of(evidence.source),
        )
        return
    for name in tables_read(evidence.sql, box.catalog.views):
        view = box.catalog.views[name]
        place = {"id": view.source, "source": view.source, "title": name, "url": view.url, "page": view.page}
        yield Citation.model_validate(place | {"quote": evidence.sql} | box.edition_of(view.source))


def _provisos(citations: Sequence[Citation], queries: Sequence[QueryResult], inquiry: Inquiry) -> Iterator[str]:
    """What the answer rests on: the caller's own rows, dated versions, and snapshots."""
    views, voice = inquiry.box.catalog.views, inquiry.voice
    if any(views[name].row_filters for query in queries for name in tables_read(query.sql, views)):
        yield voice.say("your_rows")
    for source, version, start in dict.fromkeys((c.source, c.version, c.effective_from) for c in citations):
        facts = [voice.say(key, value=value) for key, value in (("version", version), ("since", start)) if value]
        if facts:
            yield voice.say("edition", source=source, facts=voice.listed(facts))
        if later := inquiry.box.visible.later.get(source):
            yield voice.say("later_edition", source=source, later=later)
        elif (own := inquiry.box.visible.validity.get(source)) and own.superseded and not own.effective_to:
            yield voice.say("superseded", source=source)
        yield from inquiry.box.age_of(source, voice)


def _caveats(inquiry: Inquiry) -> list[str]:
    return inquiry.box.notes(inquiry.voice) if inquiry.searched else []
