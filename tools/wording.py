"""How far a text holds the words of a question, as themselves or in other words."""

from collections.abc import Sequence

from ..core.text.terms import Word, content_words
from .search.query import Query
from .toolbox import Toolbox

# Between single words, the default embedder's cosine for unrelated ones, and for translations and synonyms.
UNRELATED, SYNONYMOUS = 0.45, 0.85
MAX_WORDS_COMPARED = 70
LONGEST_ABBREVIATION = 4


def _has_meaning(box: Toolbox, word: str) -> bool:
    """To an embedder, a figure or an abbreviation that it does not know is near any number of short words."""
    is_short = word.isascii() and len(word) <= LONGEST_ABBREVIATION
    return not any(map(str.isdigit, word)) and (not is_short or box.models.is_english_word(word.lower()))


def meaning_held(box: Toolbox, query: Query, held_terms: frozenset[str], texts: Sequence[str]) -> dict[Word, float]:
    """How far the texts hold each of the query's words, as itself or as a synonym or translation."""
    held = {word: query.held(word, held_terms) for word in query.words}
    lacking = [word for word in query.words if held[word] < 1 and _has_meaning(box, word.text)]
    offered = [word.text for word in content_words(" ".join(texts)) if word.text.isalpha()][:MAX_WORDS_COMPARED]
    if lacking and offered:
        vectors = box.models.embed_words([*(word.text for word in lacking), *offered])
        if vectors is not None:
            nearest = (vectors[: len(lacking)] @ vectors[len(lacking) :].T).max(axis=1)
            for word, cosine in zip(lacking, nearest, strict=True):
                held[word] = max(held[word], min(1, (float(cosine) - UNRELATED) / (SYNONYMOUS - UNRELATED)))
    return held
