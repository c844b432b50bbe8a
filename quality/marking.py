"""Marking one answer, and finding the stage at which a miss lies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from ..agent.ask import AskArguments, ask
from ..core.passages import Passage
from ..core.records import Answer, Citation, Record
from ..core.text.days import days
from ..core.text.normal import fold, one_line
from ..core.text.numerals import numbers
from ..core.text.terms import content_words
from ..tools.check.evidence import Cited, Evidence, is_calculation
from ..tools.check.matching import unsupported_figures
from ..tools.check.quotes import find_quote
from ..tools.check.veto import Setting, misquoted, unvouched
from ..tools.fetch import passage_by_id
from ..tools.search.cascade import retrieve
from ..tools.toolbox import Toolbox
from .cases import Case

TOP = 5
_MARKS = re.compile(r" (?:\[\d+\])+")
Stage = Literal["parsing", "recall", "ranking", "routing", "answer"]
Outcome = Literal["right", "wrong answer", "false decline", "false answer"]


class Mark(Record):
    case: Case
    outcome: Outcome
    stage: Stage | None = None
    why: str = ""
    text: str
    context_recall: float | None = None
    context_precision: float | None = None
    faithfulness: float | None = None
    ms: dict[str, int]
    """By kind of step."""


def view_for(box: Toolbox, case: Case) -> Toolbox:
    return (box.at(case.as_of) if case.as_of else box).without(case.hide)


def states(text: str, expected: str) -> bool:
    """In those words or, for a figure or a date, in any form."""
    dates, rest = days(fold(expected))
    figures = [number.written for number in numbers(rest)]
    if not dates and not figures:
        return bool(find_quote(text, expected))
    words = content_words(re.sub("|".join(map(re.escape, figures)) or "$^", " ", rest))
    return not unsupported_figures(expected, [text]) and all(find_quote(text, word.text) for word in words)


def is_right(case: Case, answer: Answer) -> bool:
    if case.decline or answer.status == "declined":
        return case.decline and answer.status == "declined"
    if case.answers:
        return any(states(re.sub(r"\[\d+\]", "", answer.text), each) for each in case.answers)
    return set(case.sources) <= {citation.source for citation in answer.citations}


def mark(box: Toolbox, case: Case) -> Mark:
    box = view_for(box, case)
    answer = ask(box, AskArguments(question=case.question, as_of=case.as_of))
    answered, ms = answer.status == "answered", Counter[str]()
    for step in answer.steps:
        ms[step.kind] += step.ms
    facts: dict[str, object] = {
        "case": case,
        "text": answer.text,
        "ms": ms,
        "faithfulness": _faithfulness(box, case.question, answer),
    }
    found = [] if case.decline else retrieve(box, case.question, TOP, ranking_only=True).candidates
    ranked = [each.passage for each in found]
    if case.sources and not case.decline:
        facts |= _context(box, case, answer, ranked[:TOP])
    if is_right(case, answer):
        return Mark.model_validate(facts | {"outcome": "right"})
    stage, why = ("answer", "It should have declined.") if case.decline else _diagnosis(box, case, answer, ranked)
    outcome = "false answer" if case.decline else "wrong answer" if answered else "false decline"
    return Mark.model_validate(facts | {"outcome": outcome, "stage": stage, "why": why})


def _holds_answer(case: Case, passage: Passage) -> bool:
    return not case.answers or any(states(passage.shown, each) for each in case.answers)


def _context(box: Toolbox, case: Case, answer: Answer, top: Sequence[Passage]) -> dict[str, object]:
    """Recall is over sources, queried tables included. Precision is the average at each right passage."""
    queried = {each.source for each in answer.citations if each.id == each.source}
    found = {passage.source for passage in top} | queried
    hits = [rank for rank, passage in enumerate(top, 1) if passage.source in case.sources]
    precision = sum(count / rank for count, rank in enumerate(hits, 1)) / (len(hits) or 1)
    documents = set(case.sources) - queried - {view.source for view in box.catalog.views.values()} or hits
    return {
        "context_recall": len(found & set(case.sources)) / len(set(case.sources)),
        "context_precision": precision if documents else None,
    }


def _claims(answer: Answer) -> Iterator[tuple[str, list[Citation]]]:
    """A paragraph with marks opens a claim. The lists, tables and code below it are a part of that claim."""
    citations = {f"[{number}]": citation for number, citation in enumerate(answer.citations, 1)}
    quoted = one_line(" ".join(citation.quote for citation in answer.citations))
    text, cited = "", list[Citation]()
    for paragraph in answer.text.removesuffix("\n\n".join(answer.notes or [])).split("\n\n"):
        # A document may have a "[2]" of its own.
        marks = [each for each in _MARKS.finditer(paragraph) if one_line(paragraph[: each.end()])[-20:] not in quoted]
        own = [number for each in marks for number in re.findall(r"\[\d+\]", each[0]) if number in citations]
        if own:
            yield from [(text, cited)] if cited else []
            text, cited = _MARKS.sub("", paragraph), [citations[number] for number in own]
        else:
            text += f"\n\n{paragraph}"
    yield from [(text, cited)] if cited else []


def _read_again(box: Toolbox, citation: Citation) -> Passage | None:
    """A question about the past is answered from a version that has since lapsed."""
    start = citation.effective_from
    return passage_by_id(box.at(date.fromisoformat(start)) if start else box, citation.id)


def _faithfulness(box: Toolbox, question: str, answer: Answer) -> float | None:
    """The share of cited claims whose quotes and figures are in their sources, which are read again."""
    queries = {query.sql: query for query in answer.queries}
    found = {each: queries.get(each.quote) or _read_again(box, each) for each in answer.citations}
    sums = [(query, "") for query in answer.queries if is_calculation(box, query)]
    setting = Setting([question], [each for each in found.values() if each])
    verdicts = []
    for text, cited in _claims(answer):
        evidence: list[tuple[Evidence, str]] = [(read, each.quote) for each in cited if (read := found[each])]
        claim, titles = Cited(text, [*evidence, *sums]), [f"{each.title}\n{each.quote}" for each in cited]
        strange = unsupported_figures(" ; ".join(each.written for each in unvouched(box, claim, setting)), titles)
        verdicts.append(len(evidence) == len(cited) and not misquoted(claim) and not strange)
    return sum(verdicts) / len(verdicts) if verdicts else None


def _diagnosis(box: Toolbox, case: Case, answer: Answer, ranked: Sequence[Passage]) -> tuple[Stage, str]:
    # A table in a document is also read as passages. One in a table file is not.
    tabular = {view.source for view in box.catalog.views.values()} & set(case.sources)
    tabular -= {name for name in tabular if any(passage.header for passage in box.reader.passages(name))}
    for name in case.sources:
        if name not in tabular and not (name in box.reader.sources and box.reader.sources[name].passages):
            known = box.visible.permitted.get(name)
            return "parsing", f"{name}: " + (
                known.skipped or "It is not in force." if known else "There is no such source."
            )
    if tabular and not answer.queries:
        return "routing", f"No query read {min(tabular)}."
    if not tabular and (answer.route == "none" or (answer.route == "tables" and (case.sources or not answer.queries))):
        return "routing", f"It took the route '{answer.route}', and not the documents."
    documents = [name for name in case.sources if name not in tabular]
    holding = {p.id for name in documents for p in box.reader.passages(name) if _holds_answer(case, p)}
    if documents and not tabular and not holding:
        return "parsing", "The expected answer is not in the text that was read from its sources."
    for name in documents or ([] if tabular or answer.queries else [""]):
        # A source that only leads to the answer need not hold it.
        needs = not name or any(each.startswith(f"{name}#") for each in holding)
        ranks = (n for n, p in enumerate(ranked, 1) if name in ("", p.source) and (not needs or _holds_answer(case, p)))
        if not (rank := next(ranks, None)):
            return (
                "recall",
                f"The passage that is needed{f' from {name}' if name else ''} was not among the candidates.",
            )
        if rank > TOP:
            return "ranking", f"The passage that is needed was ranked {rank}."
    return "answer", "The evidence was found, but " + ("not used." if answer.citations else "it declined.")
