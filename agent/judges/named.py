"""A question about a named thing is not answered from its siblings: the West audit from the North's, say."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from ...core.text.names import CODE, mentions, places, romanised
from ...core.text.normal import has_chinese
from ...core.text.terms import Word
from ...tools.search.candidates import Candidate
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
        if CODE.fullmatch(name) or all(each.language == language for each in quoted):
            return True
        return _another_place(box, name, text)

    return [name for name, words in query.names.items() if absent(name, words)]


def _another_place(box: Toolbox, name: str, text: str) -> bool:
    """Across languages a name has another spelling, which only for places does the embedder reliably know."""
    if has_chinese(name):
        if name not in places(name):
            return False
        others = [other for other in mentions(text) if not has_chinese(other)]
    else:
        others = places(text)
        if any(romanised(other).startswith(name.casefold().replace(" ", "")) for other in others):
            return False
    if not others or (vectors := box.models.embed_words([name, *others])) is None:
        return False
    return SIBLING <= float((vectors[1:] @ vectors[0]).max()) < TRANSLATION
