"""Scored links from a question's words to tables, columns and values: by spelling, stem, concept and meaning."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, Prefix

from ....core.store.quoting import literal, quoted
from ....core.text.names import CODE
from ....core.text.normal import has_chinese
from .algebra import Field
from .names import LONGEST_WORD, Name
from .profile import Tables
from .schema import Schema
from .sentence import Sentence, Span
from .tokens import key, spans
from .vocabulary import vocabulary

Embed = Callable[[Sequence[str]], np.ndarray | None]
Synonyms = Mapping[str, set[str]]
"""By key, the keys of the words that mean the same."""

# How sure each way of matching is. Meaning is as sure as its cosine allows.
SURENESS = {
    "word": 1,
    "synonym": 1,
    "concept": 0.85,
    "opposite": 0.8,
    "slip": 0.8,
    "short": 0.7,
    "character": 0.8,
    "serial": 0.7,
}
SURENESS |= {"meaning": 0.85, "translation": 1}
_BY_MEANING = ("meaning", "translation")
LONGEST_NAME = 24
WEAKEST, SPARE, DISTINCTIVE = 0.3, 0.75, 0.75
# Only among so few values may one be a function word in another case, as IN and OUT are.
STATES = 5
# For each word, so many of the phrases nearest in meaning, of those at least so alike.
NEAREST, LEAST_LIKENESS, MARGIN = 4, 0.38, 0.25
# Words with these tags name nothing.
_GRAMMAR = ("avg", "median", "max", "min", ">", "<", ">=", "<=", "not", "each", "sort", "ascending", "descending")
# Of a question's links to one target, and of those from one span, the best few are kept.
MOST_TO_A_TARGET, MOST_FROM_A_SPAN = 4, 8


@dataclass(slots=True)
class Link(Span):
    target: str | Field
    strength: float
    how: str
    whole: bool
    """All of the name is said."""
    values: tuple[str, ...] = ()


class _Match(NamedTuple):
    start: int
    end: int
    said: int
    """A mask of the name's pieces."""
    sureness: float
    how: str


