// An answer: its paragraphs with their marks, its queries' results, and its citations.

import { h } from "./dom.js";
import { say } from "./language.js";
import { cellsOf, inline, isTable, prose } from "./prose.js";
import { resultView } from "./result.js";
import { sourceLink } from "./route.js";
import { factsOf } from "./widgets.js";

// Marks end a paragraph. A "[2]" anywhere else is a document's own.
const MARKS = /\s*((?:\[\d+\])+)$/;

export function answerView(answer, chosenDay) {
  const day = chosenDay || dayOf(answer);
  const unplaced = new Set(answer.queries);
  const result = (query) => resultView(query, day, { openSql: answer.route === "tables" });

  function cite(kind, number, ...children) {
    const { id, quote, title, lines } = answer.citations[number - 1];
    const computed = answer.queries.some(({ sql }) => sql === quote);
    const source = { source: id, table: computed && title, as_of: day };
    return sourceLink(kind, source, computed ? { sql: quote } : { quote, lines }, children);
  }

  function mark(number) {
    const citation = answer.citations[number - 1];
    if (!citation) return `[${number}]`;
    const link = cite("a.mark", number, String(number));
    link.title = link.ariaLabel = say("citation", { number, title: citation.title });
    return link;
  }

  let afterResult = false;
  function block(text) {
    const query = isTable(text) && [...unplaced].find((each) => hasHeader(text, each.columns));
    // The result itself says how many rows there are in all.
    const rowCount = afterResult && text.startsWith("…");
    afterResult = unplaced.delete(query);
    if (query) return result(query);
    if (rowCount) return null;
    if (isTable(text)) return prose(text);
    const marks = text.match(MARKS)?.[1].match(/\d+/g).map(Number) ?? [];
    const words = text.replace(MARKS, "");
    // A quote may carry its document's bold. A cell's asterisks are part of its value.
    return h("p", answer.route === "tables" ? words : inline(words), marks.map(mark));
  }

  const citations = answer.citations.map((citation, index) => {
    const card = [h("span.mark", String(index + 1)), h("b", citation.title), h("span.facts", factsOf(citation))];
    return h("li", cite("a.citation", index + 1, card));
  });
  const declined = answer.status === "declined";
  return h(
    declined ? "div.answer.declined" : "div.answer",
    declined && h("b", say("declined")),
    answer.text.split("\n\n").map(block),
    [...unplaced].map(result),
    citations.length > 0 && h("ol.citations", citations),
  );
}

function hasHeader(table, columns) {
  const names = cellsOf(table.split("\n")[0]).map(({ text }) => text.replaceAll("\\|", "|"));
  return names.length === columns.length && names.every((name, index) => name === columns[index].trim());
}

/** A question that names a past year is answered as of then, and only its citations' URLs say so. */
function dayOf({ citations }) {
  const fragments = citations.map(({ url }) => url.split("/#source=")[1] ?? "");
  return fragments.map((fragment) => new URLSearchParams(fragment).get("as_of")).find(Boolean);
}
