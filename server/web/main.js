// Puts the parts together, and shows what the URL names.

import { clearConversation, drawConversation, startConversation } from "./conversation.js";
import { byId, fill } from "./dom.js";
import { explore } from "./explore.js";
import { translate } from "./language.js";
import { SHELVES, library } from "./library.js";
import { closePanel, openPanel, startPanel } from "./panel.js";
import { here } from "./route.js";
import { startSession } from "./session.js";
import { chosenDay, startSettings } from "./settings.js";
import { tabs } from "./widgets.js";

const PLACES = { ask: undefined, sources: "documents", explore: "explore" };
let admitted = false;
let drawn = null;

function drawView() {
  const { view, name } = here();
  // Opening a source leaves the view behind it as it was.
  const wanted = JSON.stringify([view, name, chosenDay()]);
  if (drawn === wanted) return;
  drawn = wanted;
  const place = SHELVES.includes(view) ? "sources" : view === "explore" ? "explore" : "ask";
  const focused = document.activeElement;
  fill(byId("places"), tabs(PLACES, place));
  byId("ask").hidden = place !== "ask";
  byId("browse").hidden = place === "ask";
  fill(byId("browse"), place === "sources" && library(view), place === "explore" && explore(name));
  // The control that led here is gone, and the keyboard needs somewhere to go on from.
  if (!focused.isConnected || focused.closest("[hidden]") || focused === document.body) focusOn(place);
}

function focusOn(place) {
  if (place !== "ask") byId("browse").querySelector("h1").focus();
  else if (matchMedia("(pointer: fine)").matches) byId("question").focus();
}

function drawPlace() {
  if (!admitted) return;
  drawView();
  if (here().source) openPanel(here(), history.state);
  else closePanel();
}

function drawAll() {
  translate();
  drawn = null;
  if (admitted) drawConversation();
  drawPlace();
}

translate();
startConversation();
startPanel();
startSettings({ onDay: () => admitted && drawView(), onLanguage: drawAll });
addEventListener("popstate", drawPlace);
startSession((known) => {
  admitted = known;
  clearConversation();
  closePanel();
  fill(byId("browse"));
  fill(byId("places"));
  drawAll();
});
