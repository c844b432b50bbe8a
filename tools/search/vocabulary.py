"""Putting a query in the collection's words: typing errors, acronyms, and formal terms for everyday ones.

The vocabulary is that of the passages which a first search finds, so nothing out of Scope can suggest a word.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.models.library import Models
from ...core.passages import Passage
from ...core.store.reader import Reader
from ...core.text.everyday import everyday_words, formal_terms
from ...core.text.normal import fold, has_chinese
from ...core.text.terms import Word, stem, terms
from ...core.text.words import words
from .query import Query, holds_phrase, rewrite, terms_of_phrase

PASSAGES_CONSULTED = 40
FORMAL_TERMS_KEPT = 2
# A word shorter than the first is one slip from too many others. From the second, it may hold two.
CORRECTABLE, TWO_SLIPS = 4, 8
# A long post's own words say enough.
MAX_WORDS_EXPLAINED = 25
_DEFINITION = re.compile(r"((?:[A-Za-z][\w'-]*\s+){2,7})\([\"“]?([A-Z]{2,6})s?[\"”]?\)")
_SPELT_OUT = re.compile(r"\b([A-Z]{2,6})s? \(((?:[A-Za-z'-]+ ){1,6}[A-Za-z'-]+)\)")


def in_their_words(reader: Reader, models: Models, text: str, synonyms: Mapping[str, Sequence[str]]) -> Query:
    query = rewrite(text, synonyms)
    consulted = _consulted(reader, query)
    if strange := _strange(reader, models, query, consulted):
        consulted += [passage for passage, _, _ in reader.by_meaning(models, query.text, PASSAGES_CONSULTED)]
        if corrections := _corrections(strange, consulted):
            query = rewrite(re.sub("[A-Za-z]+", lambda word: corrections.get(word[0], word[0]), text), synonyms)
            consulted += _consulted(reader, query)
    offered = _everyday(query)
    acronyms = {short: long for passage in consulted for short, long in _acronyms(passage).items()}
    for short, long in acronyms.items():
        if short in query.units:
            offered[short] = [long, *offered.get(short, [])]
        elif long in fold(query.text):
            offered[long] = [short, *offered.get(long, [])]
    formal: dict[Word, tuple[str, ...]] = {}
    for said, phrases in offered.items():
        new = (each for each in dict.fromkeys(phrases) if not holds_phrase(query.terms, each))
        used = [each for each in new if any(_uses(passage, each) for passage in consulted)]
        for word in query.words:
            part = fold(word.text)
            if used and ((part in said or said in part) if word.chinese else part in said.split()):
                formal[word] = (*formal.get(word, ()), *used[:FORMAL_TERMS_KEPT])
    added = (term for phrases in formal.values() for phrase in phrases for term in terms_of_phrase(phrase))
    return replace(query, formal=formal, terms=tuple(dict.fromkeys([*query.terms, *added])))


def _uses(passage: Passage, phrase: str) -> bool:
    """A term's words stand together: "paid at two times the rate" is not about paid time off."""
    if not holds_phrase(passage.terms, phrase):
        return False
    wanted = set(terms_of_phrase(phrase))
    if len(wanted) < 2 or has_chinese(phrase):
        return True
    own, reach = terms(passage.shown), len(terms(phrase))
    return any(wanted <= {*own[start : start + reach]} for start, term in enumerate(own) if term in wanted)


def _everyday(query: Query) -> dict[str, list[str]]:
    return formal_terms(query.text) if len(query.words) <= MAX_WORDS_EXPLAINED else {}


def _consulted(reader: Reader, query: Query) -> list[Passage]:
    formal = (term for phrases in _everyday(query).values() for phrase in phrases for term in terms_of_phrase(phrase))
    return [passage for passage, _ in reader.by_terms([*{*query.terms, *formal}], PASSAGES_CONSULTED)]


def _strange(reader: Reader, models: Models, query: Query, consulted: Collection[Passage]) -> list[str]:
    """Words that neither the collection nor common English has. One with a capital inside a sentence is a name."""
    names = {word for own in query.names.values() for word in own}
    lacking = [
        word
        for word in query.words[:MAX_WORDS_EXPLAINED]
        if re.fullmatch(f"[A-Za-z][a-z]{{{CORRECTABLE - 1},}}", word.text)
        and word not in names
        and word.text.lower() not in everyday_words()
        and not any(word.terms[0] in passage.terms for passage in consulted)
    ]
    return [
        word.text
        for word in lacking
        if not any(map(models.is_english_word, {word.text.lower(), word.text.lower().removesuffix("s")}))
        and not reader.by_terms(word.terms, 1)
    ]


def _corrections(strange: Sequence[str], consulted: Collection[Passage]) -> dict[str, str]:
    known = Counter(word for each in set(consulted) for word in set(re.findall("[a-z]{3,}", each.shown.lower())))
    known.update(everyday_words() | {word for word in words("function") if word.isascii()})
    found = {}
    for word in strange:
        slips = 1 + (len(word) >= TWO_SLIPS)
        near = process.extract(word.lower(), list(known), scorer=OSA.distance, score_cutoff=slips, limit=None)
        # People seldom mistype the first letter.
        if ranked := [(distance, -known[other], other) for other, distance, _ in near if other[0] == word[0].lower()]:
            found[word] = min(ranked)[2]
    return {word: other for word, other in found.items() if stem(word.lower()) != stem(other)}


@lru_cache(maxsize=4096)
def _acronyms(passage: Passage) -> dict[str, str]:
    """Those that it defines."""
    stated = [(short, long) for long, short in _DEFINITION.findall(passage.shown)] if "(" in passage.shown else []
    return {
        short.lower(): long
        for short, words_before in (*stated, *_SPELT_OUT.findall(passage.shown))
        for initials, long in _endings(words_before)
        if initials == short.lower()
    }


def _endings(phrase: str) -> Iterator[tuple[str, str]]:
    """Each ending of a phrase with its initials, both with and without those of its small words."""
    parts = re.findall("[a-z][a-z']*", phrase.lower())
    for start in range(len(parts)):
        for counted in (parts[start:], [part for part in parts[start:] if part not in words("function")]):
            yield "".join(part[0] for part in counted), " ".join(parts[start:])
