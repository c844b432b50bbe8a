"""Plain questions made from patterns over any schema. Few are written down, but the ranker must get them all."""

import random
import re
import tomllib
from pathlib import Path

from groundwell.agent.tables.planner.names import parts
from groundwell.core.store.quoting import literal, quoted
from groundwell.core.text.normal import has_chinese

PATTERNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def spoken(name):
    return ("" if has_chinese(name) else " ").join(parts(name))


def singular(words):
    return re.sub("ies$", "y", words) if words.endswith("ies") else re.sub("(?<!s)s$", "", words)


def plural(words):
    return (
        words
        if has_chinese(words) or words.endswith(("s", "people", "staff"))
        else re.sub("(?<![ae])y$", "ie", words) + "s"
    )


def slots(schema, chance):
    """For one table chosen by chance: each slot's words, and its SQL."""
    table = chance.choice(list(schema.tables.values()))
    words, sql = {"t": plural(spoken(table.name)), "t1": singular(spoken(table.name))}, {"t": quoted(table.name)}

    def fill(slot, fields, prefix="t"):
        if fields:
            field = chance.choice(fields)
            words[slot], sql[slot] = spoken(field.name), f"{prefix}.{quoted(field.name)}"
            return field
        return None

    own = [field for field in table.fields if not field.stored and not schema.parent(field)]
    figures = [field for field in own if field.role in ("money", "price", "quantity", "measure", "rate") and field.high]
    if figure := fill("m", figures):
        words["n"] = sql["n"] = str(round(figure.low + (figure.high - figure.low) * chance.uniform(0.3, 0.7)))
        fill("m2", [field for field in figures if field is not figure])
    fill("a", [field for field in figures if field.role in ("money", "quantity")])
    fill("age", [field for field in figures if "age" in field.concepts])
    fill("e", [field for field in own if field.has_blanks and field.kind == "text"])
    if kind := fill("c", [field for field in own if field.role == "category" and field.distinct > 2]):
        for slot, value in zip(("v", "v2"), chance.sample(kind.values, 2), strict=True):
            words[slot], sql[slot] = value, literal(value)
    if table.label and table.label[0].role != "id":
        sql["l"] = ", ".join(f"t.{quoted(field.name)}" for field in table.label)
    days = [field for field in own if field.kind == "date"]
    if days and not days[0].has_blanks and days[0].high:
        sql["d"], words["y"], sql["y"] = f"t.{quoted(days[0].name)}", str(days[0].high.year), str(days[0].high.year)
        words["y0"] = str(days[0].high.year - 1)
    keys = [key for key in schema.keys if key.source.table == table.name and not schema.has_twin(key)]
    if keys and (parent := schema.tables[(key := chance.choice(keys)).target.table]).label[0].role != "id":
        words |= {"p": plural(spoken(parent.name)), "p1": singular(spoken(parent.name))}
        sql |= {"p": quoted(parent.name), "pl": ", ".join(f"p.{quoted(field.name)}" for field in parent.label)}
        sql |= {"pk": f"p.{quoted(key.target.name)}", "fk": f"t.{quoted(key.source.name)}"}
        sql["join"] = f"{sql['t']} t JOIN {sql['p']} p ON {sql['pk']} = {sql['fk']}"
        words |= {"who": ""} if parent.is_of_people and len(keys) == 1 else {}
        fill(
            "pm",
            [field for field in parent.fields if field.role in ("money", "price", "rate") and not field.stored],
            "p",
        )
        if kind := fill("pc", [field for field in parent.fields if field.role == "category"], "p"):
            words["pv"] = chance.choice(kind.values)
            sql["pv"] = literal(words["pv"])
    return words, sql


def drills(name, schema, language, count):
    """Questions with their SQL, which is empty where the tables cannot answer."""
    chance, found = random.Random(name), {}
    text = " ".join(f"{f.name} {f.values}" for table in schema.tables.values() for f in table.fields).lower()
    for _ in range(20 * count):
        pattern, (words, sql) = chance.choice(PATTERNS["drill"]), slots(schema, chance)
        for slot, listed in PATTERNS["absent"][language].items():
            words[slot] = chance.choice([word for word in listed.split("|") if word.lower()[:5] not in text])
        try:
            found[chance.choice(pattern[language].split("|")).strip().format(**words)] = pattern["sql"].format(**sql)
        except KeyError:
            continue
        if len(found) == count:
            break
    return found.items()
