// Where a cited passage, and the quote within it, lie in the text of their document.

/** Gives [start, end): the quote's if it is there, else the whole passage's. */
export function locate(text, passage, quote) {
  // A fetched passage opens with a line of its headings and then its table's header, where it has them.
  const lines = passage.text.split("\n");
  const heading = lines[0].split(" > ").at(-1);
  // The same words may stand on an earlier page, or under an earlier heading.
  const from = Math.max(0, text.indexOf(`[page ${passage.metadata.page}]\n`), text.indexOf(`# ${heading}\n`));
  for (let dropped = 0; dropped < Math.min(lines.length, 4); dropped++) {
    const body = lines.slice(dropped).join("\n");
    const start = [text.indexOf(body, from), text.indexOf(body)].find((index) => index >= 0);
    if (start === undefined) continue;
    const within = quote ? body.indexOf(quote) : -1;
    return within < 0 ? [start, start + body.length] : [start + within, start + within + quote.length];
  }
  return [0, 0];
}
