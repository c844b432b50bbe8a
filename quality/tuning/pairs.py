"""What the embedder is trained on: a query, a text that answers it, and a text that only seems to."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.passages import Passage
from ...core.text.normal import one_line, width
from ...core.text.sentences import Span
from ...core.text.terms import query_terms, terms
from ...tools.search.query import rewrite
from ...tools.search.windows import sentences_of
from ...tools.toolbox import Toolbox
from ..cases import Case
from ..marking import states

# Sentences of this width can stand for a query.
QUERY_WIDTH = range(40, 220)
# The very best keyword matches may be right too, so negatives come from just below them.
TOO_NEAR, MINED = 2, 12
Sourced = tuple[str, str]
"""A text and its source."""


@dataclass(frozen=True)
class Pair:
    query: str
    positive: str
    source: str


def given_pairs(box: Toolbox, cases: Sequence[Case]) -> Iterator[Pair]:
    """For each source of a question, the window that holds its answer, or else the most of its words."""
    for case in (case for case in cases if not case.decline):
        wanted = query_terms(" ".join([case.question, *case.answers]))
        for name in case.sources or [""]:
            reader = box.reader.within([name]) if name else box.reader
            passages = [passage for passage, _ in reader.by_terms(wanted, MINED)] or reader.passages(name, 0, 3)
            windows = [(each.source, each.in_context(span)) for each in passages for span in each.embedded_spans()]
            holding = [pair for pair in windows if any(states(pair[1], answer) for answer in case.answers)]
            if choice := holding or (windows if name else []):
                source, text = _nearest(case.question, choice)
                yield Pair(case.question, text, source)


def drawn_pairs(box: Toolbox, count: int) -> list[Pair]:
    """A heading or a sentence stands for a question, and other words of its passage for the answer."""
    rng = random.Random(0)
    each_passage = [list(_pairs_in(passage, rng)) for passage in box.reader.sample(count)]
    rng.shuffle(each_passage)
    rounds = range(max(map(len, each_passage), default=0))
    pairs = {pairs[turn].query: pairs[turn] for turn in rounds for pairs in each_passage if turn < len(pairs)}
    return list(pairs.values())[:count]


def _pairs_in(passage: Passage, rng: random.Random) -> Iterator[Pair]:
    spans, pairs = passage.embedded_spans(), []
    if passage.headings and width(passage.headings[-1]) > QUERY_WIDTH.start // 2:
        pairs.append(Pair(passage.headings[-1], one_line(passage.text[slice(*rng.choice(spans))]), passage.source))
    sentences = [each.span for each in sentences_of(passage) if width(passage.text[slice(*each.span)]) in QUERY_WIDTH]
    for start, end in rng.sample(sentences, min(2, len(sentences))):
        if rest := _apart(spans, start, end):
            pairs.append(Pair(one_line(passage.text[start:end]), passage.in_context(rng.choice(rest)), passage.source))
    rng.shuffle(pairs)
    yield from pairs


def _apart(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """What is left of the windows without that sentence."""
    parts = [part for first, last in spans for part in ((first, min(last, start)), (max(first, end), last))]
    return [(first, last) for first, last in parts if last - first > (end - start) // 2]


def hard_negative(box: Toolbox, pair: Pair, rng: random.Random) -> list[Sourced]:
    """One or none. Any window of a keyword match will do: its best would teach that shared words mislead."""
    found = [each for each, _ in box.reader.by_terms(query_terms(pair.query), MINED) if each.source != pair.source]
    return one_window_each([rng.choice(found[TOO_NEAR:] or found)], rng) if found else []


def one_window_each(passages: Sequence[Passage], rng: random.Random) -> list[Sourced]:
    return [(each.in_context(rng.choice(each.embedded_spans())), each.source) for each in passages]


def _nearest(query: str, windows: Sequence[tuple[str, str]]) -> tuple[str, str]:
    asked = rewrite(query, {})
    return max(windows, key=lambda window: asked.coverage(set(terms(window[1]))))
