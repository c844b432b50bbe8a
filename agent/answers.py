"""Checking claims, and assembling an Answer from those that hold."""

from collections.abc import Iterator, Sequence

from ..core.passages import Passage
from ..core.records import Answer, Citation, QueryResult, Route
from ..core.store.guard import tables_read
from ..tools.checking import Cited, fault_in_writing, misquoted
from ..tools.claims import find_quote
from .inquiry import Inquiry
from .judges.judge import Claim, Support


def cited(claim: Claim, inquiry: Inquiry) -> Cited:
    return Cited(claim.text, [(inquiry.evidence[support.id], support.quote) for support in claim.supports])


def fault_in(claim: Claim, inquiry: Inquiry) -> str | None:
    if not claim.supports:
        return "It cites nothing."
    if strange := [support.id for support in claim.supports if support.id not in inquiry.evidence]:
        return f"{strange[0]} is not evidence gathered for this question."
    asked = " ".join([*(turn.content for turn in inquiry.history[-4:] if turn.role == "user"), inquiry.question])
    evidenced = cited(claim, inquiry)
    return fault_in_writing(inquiry.box, evidenced, asked) if claim.written else misquoted(evidenced)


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
            f"{claim.label.rstrip()} {marks}\n\n{claim.text}"
            if "\n" in claim.text
            else f"{claim.label}{claim.text} {marks}"
        )
    used = [inquiry.evidence[each] for each in dict.fromkeys(s.id for claim in claims for s in claim.supports)]
    queries = [evidence for evidence in used if isinstance(evidence, QueryResult)]
    route: Route = "documents" if not queries else "tables" if len(queries) == len(used) else "both"
    if inquiry.surveyed:
        covered = len({citation.source for citation in citations})
        paragraphs.insert(0, inquiry.voice.say("covered", covered=covered, total=inquiry.surveyed))
    text = "\n\n".join([*paragraphs, *_provisos(citations, queries, inquiry), *_caveats(inquiry)])
    return Answer(status="answered", route=route, text=text, citations=citations, queries=queries, steps=inquiry.steps)


def _citations(support: Support, inquiry: Inquiry) -> Iterator[Citation]:
    box, evidence = inquiry.box, inquiry.evidence[support.id]
    if isinstance(evidence, Passage):
        span = find_quote(evidence.text, support.quote)
        assert span
        yield Citation(
            id=evidence.id,
            source=evidence.source,
            title=box.title_of(evidence),
            url=box.url_of(evidence.source, evidence),
            page=evidence.page,
            lines=evidence.lines(span),
            quote=evidence.text[slice(*span)],
            **box.edition_of(evidence.source),
        )
        return
    for name in tables_read(evidence.sql, box.catalog.views):
        view = box.catalog.views[name]
        place = {
            "id": view.source,
            "source": view.source,
            "title": name,
            "url": box.url_of(view.source),
            "page": view.page,
        }
        yield Citation.model_validate(place | {"quote": evidence.sql} | box.edition_of(view.source))


def _provisos(citations: Sequence[Citation], queries: Sequence[QueryResult], inquiry: Inquiry) -> Iterator[str]:
    """What the answer rests on: the caller's own rows, dated versions, and snapshots."""
    views, voice = inquiry.box.catalog.views, inquiry.voice
    if any(views[name].row_filters for query in queries for name in tables_read(query.sql, views)):
        yield voice.say("your_rows")
    if inquiry.period and any(citation.id != citation.source for citation in citations):
        yield voice.say("as_of", day=inquiry.period.day)
    for source, version, start in dict.fromkeys((c.source, c.version, c.effective_from) for c in citations):
        facts = [voice.say(key, value=value) for key, value in (("version", version), ("since", start)) if value]
        if facts:
            yield voice.say("edition", source=source, facts=voice.listed(facts))
        if later := inquiry.box.later_than([source], voice):
            yield from later
        elif (own := inquiry.box.visible.validity.get(source)) and own.superseded and not own.effective_to:
            yield voice.say("superseded", source=source)
        yield from inquiry.box.age_of(source, voice)


def _caveats(inquiry: Inquiry) -> list[str]:
    return [*inquiry.remarks, *(inquiry.box.notes(inquiry.voice) if inquiry.searched else [])]
