// Lines between names. CSS places the names, so they never overlap at any width, and the lines follow them.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const CLEARANCE = 4;
// In pixels, to either side, the slightest first.
const BOWS = [15, 50, 90, 140, 200, 280].flatMap((bow) => [bow, -bow]);
const SAMPLES = Array.from({ length: 29 }, (_, index) => (index + 1) / 30);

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
    const boxes = new Map([...nodes.values()].map((node) => [node, boxOf(node, frame)]));
    for (const { ends, line } of ties) {
      line.setAttribute("d", curve(...ends.map((node) => boxes.get(node)), [...boxes.values()], frame));
    }
  }).observe(whole);
  return whole;
}

/** Its centre, and how far from there a line must keep. */
function boxOf(node, frame) {
  const { left, top, width, height } = node.getBoundingClientRect();
  const [x, y] = [left + width / 2 - frame.left, top + height / 2 - frame.top];
  return { x, y, across: width / 2 + CLEARANCE, down: height / 2 + CLEARANCE };
}

/** A line that passed behind a third name would seem to end there, so it bows as little as clears the most. */
function curve(from, to, boxes, frame) {
  const others = boxes.filter((box) => box !== from && box !== to);
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const choices = BOWS.map((bow) => {
    const x = (from.x + to.x) / 2 + ((from.y - to.y) * bow) / length;
    const y = (from.y + to.y) / 2 + ((to.x - from.x) * bow) / length;
    const along = (t, start, pull, end) => (1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t ** 2 * end;
    const points = SAMPLES.map((t) => [along(t, from.x, x, to.x), along(t, from.y, y, to.y)]);
    return { x, y, hidden: points.filter((point) => isHidden(point, others, frame)).length };
  });
  const { x, y } = choices.reduce((best, each) => (each.hidden < best.hidden ? each : best));
  return `M${from.x} ${from.y}Q${x} ${y} ${to.x} ${to.y}`;
}

function isHidden([x, y], boxes, frame) {
  const outside = x < 0 || y < 0 || x > frame.width || y > frame.height;
  return outside || boxes.some((box) => Math.abs(x - box.x) < box.across && Math.abs(y - box.y) < box.down);
}
