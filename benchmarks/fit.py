"""Fits tools/search/weights.toml by logistic regression: python benchmarks/fit.py EVALS WORK STAGE...

The stages are relevant, link and answer, and each builds on the one before. A model is fitted for each pair of
languages, never for a suite. Each stage prints its figures on questions left out of the fit (five folds).
"""

import re
import sys
import tomllib
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import suites
from scipy.optimize import minimize

from groundwell.agent.judges.quoting import choose_quotes
from groundwell.agent.judges.support import assess
from groundwell.tools.search import cascade, hops, weights
from groundwell.tools.search.rerank import pairing

WEIGHTS = suites.HERE.parent / "tools/search/weights.toml"
MULTI_HOP = ("2wiki", "hotpotqa", "musique", "2wiki-untitled", "hotpotqa-untitled")
OFFICE_KINDS = ("document", "multi-hop", "dated", "access")
FOLDS = 5
RIDGE = 0.002
# The office suites are small but nearest to real use, so each of their questions counts as several.
OFFICE_WEIGHT = 4
# What answering an unanswerable question costs, against 1 for declining one that would have been answered rightly.
# Across languages it is lower because there the scores are, and at 1 half of all answerable questions are declined.
FALSE_ANSWER_COST = {"answer-en": 0.8, "answer-zh": 1.1, "answer-cross": 0.55}
# Features that may only lower a probability, and those that may do either. The rest may only raise it.
LOWERING = {
    "behind",
    "worst_gap",
    "found_elsewhere",
    "no_figure",
    "swapped",
    "late",
    "names",
    "common",
    "inside",
    "satisfied",
    "length",
}
EITHER = {"words", "second_hop", "named"}


@dataclass
class Example:
    model: str
    suite: str
    question: int
    features: dict
    label: bool
    kind: str = ""
    weight: float = 1
    vetoed: bool = False