class Links:
    def __init__(self, sentence: Sentence, schema: Schema, catalog: Tables, embed: Embed, synonyms: Synonyms) -> None:
        self._sentence, self._schema = sentence, schema
        self.likeness: dict[str | Field, float] = defaultdict(float)
        """How near in meaning any word comes to each name."""
        matches: dict[Name, list[_Match]] = defaultdict(list)
        spelt = list(self._spelt(synonyms))
        exact = 0
        for name, match in spelt:
            is_telling = match.how == "word" and name.share(match.said) >= 0.5 and not sentence.is_function(match.start)
            exact |= Span(match.start, match.end).mask if is_telling else 0
        for name, match in (*spelt, *self._meant(embed)):
            # A word that spells one name is less likely a loose way to say another.
            is_spare = (
                match.sureness < 1 and match.how != "character" and not Span(match.start, match.end).mask & ~exact
            )
            matches[name].append(match._replace(sureness=match.sureness * SPARE) if is_spare else match)
        # The "number" of "number of" is no id.
        phrases = [cue for cue in sentence.cues if cue.tag in ("count", "sort", *_GRAMMAR)]
        found = [link for name, each in matches.items() for link in self._chains(name, each)]
        found = [link for link in found if link.strength == 1 or not any(cue.holds(link) for cue in phrases)]
        found = [link for link in found if link.how != "function" or not any(cue.holds(link) for cue in sentence.cues)]
        self.all = _pruned([*_gathered(found), *self._looked_up(catalog)])
        self.values = [link for link in self.all if link.values]
        self.names: dict[str | Field, list[Link]] = defaultdict(list)
        for link in self.all:
            if not link.values:
                self.names[link.target].append(link)
        self.concepts = frozenset[str]().union(*(f.concepts for table in schema.tables.values() for f in table.fields))
        self.missing = tuple(self._missing())
        """Codes that look like a column's values but are not among them."""

    def _spelt(self, synonyms: Synonyms) -> Iterator[tuple[Name, _Match]]:
        indexes = [table.names for table in self._schema.tables.values()]
        for span, sense, how in self._senses(synonyms):
            for index in indexes:
                for name, said in index.senses.get(sense, ()):
                    is_piece = how == "word" and span.end - span.start == 1 and has_chinese(sense)
                    way = "character" if is_piece and len(name.weights) > 1 else how
                    is_chance = how == "short" and name.value is not None and len(sense) < 4 and sense[0] != "^"
                    if not is_chance and not (how in ("slip", "short") and _is_particular(name)):
                        yield name, _Match(span.start, span.end, said, SURENESS[way], way)

    def _senses(self, synonyms: Synonyms) -> Iterator[tuple[Span, str, str]]:
        sentence, concepts = self._sentence, vocabulary().concepts
        whole_words = {word.mask for word in sentence.words}
        for start, end in spans(len(sentence.pieces), LONGEST_NAME):
            run = sentence.pieces[start:end]
            if not (run[0][0].isalnum() and (run[-1][-1].isalnum() or run[-1] in "+#")):
                continue
            span, sense = Span(start, end), key(run)
            yield span, sense, "word"
            if sense.isdecimal():
                yield span, f"#{int(sense)}", "serial"
            yield from ((span, other, "synonym") for other in sorted(synonyms.get(sense, set()) - {sense}))
            if end - start <= LONGEST_WORD and (end - start > 1 or span.mask in whole_words or len(run[0]) == 1):
                yield from ((span, f"@{concept}", "concept") for concept in sorted(concepts.get(sense, ())))
            if len(run) == 1 and 2 <= len(run[0]) <= 4 and sentence.written(span).isupper():
                yield span, f"^{run[0]}", "short"
            has_initials = 3 <= len(run) <= 4 and all(piece.isascii() and piece.isalpha() for piece in run)
            if has_initials and not any(map(sentence.is_function, (start, end - 1))):
                yield span, "".join(piece[0] for piece in run), "short"
            if len(run) == 1 and run[0].isascii() and run[0].isalpha() and not sentence.is_function(start):
                yield from ((span, *each) for each in self._respelt(run[0]))

    def _respelt(self, word: str) -> Iterator[tuple[str, str]]:
        if prefix := re.match("un|non", word):
            yield key([word[prefix.end() :]]), "opposite"
        is_known = key([word]) in vocabulary().concepts or (word,) in vocabulary().cues
        others = set[str]().union(*(table.names.spellings.get(word[0], ()) for table in self._schema.tables.values()))
        for other in sorted(others):
            if key([other]) == key([word]):
                continue
            if not is_known and _is_slip(word, other):
                yield key([other]), "slip"
            elif _shortens(other, word) or _shortens(word, other):
                yield key([other]), "short"

    def _meant(self, embed: Embed) -> Iterator[tuple[Name, _Match]]:
        sentence = self._sentence
        words = [w for w in sentence.words if not sentence.is_function(w.start) and sentence.said(w).isalpha()]
        words += [Span(a.start, b.end) for a, b in itertools.pairwise(words) if a.end == b.start]
        phrases: dict[str, list[tuple[Name, int]]] = defaultdict(list)
        for table in self._schema.tables.values():
            for text, uses in table.names.phrases.items():
                phrases[text] += uses
        texts = list(phrases)
        if not words or not texts or (vectors := embed([*map(sentence.said, words), *texts])) is None:
            return
        whole_words = {word.mask for word in sentence.words}
        # Short texts are all somewhat alike to an embedder. What they share is taken away.
        centred = vectors - vectors[len(words) :].sum(axis=0) / (len(texts) + 3)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        cued = sum({1 << at for cue in sentence.cues for at in range(cue.start, cue.end) if cue.tag in _GRAMMAR})
        for word, row in zip(words, centred[: len(words)] @ centred[len(words) :].T, strict=True):
            if word.mask & cued:
                continue
            for place, at in enumerate(np.argsort(-row, kind="stable")[: 3 * NEAREST]):
                for name, said in phrases[texts[at]]:
                    if name.value is None:
                        self.likeness[name.target] = max(self.likeness[name.target], row[at] * name.share(said) ** 0.5)
                    # Two words are like a name of two. Otherwise one of them is, and the other would go unexplained.
                    is_fair = word.mask in whole_words or (
                        said.bit_count() > 1 + has_chinese(texts[at]) and row[at] > 0.7
                    )
                    scripts = has_chinese(texts[at]), has_chinese(sentence.said(word))
                    # Within Chinese, unrelated words score higher than within English or across the two.
                    likeness = float(row[at]) - 0.3 * (1 - row[at]) * all(scripts) - 0.05 * bool(name.value)
                    if place < NEAREST and likeness > LEAST_LIKENESS and row[at] > row.max() - MARGIN and is_fair:
                        how = "meaning" if scripts[0] == scripts[1] else "translation"
                        yield name, _Match(word.start, word.end, said, SURENESS[how] * float(likeness), how)

    def _chains(self, name: Name, matches: list[_Match]) -> Iterator[Link]:
        """Each run of matches that say different pieces of one name."""
        sentence, connectives = self._sentence, vocabulary().lists["connectives"]
        starting = defaultdict(list)
        for match in matches:
            starting[match.start].append(match)
        elsewhere = [each for each in matches if each.sureness > 0.8] if name.value is None else []
        # "No orders" and "the number of orders" do not say Order No backwards.
        openings = {
            cue.start for cue in sentence.cues if cue.tag == "not" or (cue.tag == "count" and cue.end > cue.start + 1)
        }
        firsts = [
            each
            for each in matches
            if each.start not in openings or (each.said & 1 and each.how != "concept") or name.value
        ]
        pending = [(each, each.sureness * name.share(each.said)) for each in firsts]
        seen = set()
        while pending:
            chain, worth = pending.pop()
            if chain in seen:
                continue
            seen.add(chain)
            share = name.share(chain.said)
            apart = max((name.share(each.said & ~chain.said) for each in elsewhere), default=0)
            strength = name.sureness * worth / share * (share + apart / 2) ** (0.5 if name.value is None else 0.4)
            if strength >= WEAKEST and (how := self._way(name, chain, share)):
                values = () if name.value is None else (name.value,)
                yield Link(chain.start, chain.end, name.target, round(strength, 3), how, share > 0.94, values)
            after = chain.end
            while True:
                for each in starting.get(after, ()):
                    if not each.said & chain.said:
                        least = min(chain, each, key=lambda match: match.sureness)
                        # Characters that follow one another as they do in the name are its own words.
                        spells = least.how == "character" and after == chain.end and each.said > chain.said
                        longer = _Match(chain.start, each.end, chain.said | each.said, least.sureness, least.how)
                        gained = worth + each.sureness * name.share(each.said)
                        pending.append((longer, 0.95 * name.share(longer.said) if spells else gained))
                if after >= min(len(sentence.pieces), chain.end + 2) or sentence.pieces[after] not in connectives:
                    break
                after += 1

    def _way(self, name: Name, chain: _Match, share: float) -> str:
        """How a chain names its target, or nothing where it does so only by accident."""
        sentence, span = self._sentence, Span(chain.start, chain.end)
        run = sentence.pieces[chain.start : chain.end]
        if all(map(sentence.is_function, range(chain.start, chain.end))):
            if name.value == sentence.written(span) and chain.start > 0 and not name.value.islower():
                return "word"
            is_state = not isinstance(name.target, Field) or name.value is None or name.target.distinct <= STATES
            is_state &= (
                name.value is None
                or (chain.how == "word" and not name.value.islower() and run[0] in vocabulary().lists["states"])
                or not run[0].isascii()
            )
            return "function" if share > 0.94 and is_state else ""
        if not any(piece.isalpha() for piece in run):
            return "serial" if chain.how == "serial" else "figure" if share > 0.94 else ""
        if len(run) == 1 and share < 0.94 and len(run[0]) == 1 and chain.how != "concept":
            return "" if run[0].isascii() or (name.value and _is_particular(name) and share < 0.3) else "lone"
        return chain.how

    def _codes(self) -> dict[str, Span]:
        found = ((match[0], self._sentence.span(*match.span())) for match in CODE.finditer(self._sentence.text))
        return {code: span for code, span in found if span}

    def _looked_up(self, catalog: Tables) -> Iterator[Link]:
        """Codes in columns with too many values to hold."""
        codes = {code.lower(): span for code, span in self._codes().items()}
        for field in (each for table in self._schema.tables.values() for each in table.fields):
            if codes and field.values is None:
                wanted = f"lower({quoted(field.name)}) IN ({', '.join(map(literal, codes))})"
                for (value,) in catalog.run(
                    f"SELECT DISTINCT {quoted(field.name)} FROM {quoted(field.table)} WHERE {wanted}"
                ).rows:
                    span = codes[str(value).lower()]
                    yield Link(span.start, span.end, field, 1, "word", True, (str(value),))

    def _missing(self) -> Iterator[str]:
        fields = [field for table in self._schema.tables.values() for field in table.fields if field.kind == "text"]
        for code, span in self._codes().items():
            is_held = any(link.mask & span.mask == span.mask and link.strength > 0.5 for link in self.all)
            if not is_held and any(_shape(code) in (_shape(field.low), _shape(field.high)) for field in fields):
                yield code


