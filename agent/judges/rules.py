"""Finding, in the documents, the rule that applies to a record's state."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.text.names import spaced
from ...core.text.terms import terms
from ...tools.search.cascade import Retrieval
from ...tools.search.query import rewrite
from ...tools.search.rerank import read_windows
from ...tools.search.windows import joinable, sentences_of
from ...tools.toolbox import Toolbox
from ...tools.wording import meaning_held
from .quoting import Quote
from .records import State

PASSAGES_READ = 6
# The share of a question that a record and its rule must speak to: for a column of states, for another column when the
# rule names that kind of record, and otherwise. A mere mention of a cell's value is seldom a rule.
EXPLAINS_STATE, EXPLAINS_KIND, EXPLAINS_OTHER = 0.35, 0.45, 0.7


@dataclass(frozen=True)
class Rule:
    state: State
    quote: Quote
    merit: float
    applies: bool
    """Whether the row and the rule speak to enough of the question."""


def query_for(state: State, question: str) -> str:
    return f"{state.selection.table} {state.value}: {_unnamed(state, question)}"


def _unnamed(state: State, question: str) -> str:
    """No rule names the record."""
    return re.sub("|".join(map(re.escape, state.selection.named)), "", question, flags=re.I)


def best_rule(box: Toolbox, question: str, searched: Sequence[tuple[State, Retrieval]]) -> Rule | None:
    rules = [_weighed(box, question, state, quote) for state, found in searched for quote in _stating(state, found)]
    return max((rule for rule in rules if rule.applies), key=lambda rule: rule.merit, default=None)


def _stating(state: State, found: Retrieval) -> Sequence[Quote]:
    """From each passage that names the state, that sentence and what follows it."""
    form = spaced(state.value)
    quotes = []
    for candidate in found.candidates[:PASSAGES_READ]:
        passage = candidate.passage
        spans = [sentence.span for sentence in sentences_of(passage)]
        places = [i for i, span in enumerate(spans) if form in spaced(passage.text[slice(*span)])]
        if not places and passage.headings and form in spaced(passage.headings[-1]):
            places = [0]
        for place in places[:1]:
            start, end = spans[place]
            for following in spans[place + 1 :]:
                if not joinable(passage, (start, end), following):
                    break
                end = following[1]
            quotes.append(Quote(candidate, (start, end)))
    return quotes


def _weighed(box: Toolbox, question: str, state: State, quote: Quote) -> Rule:
    query = rewrite(_unnamed(state, question), box.settings.synonyms)
    row = " ".join([state.selection.table, *state.rows.columns, *map(str, state.rows.rows[0])]).replace("_", " ")
    texts = [quote.candidate.passage.in_context(quote.span), row]
    # Most rows are in the usual state, so its rule must hold the question's own words, not merely related ones.
    same_language = query.language == quote.candidate.language
    literal = same_language and not state.uncommon
    meant = meaning_held(box, query, quote.terms.union(terms(row)), [] if literal else texts)
    explained = sum(query.weights[word] * meant[word] for word in query.words) if query.words else 1
    logit = read_windows(box.models, query, [(quote.candidate, quote.span)])[0]
    # A rule about this kind of record names it, or the column: "a refund in manual review", "Status: lost".
    kind = set(terms(state.selection.table)) | set(terms(state.column))
    on_topic = bool(kind & quote.terms)
    needed = EXPLAINS_STATE if state.stately else EXPLAINS_KIND if on_topic else EXPLAINS_OTHER
    applies = explained >= needed and (state.stately or (on_topic and same_language) or logit > 0)
    return Rule(state, quote, state.prior + 0.7 * on_topic + 2 * explained + logit / 10, applies)
