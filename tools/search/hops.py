"""Following names, codes and hyperlinks from the best passages to those that a question needs next."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from ...core.models.library import Models
from ...core.passages import Passage
from ...core.store.reader import Reader
from ...core.text.names import anchors, name_key, spaced, units, unqualified
from ...core.text.normal import fold, has_chinese
from ...core.text.sentences import Span
from ...core.text.words import alternatives
from .candidates import Candidate, Link
from .entries import entries, entry_of
from .fusion import style_of
from .origin import Origin, said
from .query import Query
from .rerank import as_read, read
from .usages import is_stored_program
from .weights import Features, probabilities
from .windows import Window, context_terms, sentences_of, windows_of

NEIGHBOURS = 40
# Found by the words of the first passage's key sentence, for a name that was not recognised as one.
NEIGHBOURS_BY_WORDS = 8
# So many leads are read by the reranker, each together with the sentence that it starts from.
LEADS_READ = 3
# A weaker link than this is a coincidence of names.
TIE = 0.03
# How far behind the nearest passage one is taken to be that no index found for the query.
FAR = 0.6
# An identifier that more passages mention is the code's vocabulary, and says nothing of any two of them.
IDENTIFIER_MENTIONS = 6

_CODE_IN_PROSE = re.compile(r"(`+)[^`]+\1")


@dataclass(frozen=True)
class Lead:
    """A possible link, before it is scored."""

    origin: Candidate
    target: Passage
    name: str
    sentence: Window
    features: Features
    entry: Span
    """What the target says of the name."""


def follow(
    reader: Reader, models: Models, query: Query, origins: Sequence[Candidate], pool: dict[str, Candidate]
) -> None:
    """Adds to the pool, or gives a link to a candidate that is already there."""
    found = leads(reader, models, query, origins, pool)
    is_common = cache(partial(_is_common, reader))
    for lead, strength in zip(found, probabilities("link", [each.features for each in found]), strict=True):
        if _is_identifier(reader, lead) and (strength < TIE or is_common(lead.name)):
            continue
        target = pool.get(lead.target.id) or Candidate(lead.target)
        link = Link(lead.origin, lead.name, lead.sentence.span, strength)
        target.ties += [link] if strength >= TIE else []
        looped = any(link.origin is target for link in lead.origin.path())
        if not looped and target.relevance < lead.origin.score and strength * lead.origin.score > target.reached:
            target.link, pool[lead.target.id] = link, target


def _is_identifier(reader: Reader, lead: Lead) -> bool:
    """Whether the link is a name in source code, or one that the prose sets as code."""
    ends = (lead.origin.passage, lead.target)
    if lead.name in ends[0].links:
        return False
    in_code = any(is_stored_program(reader, each.source) for each in ends)
    spans = (code[0] for each in ends if "`" in each.text for code in _CODE_IN_PROSE.finditer(each.text))
    return in_code or any(lead.name in code for code in spans)


def _is_common(reader: Reader, name: str) -> bool:
    return len(reader.by_names("mentions", [name_key(name)], [], IDENTIFIER_MENTIONS + 1)) > IDENTIFIER_MENTIONS


def leads(
    reader: Reader, models: Models, query: Query, candidates: Sequence[Candidate], pool: dict[str, Candidate]
) -> list[Lead]:
    origins = [Origin(candidate, query) for candidate in candidates]
    wanted = sorted({term for origin in origins for word in origin.wanted for term in word.terms})
    asked = "".join(query.units)
    keys = {key for origin in origins for key in (*origin.names, *origin.own) if key not in asked}
    linked = reader.within(link for origin in origins for link in origin.passage.links)
    with ThreadPoolExecutor(1) as aside:
        mentioning = aside.submit(reader.by_names, "mentions", keys, wanted, NEIGHBOURS)
        about = reader.by_names("anchors", set().union(*(origin.keys for origin in origins)), wanted, NEIGHBOURS)
    first = origins[0]
    key_terms = max(zip(first.bearing, first.sentences, strict=True), key=lambda pair: pair[0])[1][0].terms
    found = [
        *(passage for passage, _ in reader.by_terms([term for term in key_terms if term[1:]], NEIGHBOURS_BY_WORDS)),
        *about,
        *mentioning.result(),
        *(passage for passage, _ in linked.by_terms(wanted, NEIGHBOURS)),
        *(passage for source in list(linked.sources)[:3] for passage in linked.passages(source, 0, 1)),
        *(each.passage for each in pool.values() if each.rerank is not None),
    ]
    neighbours = list({passage.id: passage for passage in found}.values())
    subjects = Counter(key for key, _ in {(key, each.source) for each in neighbours for key in _subjects(each)})
    spread = Counter(key for key, _ in {(key, each.source) for each in neighbours for key in each.mentions & keys})
    style = _style(query)
    every = [
        _lead(origin, neighbour, tie[0], {**tie[1], **style}, pool.get(neighbour.id))
        for origin in origins
        for neighbour in neighbours
        if neighbour.id not in origin.behind and (tie := _tie(origin, neighbour, asked, subjects, spread))
    ]
    every.sort(key=_promise, reverse=True)
    telling = [lead for lead in every[:LEADS_READ] if _promise(lead) > 0]
    return [*_read_together(models, query, telling), *every[len(telling) :]]


def _style(query: Query) -> Features:
    return {
        **style_of(query, None),
        "points_on": bool(re.search(alternatives("points_on"), fold(query.text))),
        "asks_detail": bool(re.search(alternatives("asks_detail"), fold(query.asked))),
        "asks_who": bool(re.search(alternatives("asks_who"), fold(query.asked))),
    }


def _promise(lead: Lead) -> float:
    """Above 0 for a rare name in a sentence on the point, which leads to what is said of that name."""
    of = lead.features
    gains = of.get("about", 0) + of.get("entry", 0) + of["entry_gain"] + of["cue"] + of["origin_score"]
    return gains - 4 * of["sentence_behind"] - of["common"] - of["close_behind"] - 0.5


def _read_together(models: Models, query: Query, found: Sequence[Lead]) -> Iterator[Lead]:
    """Whether the two steps answer better than the first alone."""
    alone = [lead.origin.passage.in_context(lead.sentence.span) for lead in found]
    joined = [f"{first} {lead.target.in_context(lead.entry)}" for first, lead in zip(alone, found, strict=True)]
    logits = read(models, as_read(query), [*alone, *joined])
    for lead, first, both in zip(found, logits, logits[len(found) :], strict=False):
        yield replace(lead, features={**lead.features, "read": 1, "joined": both, "joined_gain": both - first})


@lru_cache(maxsize=4096)
def _subjects(passage: Passage) -> dict[str, str]:
    return {name_key(unqualified(name)): name for name in passage.about}


def _tie(
    origin: Origin, neighbour: Passage, asked: str, subjects: Counter[str], spread: Counter[str]
) -> tuple[str, Features] | None:
    """The strongest thing that joins two passages. What the query itself names is no news, and so no link."""
    shared = [key for key in neighbour.mentions & origin.names.keys() if key not in asked and key not in origin.own]
    named = [
        (*origin.naming(subject), key)
        for key, subject in _subjects(neighbour).items()
        if key not in origin.own and key not in asked and anchors(subject) & origin.keys
    ]
    back = [key for key in origin.own & neighbour.mentions if key not in _subjects(neighbour)]
    facts = {"mutual": float(bool(back)), "shared": math.log1p(len(shared))}
    sure, name, key = max(named, default=(0, "", ""))
    if sure >= 0.5 and name_key(name) not in asked:
        inside = any(name_key(name) in other and name_key(name) != other for other in origin.names)
        rarity = 1 / math.sqrt(subjects[key])
        return name, facts | {"about": sure * rarity, "common": _commonness(spread[key]), "inside": float(inside)}
    listed = [name for name in entries(neighbour) if name_key(name) not in asked and origin.locate(name)]
    if listed and neighbour.source != origin.passage.source:
        entry = max(listed, key=origin.bearing_of)
        return entry, facts | {"entry": 1.0, "common": _commonness(spread[name_key(entry)])}
    if neighbour.source in origin.passage.links:
        return neighbour.source, facts | {"about": 1.0, "common": 0.0}
    if neighbour.source == origin.passage.source:
        return None
    if keys := shared + [key for key in back if key not in asked]:
        bearings = {key: origin.bearing_of(origin.names.get(key, key)) for key in keys}
        key = min(keys, key=lambda key: (-bearings[key], _commonness(spread[key]), -len(key), key))
        name = origin.names.get(key) or _subjects(origin.passage)[key]
        return name, facts | {"mention": 1 / math.sqrt(max(spread[key] - 1, 1)), "common": _commonness(spread[key])}
    return None


def _commonness(sources: int) -> float:
    """A name that a few sources share is a link; one that many do, such as a country's, is background."""
    return math.log(max(sources / 3, 1))


