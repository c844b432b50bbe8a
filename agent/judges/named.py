"""A question about a named thing is not answered from its siblings: the West audit from the North's, say."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from ...core.text.names import CODE, is_noun, mentions, name_key, places, romanised
from ...core.text.normal import HAN, fold, has_chinese
from ...core.text.terms import Word
from ...tools.search.candidates import Candidate
from ...tools.search.cascade import Retrieval
from ...tools.search.query import Query
from ...tools.toolbox import Toolbox

# A word this close in spelling is the same one, mistyped or inflected.
SAME_SPELLING = 80
# The share of a name's words that must be found: a middle name or a title may be left out.
ENOUGH_WORDS = 0.6
# The default embedder's cosines: a place and its translation lie above the second, two places of a kind between them.
SIBLING, TRANSLATION = 0.68, 0.88


def absent_names(box: Toolbox, query: Query, quoted: Sequence[Candidate]) -> list[str]:
    """The question's names and codes that the quoted sources nowhere hold."""
    terms = frozenset().union(*(each.passage.terms for each in quoted))
    sources = box.reader.within(each.passage.source for each in quoted)
    text = " ".join(each.passage.shown for each in quoted)

    def present(word: Word) -> bool:
        if query.held(word, terms) >= 0.5:
            return True
        spelled = word.text.isalpha() and not word.chinese and len(word.text) > 4
        if spelled and process.extractOne(word.terms[0], terms, scorer=fuzz.ratio, score_cutoff=SAME_SPELLING):
            return True
        return bool(sources.by_terms(word.terms if word.chinese else word.terms[:1], 1))

    def absent(name: str, words: Sequence[Word]) -> bool:
        if sum(map(present, words)) >= ENOUGH_WORDS * len(words):
            return False
        language = "zh" if has_chinese(name) else "en"
        if len(name) > 4 and any(name_key(name) in name_key(each.passage.source) for each in quoted):
            return False
        if CODE.fullmatch(name) or all(each.language == language for each in quoted):
            return True
        return _another_place(box, name, text, quoted[0].passage.headings[:1])

    return [name for name, words in query.names.items() if absent(name, words)]


def _another_place(box: Toolbox, name: str, text: str, title: Sequence[str]) -> bool:
    """Across languages a name has another spelling, which only for places does the embedder reliably know."""
    if has_chinese(name):
        if name not in places(name):
            return False
        others = [other for other in mentions(text) if not has_chinese(other)]
    else:
        others = [*places(text), *(each for heading in title for each in mentions(heading) if has_chinese(each))]
        if any(romanised(other).startswith(name.casefold().replace(" ", "")) for other in mentions(text)):
            return False
    if not others or (vectors := box.models.embed_words([name, *others])) is None:
        return False
    # A document that is titled with a name is about that one, however unlike the two names sound.
    least = (
        -1 if not has_chinese(name) and any(has_chinese(each) for text in title for each in mentions(text)) else SIBLING
    )
    return least <= float((vectors[1:] @ vectors[0]).max()) < TRANSLATION


def absent_kinds(found: Retrieval, quoted: str) -> list[str]:
    """The question's weightiest word, if it is a noun that no candidate has, and the quotes speak of another kind.

    In Chinese the last character names the kind: 产假 and 年假 are two kinds of leave.
    """
    query = found.query
    word = max(query.words, key=query.weights.__getitem__, default=None)
    if not word or not word.chinese or len(word.text) != 2 or not is_noun(word.text):
        return []
    if any(query.held(word, each.passage.terms) == 1 for each in found.candidates) or word.text[0] in fold(quoted):
        return []
    return [word.text] if re.search(f"[{HAN}]{word.text[1]}", fold(quoted)) else []