def _shape(code: object) -> str:
    return re.sub(r"[-_]?\d+", "9", str(code).lower())


def _is_particular(name: Name) -> bool:
    """Two people's names may differ by a letter; two statuses do not."""
    return name.value is not None and isinstance(name.target, Field) and name.target.role in ("name", "person")


def _is_slip(word: str, meant: str) -> bool:
    allowed = (len(word) > 3) + (len(word) > 8)
    return len(meant) > 3 and any(OSA.distance(word, form, score_cutoff=2) <= allowed for form in (meant, f"{meant}s"))


def _shortens(short: str, word: str) -> bool:
    """Whether it is the word's opening or stem, or some of its consonants in order: "dist", "redundant", "blnc"."""
    shared = Prefix.similarity(short, word)
    if len(short) > len(word) or len(short) < 3:
        return False
    letters = iter(word)
    consonants = set(short[1:]).isdisjoint("aeiou") and all(each in letters for each in short)
    return shared == len(short) or shared >= max(4, 0.7 * len(short)) or consonants


def _gathered(links: Sequence[Link]) -> Iterator[Link]:
    """One link for each span and target. It takes every value that the words fit about as well as the best."""
    alike = defaultdict(list)
    for link in links:
        alike[link.mask, link.target, bool(link.values)].append(link)
    for each in alike.values():
        best = max(each, key=lambda link: link.strength)
        floor = best.strength - (0.01 if best.whole or best.how in _BY_MEANING else 0.12)
        kept = (link for link in each if link.strength >= floor and (link.how == best.how or link.whole))
        best.values = tuple(dict.fromkeys(value for link in kept for value in link.values))
        # A few words that only one value has are as good as its name.
        if (
            len({link.values for link in each}) == 1
            and best.values
            and best.how in ("word", "character")
            and best.strength > 0.45
        ):
            best.strength = max(best.strength, DISTINCTIVE)
        yield best


def _pruned(links: Sequence[Link]) -> list[Link]:
    kept: list[Link] = []
    by_target, by_span = defaultdict[object, list[Link]](list), defaultdict[int, int](int)
    for link in sorted(links, key=lambda link: (-link.strength, link.start - link.end)):
        rivals = by_target[link.target, bool(link.values)]
        is_outdone = any(other.holds(link) or (link.holds(other) and link.how in _BY_MEANING) for other in rivals)
        is_spare = len(rivals) >= MOST_TO_A_TARGET or by_span[link.mask] >= MOST_FROM_A_SPAN
        if not is_outdone and (link.strength > 0.9 or not is_spare):
            rivals.append(link)
            by_span[link.mask] += 1
            kept.append(link)
    return kept