def _lead(origin: Origin, neighbour: Passage, name: str, tie: Features, known: Candidate | None) -> Lead:
    query = origin.query
    place, around = origin.locate(name) or (0, "")
    sentence = origin.sentences[place][0]
    gain = query.coverage(neighbour.terms, origin.wanted)
    holding = [
        each for each, text in zip(sentences_of(neighbour), said(neighbour), strict=True) if spaced(name) in text
    ]
    likely = (holding if "about" not in tie else []) or windows_of(neighbour)
    span = entry_of(neighbour, name) or max(likely, key=lambda each: query.coverage(each.terms, origin.wanted)).span
    entry = context_terms(neighbour).union(
        *(each.terms for each in sentences_of(neighbour) if span[0] <= each.span[0] < span[1])
    )
    rest = query.unmatched(sentence.terms | context_terms(origin.passage))
    features = {
        **tie,
        "sentence_behind": max(origin.bearing) - origin.bearing[place],
        "entry_gain": query.coverage(entry, rest),
        "entry_share": query.share(entry, rest),
        "rest": sum(query.weights[word] for word in rest),
        "origin_score": origin.candidate.score,
        "origin_rerank": origin.candidate.rerank or 0,
        "close_behind": known.features.get("close_behind", FAR) if known else FAR,
        "target_relevance": known.relevance if known else 0,
        "origin_unmatched": sum(query.weights[word] for word in origin.wanted),
        "same_source": neighbour.source == origin.passage.source,
        "full_name": float(len(units(name)) > 1 + has_chinese(name)),
        "cue": origin.cued(around),
        "sentence": query.coverage(sentence.terms, origin.cues),
        "late": math.log1p(place),
        "names": math.log1p(len(origin.names)),
        "gain": gain,
        "length": math.log1p(len(neighbour.text) / 1000),
        "gain_share": gain / (sum(query.weights[word] for word in origin.wanted) + 0.1),
        "satisfied": float(not origin.wanted),
        "coverage": query.coverage(neighbour.terms),
        "origin_named": origin.candidate.named,
        "second_hop": float(origin.candidate.reached > origin.candidate.relevance),
    }
    return Lead(origin.candidate, neighbour, name, sentence, features, span)
