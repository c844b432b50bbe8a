"""A passage as the start of a hop: the names in it, and how each stands to the query."""

from functools import cached_property, lru_cache
from itertools import pairwise

from ...core.passages import Passage
from ...core.text.names import anchors, mentions, name_key, spaced, units, unqualified
from ...core.text.normal import has_chinese, plain
from ...core.text.terms import Word
from .candidates import Candidate
from .query import Query
from .windows import context_terms, sentences_of

# The words this near a name say what the name is to the passage: "directed by", "son of", "负责".
CUE_UNITS = 8
# Stems this long that start alike count as one word: "director" and "directed".
CUE_PREFIX = 5
# As a share of the query's words, what a sentence gains from being nearest in meaning.
NEAREST_WINDOW = 0.05


class Origin:
    def __init__(self, candidate: Candidate, query: Query) -> None:
        self.candidate, self.passage, self.query = candidate, candidate.passage, query
        self.own = {name_key(unqualified(name)) for name in self.passage.about}
        self.said = said(self.passage)
        self.sentences = [
            (each, text.split()) for each, text in zip(sentences_of(self.passage), self.said, strict=True)
        ]
        self.names = _names(self.passage)
        self.name_words = {name: set(units(name)) for name in self.names.values()}
        path = [link.origin.passage for link in candidate.path()]
        self.behind = {self.passage.id, *(passage.id for passage in path)}
        self.wanted = query.unmatched(self.passage.terms.union(*(passage.terms for passage in path)))
        self.cues = query.unmatched(context_terms(self.passage))
        start, end = candidate.nearest or (0, 0)
        self.bearing = [
            query.coverage(each.terms, self.cues) + NEAREST_WINDOW * (start <= each.span[0] < end)
            for each, _ in self.sentences
        ]
        self._located: dict[str, tuple[int, str] | None] = {}

    @cached_property
    def keys(self) -> set[str]:
        """The anchors of whatever it might name."""
        pairs = {first + second for _, parts in self.sentences for first, second in pairwise(parts)}
        return pairs.union(*(anchors(name) | set(units(name)[:1]) for name in self.names.values()))

    def locate(self, name: str) -> tuple[int, str] | None:
        """Of the sentences that hold a name, the one that bears most on the query, and the words around it there."""
        if name not in self._located:
            form, self._located[name] = spaced(name), None
            if places := [index for index, text in enumerate(self.said) if form in text]:
                place = max(places, key=self.bearing.__getitem__)
                before, _, after = self.said[place].partition(form)
                self._located[name] = place, " ".join([*before.split()[-CUE_UNITS:], *after.split()[: CUE_UNITS // 2]])
        return self._located[name]

    def bearing_of(self, name: str) -> float:
        """How much of the query stands in a name's sentence and beside it. Its own name stands with every sentence."""
        place = self.locate(name)
        return self.bearing[place[0]] + self.cued(place[1]) if place else max(self.bearing, default=0)

    def cued(self, around: str) -> float:
        return sum(self.query.weights[word] for word in self.cues if _cued(word, around))

    def naming(self, subject: str) -> tuple[float, str]:
        """How surely it names a subject, and in which words."""
        subject = unqualified(subject)
        parts, key = units(subject), name_key(subject)
        if key in self.names:
            return 1, self.names[key]
        if len(parts) > 1 and self.locate(subject):
            return (1 if has_chinese(subject) or plain(subject) in plain(self.passage.text) else 0.5), subject
        if has_chinese(subject) or len(parts) < 2:
            return 0, ""
        own = set(parts)
        alike = ((len(own & other), len(own | other), name) for name, other in self.name_words.items())
        return max(((shared / either, name) for shared, either, name in alike if shared > 1), default=(0, ""))


@lru_cache(maxsize=2048)
def said(passage: Passage) -> list[str]:
    return [spaced(passage.text[slice(*each.span)]) for each in sentences_of(passage)]


@lru_cache(maxsize=2048)
def _names(passage: Passage) -> dict[str, str]:
    return {name_key(name): name for name in mentions(passage.text)}


def _cued(word: Word, around: str) -> bool:
    if word.chinese:
        return len(word.text) > 1 and " ".join(word.text) in around
    return f" {word.terms[0][:CUE_PREFIX]}" in f" {around}"
