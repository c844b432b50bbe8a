"""Says what a plan computes, so that the reader can see whether it is what they asked."""

from ...core.text.normal import Language
from .plan import Condition, Either, Exists, Plan, Term, Test
from .vocabulary import say

# More columns than this are summed up, to keep the line short.
MOST_NAMED = 6


def restate(plan: Plan, language: Language) -> str:
    comma = say(language, "comma")
    outputs = [term for term in plan.outputs if term.aggregate or not plan.groups]
    what = comma.join(_term(term, language) for term in outputs) if len(outputs) <= MOST_NAMED else say(language, "all")
    tables = " + ".join([plan.table, *(step.target.table for step in plan.joins)])
    own_rows = outputs == [Term(plan.table, None, "count")]
    parts = [what if own_rows else say(language, "select", what=what, table=tables)]
    if groups := [term for term in plan.outputs if term in plan.groups]:
        parts.append(say(language, "group", what=say(language, "and").join(_term(t, language) for t in groups)))
    if conditions := [_condition(condition, language) for condition in (*plan.where, *plan.having)]:
        parts.append(say(language, "where", what=say(language, "and").join(conditions)))
    if rank := plan.rank:
        best = say(language, "desc" if rank.order.descending else "asc", what=_term(rank.order.term, language))
        parts.append(say(language, "limit", what=best, limit=rank.limit) if rank.limit > 1 else best)
        parts += [say(language, "group", what=_term(term, language)) for term in rank.within if not plan.groups]
    for order in plan.order:
        parts.append(say(language, "order_desc" if order.descending else "order_asc", what=_term(order.term, language)))
    line = comma.join(parts)
    return say(language, "groups", what=line) if plan.counts_groups else line


def _term(term: Term, language: Language) -> str:
    if not term.field:
        return say(language, "rows", of=term.table)
    name = say(language, term.grain, of=term.field.name) if term.grain else term.field.name
    return say(language, term.aggregate, of=name) if term.aggregate else name


def _condition(condition: Condition, language: Language) -> str:
    if isinstance(condition, Either):
        return f"({say(language, 'or').join(_test(test, language) for test in condition.tests)})"
    if isinstance(condition, Exists):
        related = say(language, "absent" if condition.negated else "exists", table=condition.steps[-1].target.table)
        tests = say(language, "and").join(_condition(test, language) for test in condition.tests)
        return f"{related} ({tests})" if tests else related
    return _test(condition, language)


def _test(test: Test, language: Language) -> str:
    of = _term(test.term, language)
    operands = [_term(operand, language) if isinstance(operand, Term) else str(operand) for operand in test.operands]
    if test.op == "between":
        said = say(language, "between", of=of, low=operands[0], high=operands[1])
    elif test.op[0] in "=<>":
        said = f"{of} {test.op} {say(language, 'or').join(operands)}"
    else:
        said = say(language, test.op, of=of, what="".join(operands))
    return say(language, "not", what=said) if test.negated else said
