// The reader's choices in the top bar: the date, the language and the theme.

import { byId } from "./dom.js";
import { keep, recall } from "./kept.js";
import { switchLanguage } from "./language.js";

/** Undefined for today, which the server decides. */
export const chosenDay = () => byId("day").value || undefined;

export function startSettings({ onDay, onLanguage }) {
  const root = document.documentElement;
  root.dataset.theme = recall("theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    keep("theme", root.dataset.theme);
  });

  byId("language").addEventListener("click", () => {
    switchLanguage();
    onLanguage();
  });

  function dayChanged() {
    byId("today").hidden = !chosenDay();
    onDay();
  }
  byId("today").hidden = !chosenDay();
  byId("day").addEventListener("change", dayChanged);
  byId("today").addEventListener("click", () => {
    byId("day").value = "";
    byId("day").focus();
    dayChanged();
  });
}
