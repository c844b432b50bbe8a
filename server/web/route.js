// Where the reader is, kept in the URL's fragment: `view` and `name` for the page, and `source`, `table` and `as_of`
// for the source beside it. What was cited there goes in the history entry, so a copied link gives no quote away.

import { h } from "./dom.js";

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

const fragment = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;

export function go(place, cited = null) {
  history.pushState(cited, "", fragment(place));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Opens a source beside the present view, or with nothing, closes it. */
export function showSource(source = {}, cited = null) {
  const { view, name } = here();
  go({ view, name, ...source }, cited);
}

export const viewLink = (kind, place, ...children) => h(kind, { href: fragment(place) }, children);

/** A real link, so that it also opens in a new tab. */
export function sourceLink(kind, source, cited, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    showSource(source, cited);
  }
  return h(kind, { href: fragment(source), onclick }, children);
}
