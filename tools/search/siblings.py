"""Passages about a sibling of what the query asks about: another model, another party's contract, another leave."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import PurePosixPath

from ...core.passages import Passage
from ...core.text.names import name_key, spaced, units
from ...core.text.normal import fold, has_chinese, one_line, plain
from ...core.text.words import table, words
from .candidates import Candidate, Sibling
from .query import Query

# A longer post names many things, most of them beside the point.
SHORT_QUESTION = 12
# The fewest Chinese characters that name a title, and that are a word of it.
CHINESE_NAME, CHINESE_WORD = 4, 2


def mark_siblings(candidates: Sequence[Candidate], query: Query) -> None:
    if len(query.words) > SHORT_QUESTION:
        return
    said = {title: _said(title, query) for title in {_title(each.passage) for each in candidates}}
    named = {title: run for title, run in said.items() if _is_naming(run, query)}
    models = dict(_models(query.text))
    kinds = [(kinds, ours) for kinds in table("kinds").values() if (ours := _kinds_in(query.text, kinds))]
    for each in candidates:
        passage = each.passage
        others = (
            *(_another_kind(passage, *family) for family in kinds),
            _another_model(passage, models) if models else None,
            *(_another_title(passage, said[_title(passage)], title, run) for title, run in named.items()),
        )
        each.sibling = next(filter(None, others), None)


def _kinds_in(text: str, kinds: Sequence[str]) -> dict[str, str]:
    folded = fold(text)
    return {kind: found[0] for kind in kinds if (found := re.search(kind, folded))}


def _another_kind(passage: Passage, kinds: Sequence[str], ours: dict[str, str]) -> Sibling | None:
    theirs = _kinds_in(passage.shown, kinds)
    return Sibling(min(ours.values()), min(theirs.values())) if theirs and not ours.keys() & theirs.keys() else None


def _another_model(passage: Passage, ours: dict[tuple[str, str], str]) -> Sibling | None:
    """Models of one family share their letters. A passage is about the one in its headings, and any that it names."""
    about = "\n".join([*passage.headings, PurePosixPath(passage.source).stem])
    theirs = dict(_models(about))
    pairs = [(ours[one], theirs[other]) for one in ours for other in theirs if one[0] == other[0]]
    return Sibling(*pairs[0]) if pairs and not ours.keys() & dict(_models(f"{about}\n{passage.text}")).keys() else None


def _models(text: str) -> Iterator[tuple[tuple[str, str], str]]:
    variant = "|".join(words("variants"))
    number = rf"\d{{1,4}}(?:(?:[ _-]?(?:{variant}))+|[a-z])?"
    for model in re.finditer(rf"(?<![a-z0-9])([a-z]+)[ _-]?({number})(?![a-z0-9]|[.,-]\d)", plain(text), re.I):
        if model[1].lower() not in words("function"):
            yield (model[1].lower(), name_key(model[2])), model[0]


def _title(passage: Passage) -> str:
    return passage.headings[0] if passage.headings else PurePosixPath(passage.source).stem


def _said(title: str, query: Query) -> list[str]:
    """The longest run of a title's words that the query has too."""
    own = _units(title)
    if len(set(own) & set(query.units)) < 2:
        return [unit for unit in own if unit in query.units][:1]
    run = SequenceMatcher(None, own, query.units, autojunk=False).find_longest_match()
    return own[run.a : run.a + run.size]


def _is_naming(run: Sequence[str], query: Query) -> bool:
    """A name, or one thing of a kind: "Acme", "the north warehouse"."""
    if "".join(run) in map(name_key, query.names):
        return True
    return len(run) >= (CHINESE_NAME if has_chinese("".join(run)) else 2) and not words("function") & {
        *run[:1],
        *run[-1:],
    }


def _another_title(passage: Passage, own_run: Sequence[str], title: str, run: Sequence[str]) -> Sibling | None:
    """Its title is made like the one that the query names, but for the part that tells them apart."""
    own, named = _units(_title(passage)), _units(title)
    telling = [unit for unit in run if unit not in own]
    least = CHINESE_WORD if has_chinese("".join(telling)) else 1
    shared = set(own) & set(named)
    if len(telling) < least or len(shared) < least or 2 * len(shared) < min(len(own), len(named)):
        return None
    # The query may name both.
    if len(own_run) >= least and not set(own_run) <= set(run):
        return None
    return None if spaced(" ".join(telling)) in _spaced(passage) else Sibling(one_line(" ".join(run)), _title(passage))


@lru_cache(maxsize=2048)
def _spaced(passage: Passage) -> str:
    return spaced(f"{passage.source} {passage.shown}")


@lru_cache(maxsize=4096)
def _units(title: str) -> list[str]:
    return units(title)
