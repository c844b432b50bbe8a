// A bar chart of a result that gives one figure for each of a few labels. Periods in order run from left to right.

import { h } from "./dom.js";
import { say } from "./language.js";
import { areNumbers, writerFor } from "./numbers.js";

const MOST_BARS = 20;
const MOST_PERIODS = 50;
const PERIOD = /^(19|20)\d\d($|-\d\d|[- ]?Q\d)/;
// Numbers that name things rather than measure them.
const NAMING = /(^|[_ ])(id|no|code|year|phone|zip)$|编号|编码|号$|年份/i;

/** Null where no chart fits. */
export function chartOf({ columns, rows, truncated }) {
  if (truncated || rows.length < 2 || columns.length !== 2 || NAMING.test(columns[1])) return null;
  const labels = rows.map(([label]) => String(label ?? "–"));
  const values = rows.map(([, value]) => value);
  const inTime = labels.every((label, index) => PERIOD.test(label) && (!index || labels[index - 1] < label));
  if (!areNumbers(values) || new Set(labels).size < rows.length) return null;
  const [low, high] = [Math.min(0, ...values.map(Number)), Math.max(0, ...values.map(Number))];
  if (low === high || rows.length > (inTime ? MOST_PERIODS : MOST_BARS)) return null;

  const write = writerFor(values);
  const share = (amount) => `${(100 * amount) / (high - low)}%`;
  const entries = values.map((value, index) => {
    const bar = h(value < 0 ? "span.bar.negative" : "span.bar");
    bar.style.setProperty("--from", share(Math.min(0, Number(value)) - low));
    bar.style.setProperty("--size", share(Math.abs(Number(value))));
    const title = `${labels[index]}: ${write(value)}`;
    return h("div", { title }, !inTime && h("span.label", labels[index]), h("span.track", bar));
  });
  const caption = say("chart", { value: columns[1], label: columns[0] });
  const ends = inTime ? [labels[0], labels.at(-1)] : [write(low), write(high)];
  return h(
    inTime ? "figure.chart.periods" : "figure.chart.bars",
    { role: "img", "aria-label": caption },
    h("figcaption", h("span", caption), inTime && h("span", `${write(low)} – ${write(high)}`)),
    h("div.plot", entries, !inTime && h("div", h("span"), axis(ends))),
    inTime && axis(ends),
  );
}

const axis = (ends) => h("span.axis", ends.map((end) => h("span", end)));
