"""Whether a claim's words are those of its evidence. Code can tell when they are not, never that they follow."""

import re
from collections.abc import Sequence

from ..core.text.names import mentions
from ..core.text.normal import fold, has_chinese, language_of, plain
from ..core.text.terms import Word, content_words, terms
from ..core.text.words import alternatives
from .search.query import Query, rewrite
from .toolbox import Toolbox

# Between single words, the default embedder's cosine for unrelated ones, and for translations and synonyms.
UNRELATED, SYNONYMOUS = 0.45, 0.85
MAX_WORDS_COMPARED = 70
# A faithful paraphrase keeps about this share of its words or their synonyms; a translation keeps this cosine.
ENOUGH_WORDS, TRANSLATION = 0.5, 0.5
# "Monday" is in "Mon–Fri".
SHORTENED = 3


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