def squeeze(text):
    return re.sub(r"\s+|(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text).casefold())


def holds(text, answers):
    return any(squeeze(answer) in squeeze(text) for answer in answers)


def is_gold(passage, case):
    if passage.source not in case.sources:
        return False
    if case.texts:
        return any(passage.text in text for text in case.texts)
    return case.kind not in OFFICE_KINDS or holds(passage.shown, case.answers) or passage.source != case.sources[-1]


def relevant_examples(box, case):
    found = cascade.retrieve(box, case.question, 5)
    for each in found.candidates:
        if each.features and case.sources:
            yield f"relevant-{pairing(found.query, each)}", each.features, is_gold(each.passage, case), {}


def link_examples(box, case):
    """Leads from passages that are needed: the model gives the chance that the next one is needed too."""
    if not case.sources:
        return
    found = cascade.retrieve(box, case.question, 5)
    pool = {each.passage.id: each for each in found.candidates if each.fused}
    origins = found.candidates[: cascade.ORIGINS]
    for lead in hops.leads(box.reader, found.query, origins, pool):
        target = pool.get(lead.target.id)
        if is_gold(lead.origin.passage, case) and not (target and target.relevance > lead.origin.score):
            yield "link", lead.features, is_gold(lead.target, case), {}


def answer_examples(box, case):
    """An office or multi-hop question is asked again with its sources hidden, which makes it unanswerable."""
    variants = [(box, case)]
    # Every third of the many multi-hop questions is enough.
    if case.sources and not case.texts and (case.kind in OFFICE_KINDS or len(case.question) % 3 == 0):
        variants.append((box.without(case.sources), replace(case, sources=[], kind="hidden")))
    for seen, asked in variants:
        found = cascade.retrieve(seen, asked.question, 5)
        if quotes := choose_quotes(seen.models, found):
            verdict = assess(seen, found, quotes)
            cited = {quote.candidate.passage.source for quote in quotes}
            stated = holds(" ".join(quote.text for quote in quotes[: 1 if asked.texts else None]), asked.answers)
            whole_chain = len(asked.sources) > 1 and cited >= set(asked.sources)
            right = bool(asked.sources) and (stated or whole_chain)
            kind = asked.kind if not asked.sources else "right" if right else "wrong"
            yield (
                f"answer-{verdict.pairing}",
                verdict.features,
                right,
                {"kind": kind, "vetoed": bool(verdict.absent_names)},
            )


STAGES = {
    "relevant": (relevant_examples, (*MULTI_HOP, "scifact", *suites.READING, *suites.OFFICE)),
    "link": (link_examples, (*MULTI_HOP, "squad2", "cmrc2018", "drcd", *suites.OFFICE)),
    "answer": (answer_examples, (*MULTI_HOP[:3], *suites.READING, *suites.OFFICE)),
}


def collect(stage, name, evals, work):
    folder, cases = suites.load(name, evals, work)
    service = suites.indexed(folder)
    weight = OFFICE_WEIGHT if name in suites.OFFICE else 1
    return [
        Example(model, name, number, dict(features), label, weight=weight, **more)
        for number, case in enumerate(cases)
        for model, features, label, more in STAGES[stage][0](service.toolbox(None, case.day), case)
    ]


def fitted(examples):
    """Weights by feature name. Signs are constrained, so that a quirk of the data cannot invert a feature's sense."""
    # SQuAD's adversarial questions differ from answerable ones by a word that no feature sees: they are only noise.
    examples = [each for each in examples if not each.vetoed and each.kind != "adversarial"]
    names = sorted({name for each in examples for name in each.features})
    x = np.array([[each.features.get(name, 0) for name in names] for each in examples])
    y = np.array([each.label for each in examples], dtype=float)
    costs = np.array([each.weight * (1 if each.label else FALSE_ANSWER_COST.get(each.model, 1)) for each in examples])
    costs = costs / costs.sum()
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-6
    z = np.c_[(x - mean) / spread, np.ones(len(x))]

    def loss(w):
        logits, ridge = z @ w, RIDGE * y.mean() * np.r_[w[:-1], 0]
        errors = costs * (1 / (1 + np.exp(-logits)) - y)
        return costs @ (np.logaddexp(0, logits) - y * logits) + ridge @ w, z.T @ errors + 2 * ridge

    bounds = [(None, None) if name in EITHER else (None, 0) if name in LOWERING else (0, None) for name in names]
    w = minimize(loss, np.zeros(len(names) + 1), jac=True, bounds=[*bounds, (None, None)], method="L-BFGS-B").x
    slopes = w[:-1] / spread
    return {"bias": w[-1] - slopes @ mean} | dict(zip(names, slopes, strict=True))


def logit(model, features):
    return model["bias"] + sum(model.get(name, 0) * value for name, value in features.items())


def report(by_model):
    """For each suite and kind of example, the share that the models of the other folds accept."""
    accepted, counts = Counter(), Counter()
    for examples in by_model.values():
        for fold in range(FOLDS):
            model = fitted([each for each in examples if each.question % FOLDS != fold])
            for each in (each for each in examples if each.question % FOLDS == fold):
                key = each.suite, each.kind or ("needed" if each.label else "other")
                counts[key] += 1
                accepted[key] += not each.vetoed and logit(model, each.features) >= 0
    for suite in dict.fromkeys(suite for suite, _ in counts):
        kinds = sorted(kind for name, kind in counts if name == suite)
        print(suite, *(f"{kind} {accepted[suite, kind]}/{counts[suite, kind]}" for kind in kinds), sep="  ")


def fit(examples):
    by_model = defaultdict(list)
    for each in examples:
        by_model[each.model].append(each)
    report(by_model)
    models = tomllib.loads(WEIGHTS.read_text()) | {name: fitted(group) for name, group in by_model.items()}
    tables = (
        f"[{name}]\n" + "".join(f"{key} = {value:.3f}\n" for key, value in model.items() if round(value, 3))
        for name, model in sorted(models.items())
    )
    WEIGHTS.write_text("# Written by benchmarks/fit.py. docs/retrieval.md explains the models.\n\n" + "\n".join(tables))
    weights.packaged.cache_clear()


if __name__ == "__main__":
    evals, work, *stages = sys.argv[1:]
    for stage in stages:
        fit([each for name in STAGES[stage][1] for each in collect(stage, name, Path(evals), Path(work))])
