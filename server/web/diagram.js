// Lines between names. CSS places the names, so they never overlap at any width, and the lines follow them.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** `links` are pairs of names, which `content` holds as `data-name`. */
export function diagram(kind, content, links) {
  const canvas = document.createElementNS(SVG, "svg");
  canvas.ariaHidden = "true";
  const whole = h(`${kind}.diagram`, content, canvas);
  const nodes = new Map([...whole.querySelectorAll("[data-name]")].map((node) => [node.dataset.name, node]));
  const ties = links
    .filter((pair) => pair.every((name) => nodes.has(name)))
    .map((pair) => ({
      ends: pair.map((name) => nodes.get(name)),
      line: canvas.appendChild(document.createElementNS(SVG, "path")),
    }));

  function light(target) {
    for (const lit of whole.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const { ends, line } of ties) {
      if (ends.includes(target)) for (const part of [line, ...ends]) part.classList.add("lit");
    }
  }
  for (const event of ["pointerover", "focusin"]) whole.addEventListener(event, ({ target }) => light(target));
  for (const event of ["pointerleave", "focusout"]) whole.addEventListener(event, () => light(null));

  new ResizeObserver(() => {
    const frame = canvas.getBoundingClientRect();
    const curves = ties.map(({ ends }) => curve(...ends.map((node) => centre(node, frame))));
    ties.forEach(({ line }, index) => line.setAttribute("d", curves[index]));
  }).observe(whole);
  return whole;
}

function centre(node, frame) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return [left + width / 2 - frame.left, top + height / 2 - frame.top];
}

/** Bowed a little, so that it is not lost behind the names that lie between its ends. */
function curve([x1, y1], [x2, y2]) {
  const bow = Math.min(0.15, 50 / Math.hypot(x2 - x1, y2 - y1));
  return `M${x1} ${y1}Q${(x1 + x2) / 2 + (y1 - y2) * bow} ${(y1 + y2) / 2 + (x2 - x1) * bow} ${x2} ${y2}`;
}
