"""Whether a claim's words are those of its evidence. Code can tell when they are not, never that they follow."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ..core.text.names import mentions, units
from ..core.text.normal import fold, has_chinese, language_of, one_line, plain
from ..core.text.numerals import numbers
from ..core.text.terms import Word, content_words, stem, terms
from ..core.text.words import alternatives, words
from .search.query import Query, rewrite
from .toolbox import Toolbox

# Between single words, the default embedder's cosine for unrelated ones, and for translations and synonyms.
UNRELATED, SYNONYMOUS = 0.45, 0.85
MAX_WORDS_COMPARED = 70
# A faithful paraphrase keeps about this share of its words or their synonyms; a translation keeps this cosine.
ENOUGH_WORDS, TRANSLATION = 0.5, 0.5
# "Monday" is in "Mon–Fri".
SHORTENED = 3
# A claim with this share of its words in one sentence, in order, is a copy of it rather than a paraphrase.
NEAR_COPY = 0.65


def meaning_held(box: Toolbox, query: Query, held_terms: frozenset[str], texts: Sequence[str]) -> dict[Word, float]:
    """How far the texts hold each of the query's words, as itself or as a synonym or translation."""
    held = {word: query.held(word, held_terms) for word in query.words}
    lacking = [word for word in query.words if held[word] < 1 and not any(map(str.isdigit, word.text))]
    offered = [word.text for word in content_words(" ".join(texts)) if word.text.isalpha()][:MAX_WORDS_COMPARED]
    if lacking and offered:
        vectors = box.models.embed_words([*(word.text for word in lacking), *offered])
        if vectors is not None:
            nearest = (vectors[: len(lacking)] @ vectors[len(lacking) :].T).max(axis=1)
            for word, cosine in zip(lacking, nearest, strict=True):
                held[word] = max(held[word], min(1, (float(cosine) - UNRELATED) / (SYNONYMOUS - UNRELATED)))
    return held


def strange_names(claim: str, texts: Sequence[str]) -> list[str]:
    """Its capitalised names of which the texts hold no word. Across languages a name has another spelling."""
    whole = " ".join(texts)
    if has_chinese(whole) and language_of(claim) == "en":
        return []
    held = set(terms(whole))
    # A sentence's first word is capitalised whether or not it is a name.
    text = re.sub(r"(?:^|(?<=[.!?:] )|(?<=[-*|] ))[A-Z]", lambda first: first[0].lower(), plain(claim), flags=re.M)
    names = [name for name in mentions(text) if name.isascii() and name.istitle()]
    return [name for name in names if not any(word in held or word[:SHORTENED] in held for word in terms(name))]


def strays(box: Toolbox, claim: str, texts: Sequence[str]) -> bool:
    """Whether it speaks of something else than the texts do."""
    query = rewrite(claim, box.settings.synonyms)
    meant = meaning_held(box, query, frozenset(terms(" ".join(texts))), texts)
    if sum(meant.values()) >= ENOUGH_WORDS * len(meant):
        return False
    foreign = [text for text in texts if language_of(text) != query.language]
    vectors = box.models.embed_words([claim, *foreign]) if foreign else None
    return vectors is None or float((vectors[1:] @ vectors[0]).max()) < TRANSLATION


def negated(text: str) -> bool:
    return bool(re.search(alternatives("negations"), fold(text)))


def altered(box: Toolbox, claim: str, sentences: Sequence[str]) -> tuple[str, str] | None:
    """For a claim that copies a sentence but for some words, what it says there and what the sentence does."""
    said = _tokens(claim)
    matchers = [SequenceMatcher(None, [k for k, _ in said], [k for k, _ in _tokens(s)], False) for s in sentences]
    copied = [(sum(run.size for run in m.get_matching_blocks()), m.ratio(), n) for n, m in enumerate(matchers)]
    if not copied or max(copied)[0] < NEAR_COPY * len(said):
        return None
    nearest = max(copied)[2]
    source = _tokens(sentences[nearest])
    changes = [each for each in matchers[nearest].get_opcodes() if each[0] != "equal"]
    added = [token for _, start, end, _, _ in changes for token in said[start:end]]
    dropped = [token for _, _, _, first, last in changes for token in source[first:last]]
    for change, start, end, first, last in changes:
        # Words that only moved are no change.
        ours, theirs = _telling(said[start:end], dropped), _telling(source[first:last], added)
        qualifies_figure = change == "delete" and 0 < start < end < len(said) and said[start - 1][0].isdigit()
        if ours and (qualifies_figure or (theirs and not _synonymous(box, ours, theirs))):
            return ours, theirs
    return None


def _tokens(text: str) -> list[tuple[str, str]]:
    """Words and Chinese characters, each as it is compared and as it is written. A number is its value."""
    folded = fold(text)
    for number in sorted((n for n in numbers(folded) if n.sure), key=lambda n: -len(n.written)):
        folded = re.sub(rf"(?<![a-z\d]){re.escape(number.written)}(?![a-z\d])", f" {number.value:f} ", folded)
    return [(stem(unit), unit) for unit in units(folded)]


def _telling(tokens: Sequence[tuple[str, str]], other: Sequence[tuple[str, str]]) -> str:
    elsewhere = {key for key, _ in other}
    plain_words = words("function") - words("contrasts")
    return one_line(" ".join(word for key, word in tokens if key not in elsewhere and word not in plain_words))


def _synonymous(box: Toolbox, one: str, other: str) -> bool:
    """The embedder finds opposites alike too, so only plain English words are put to it."""
    both = f"{one} {other}"
    if not re.fullmatch("[a-z ]+", both) or set(both.split()) & words("contrasts"):
        return False
    vectors = box.models.embed_words([one, other])
    return vectors is not None and float(vectors[0] @ vectors[1]) >= SYNONYMOUS
