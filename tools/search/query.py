"""A query, rewritten for retrieval with no LLM."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

from ...core.passages import Passage
from ...core.text.asking import asking_part, without_chatter
from ...core.text.names import CODE, mentions, romanised, units
from ...core.text.normal import Language, fold, has_chinese, language_of, plain, regional_spellings
from ...core.text.terms import Word, content_words, query_terms, stem
from ...core.text.words import alternatives, table

# A Chinese word is often shortened or recombined, so its characters alone count for this much of it.
LOOSE_CREDIT = 0.6
# What the formal term for an everyday word counts for.
FORMAL_CREDIT = 0.8


@dataclass(frozen=True)
class Earlier:
    """What a conversation adds to a search."""

    own: str
    """The message's own words."""
    joined: str
    """The same, with the last question's."""
    context: str
    """The last question and its answer."""
    leans: bool
    """Whether the message shows that it goes on from them."""
    subject: str = ""
    """All that the message is, if it is only a new subject: "and gift wrapping?"."""
    instead: str = ""
    """The question, should that subject replace the last one rather than narrow it."""


@dataclass(frozen=True)
class Query:
    text: str
    """What the models read."""
    words: tuple[Word, ...]
    terms: tuple[str, ...]
    spellings: Mapping[Word, tuple[Word, ...]]
    """Other ways to say a word: the user's synonyms, Taiwan or mainland vocabulary, and a name's pinyin."""
    weights: Mapping[Word, float] = field(default_factory=dict)
    """Each word's share of the query. They add up to 1."""
    formal: Mapping[Word, tuple[str, ...]] = field(default_factory=dict)
    """What the collection may call it instead: formal terms for an everyday word, or an acronym in full."""

    @cached_property
    def meant(self) -> str:
        """What the embedders read. Adding the formal terms finds more than putting them in the words' place."""
        formal = dict.fromkeys(phrase for phrases in self.formal.values() for phrase in phrases)
        return f"{self.text} ({', '.join(formal)})" if formal else self.text

    @cached_property
    def asked(self) -> str:
        return asking_part(self.text)

    @cached_property
    def personal(self) -> bool:
        """Whether someone asks about their own case, in which many words are story."""
        return bool(re.search(alternatives("personal"), fold(self.text)))

    def words_in(self, part: str) -> list[Word]:
        said = {word.terms for word in content_words(part)}
        return [word for word in self.words if word.terms in said]

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def units(self) -> list[str]:
        return units(self.text)

    @cached_property
    def names(self) -> dict[str, list[Word]]:
        """The names and codes in it, each with its words. A first word is capitalised whether or not it is a name."""
        text = plain(self.text)
        found = mentions(text if CODE.match(text) else text[:1].lower() + text[1:])
        parts = {name: [w for w in self.words if w.text in (name if w.chinese else name.split())] for name in found}
        return {name: words for name, words in parts.items() if words}

    def held(self, word: Word, terms: Collection[str]) -> float:
        """How much of a word is among the terms, from 0 to 1."""
        if (own := _held(word, terms)) == 1:
            return own
        formally = any(holds_phrase(terms, phrase) for phrase in self.formal.get(word, ()))
        return max([own, FORMAL_CREDIT * formally, *(_held(other, terms) for other in self.spellings.get(word, ()))])

    def share(self, terms: Collection[str], words: Sequence[Word]) -> float:
        """The coverage of some of its words, from 0 to 1. Of none, nothing is lacking."""
        return self.coverage(terms, words) / sum(self.weights[word] for word in words) if words else 1

    def coverage(self, terms: Collection[str], words: Iterable[Word] | None = None) -> float:
        shares = self._shares.get(own := self._telling.intersection(terms))
        if shares is None:
            shares = self._shares[own] = {w.terms: weight * self.held(w, own) for w, weight in self.weights.items()}
        return sum(shares.values() if words is None else [shares[word.terms] for word in words])

    @cached_property
    def _shares(self) -> dict[frozenset[str], dict[tuple[str, ...], float]]:
        """By the telling terms of a text, which many texts have in common."""
        return {}

    @cached_property
    def _telling(self) -> frozenset[str]:
        """Every term that `held` looks for."""
        spelt = [*self.words, *(other for others in self.spellings.values() for other in others)]
        formal = (terms_of_phrase(phrase) for phrases in self.formal.values() for phrase in phrases)
        return frozenset[str]().union(*(w.terms for w in spelt), *(w.text for w in spelt if w.chinese), *formal)

    def unmatched(self, terms: Collection[str]) -> list[Word]:
        return [word for word in self.words if self.held(word, terms) < LOOSE_CREDIT]

    def weighed(self, passages: Sequence[Passage]) -> "Query":
        """Words weigh by their rarity among the candidates, which needs no statistics from sources out of Scope."""
        rarity = {
            word: math.log(1 + (len(passages) + 1) / (1 + sum(p.terms.issuperset(word.terms) for p in passages)))
            for word in self.words
        }
        return replace(self, weights={word: value / sum(rarity.values()) for word, value in rarity.items()})


def holds_phrase(terms: Collection[str], phrase: str) -> bool:
    return all(term in terms for term in terms_of_phrase(phrase))


@lru_cache(maxsize=10_000)
def terms_of_phrase(phrase: str) -> tuple[str, ...]:
    return tuple(query_terms(phrase))


def _held(word: Word, terms: Collection[str]) -> float:
    if word.chinese:
        exact = sum(term in terms for term in word.terms) / len(word.terms)
        return max(exact, LOOSE_CREDIT * sum(character in terms for character in word.text) / len(word.text))
    whole, *parts = word.terms
    if whole in terms:
        return 1
    # A code's parts say nothing: A1042 is not A1043, nor B1042.
    return sum(part in terms for part in parts) / len(parts) if parts and not CODE.fullmatch(word.text) else 0


def rewrite(text: str, synonyms: Mapping[str, Sequence[str]]) -> Query:
    text = without_chatter(text)
    words, terms = content_words(text), query_terms(text)
    spellings: dict[Word, list[str]] = {word: [] for word in words}
    names = mentions(text) if has_chinese(text) else []
    for word in words:
        spellings[word] += sorted(regional_spellings(word.text) - {word.text})
        spellings[word] += _short_or_long().get(word.terms[0], [])
        spellings[word] += [romanised(word.text)] if word.chinese and word.text in names else []
    for group in ([key, *others] for key, others in synonyms.items()):
        if said := next((phrase for phrase in group if _says(text, phrase)), None):
            others = [phrase for phrase in group if not _says(text, phrase)]
            for word in words:
                spellings[word] += others if fold(word.text) in fold(said) else []
            text += f" ({', '.join(others)})" if others else ""
    other = {
        word: tuple(w for each in texts for w in content_words(each)) for word, texts in spellings.items() if texts
    }
    terms += [term for each in other.values() for word in each for term in word.terms]
    return Query(text, tuple(words), tuple(dict.fromkeys(terms)), other).weighed([])


@cache
def _short_or_long() -> dict[str, list[str]]:
    found = defaultdict(list)
    for long, shorts in table("shorthand").items():
        for short in shorts:
            found[stem(long)].append(short)
            found[stem(short)].append(long)
    return dict(found)


def _says(text: str, phrase: str) -> bool:
    edge = "" if has_chinese(phrase) else "[a-z0-9]"
    pattern = f"(?<!{edge}){re.escape(fold(phrase))}s?(?!{edge})" if edge else re.escape(fold(phrase))
    return bool(phrase.strip() and re.search(pattern, fold(text)))
