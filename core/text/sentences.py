"""Sentences, as spans of the text that they stand in."""

import re
from collections.abc import Iterator

from .normal import width
from .words import words

Span = tuple[int, int]

_END = re.compile(
    r"""[。！？]+[”’」』）)*]*"""
    r"""|(?P<stop>[.!?]+)["”’')\]*]*(?:\[[^\]\n]{1,20}\])*(?=\s+[^\sa-z]|[\u3400-\u9fff])"""
    r"""|\n\s*\n"""
    # A line break before a list item, a table row or a time stamp.
    r"""|\n(?=\s*(?:[-*+•]\s|\d{1,3}[.)、]|\||\[?\d\d[-:\d]))"""
)
_LAST_WORD = re.compile(r"[\w.]*$")
# Where a sentence that is too long is cut, best first.
_JOINTS = (r"[;；]\s*", r"\n\s*", r"[，：]|[,:]\s+", r"、|\s+")


def sentences(text: str, limit: int) -> list[Span]:
    """Spans without surrounding white space, none wider than `limit`."""
    spans: list[Span] = []
    start = 0
    for end in _END.finditer(text):
        if end["stop"] != "." or not _abbreviated(text[max(start, end.start() - 12) : end.start()]):
            spans += _fitted(text, start, end.end(), limit)
            start = end.end()
    return [*spans, *_fitted(text, start, len(text), limit)]


def packed(text: str, spans: list[Span], limit: int) -> list[Span]:
    """Neighbouring spans joined for as long as they fit in `limit`."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and width(text[joined[-1][0] : end]) <= limit:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def leads_in(text: str) -> bool:
    """Whether it says nothing without what follows: a question, or the line before a list."""
    return text.rstrip("*_ \n").endswith(("?", "？", ":", "："))


def _abbreviated(before: str) -> bool:
    """Whether a full stop after this ends an initial, an abbreviation or a list's number."""
    word = _LAST_WORD.findall(before)[0]
    initial = len(word.rpartition(".")[2]) == 1 and word[-1].isalpha()
    return initial or word.casefold() in words("abbreviations") or (before.strip().isdigit() and len(word) < 3)


def _fitted(text: str, start: int, end: int, limit: int, depth: int = 0) -> Iterator[Span]:
    part = text[start:end]
    start, end = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
    if start >= end:
        return
    if width(text[start:end]) <= limit:
        yield start, end
    elif depth == len(_JOINTS):
        step = max(1, limit * (end - start) // width(text[start:end]))
        yield from ((cut, min(cut + step, end)) for cut in range(start, end, step))
    else:
        cuts = [start, *(start + joint.end() for joint in re.finditer(_JOINTS[depth], text[start:end])), end]
        parts = [span for i in range(len(cuts) - 1) for span in _fitted(text, cuts[i], cuts[i + 1], limit, depth + 1)]
        yield from packed(text, parts, limit)
