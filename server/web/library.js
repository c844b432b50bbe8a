// What there is to ask about: documents, tables, and the files that were skipped.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { say } from "./language.js";
import { sourceLink } from "./route.js";
import { chosenDay } from "./settings.js";
import { factsOf, later, moreButton, notices, tabs } from "./widgets.js";

const TYPING_PAUSE_MS = 250;
const LISTS = { documents, tables, skipped };
export const SHELVES = Object.keys(LISTS);

export function library(shelf) {
  const list = h("div");
  const show = (query) => fill(list, later(() => page(shelf, query)));
  let pause;
  function oninput({ target }) {
    clearTimeout(pause);
    pause = setTimeout(() => show(target.value.trim()), TYPING_PAUSE_MS);
  }
  const hint = shelf !== "skipped" && say(`find.${shelf}`);
  const shelves = tabs(Object.fromEntries(SHELVES.map((each) => [each, each])), shelf);
  return h(
    "div.column",
    h("h1", { tabindex: -1 }, say("sources")),
    h(
      "div.tools",
      h("nav", { "aria-label": say("sources") }, shelves),
      hint && h("input", { type: "search", placeholder: hint, "aria-label": hint, oninput }),
    ),
    show(""),
  );
}

async function page(shelf, query, cursor) {
  const { entries, next, empty = !entries.length, warnings } = await LISTS[shelf](query, cursor);
  return [
    !cursor && [notices(warnings), empty && h("p.lead", say(`none.${shelf}`))],
    entries.length > 0 && h("ul.entries.card", entries.map((entry) => h("li", entry))),
    next && moreButton(() => page(shelf, query, next)),
  ];
}

async function documents(query, cursor) {
  const day = chosenDay();
  const { sources, next_cursor: next } = await call("page/sources", { query, cursor, as_of: day });
  const entry = (each) =>
    sourceLink("a.entry", { source: each.source, as_of: day }, null, h("b", each.title), h("span.facts", factsOf(each)));
  return { entries: sources.map(entry), next };
}

async function tables(query, cursor) {
  const { tables, next_cursor: next } = await call("tables", { query, cursor });
  function entry(table) {
    const facts = [factsOf(table), table.sheet, say("rows", { count: table.rows })].filter(Boolean).join(" · ");
    const columns = table.columns.map(({ name, type, description }) =>
      h("code", { title: description }, name, " ", h("small", type.toLowerCase())),
    );
    const about = [table.description, ...(table.notes ?? [])].filter(Boolean).map((text) => h("span.facts", text));
    const content = [h("b", table.name), h("span.facts", facts), about, h("span.columns", columns)];
    return sourceLink("a.entry", { source: table.source, table: table.name }, null, content);
  }
  return { entries: tables.map(entry), next };
}

/** With the notes on files that were read only in part, or are not in force. */
async function skipped(_, cursor) {
  const status = await call("status", { cursor });
  const entry = (kind) => (each) =>
    h("div.entry", h("b", each.source, " ", h("span.badge", say(kind))), h("span.facts", each.reason));
  const entries = [...status.skipped.map(entry("wasSkipped")), ...status.notes.map(entry("remark"))];
  return { entries, next: status.next_cursor, empty: !status.skipped_count, warnings: status.warnings };
}
