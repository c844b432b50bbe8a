// Signing in and out. The token is shared by every tab, so that a citation's link opens in a new one.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { keep, onChangedElsewhere, recall } from "./kept.js";
import { say } from "./language.js";
import { go } from "./route.js";

/** `onChange(admitted)` is called whenever the caller may be someone else, and must drop all that is on show. */
export function startSession(onChange) {
  function show(admitted, user) {
    byId("door").hidden = admitted;
    byId("work").hidden = !admitted;
    byId("user").textContent = user ?? "";
    byId("sign-out").hidden = !(admitted && recall("token"));
    onChange(admitted);
    if (!admitted) byId("token").focus();
  }

  // Any failure but a refusal is left for the views to report.
  const enter = () =>
    call("page/sources").then(
      ({ user }) => show(true, user),
      (error) => error.status !== 401 && show(true),
    );

  addEventListener("unauthorized", () => show(false));
  onChangedElsewhere("token", enter);
  byId("sign-out").addEventListener("click", () => {
    keep("token", null);
    show(false);
    go({});
    enter();
  });
  byId("sign-in").addEventListener("submit", async (event) => {
    event.preventDefault();
    const token = byId("token").value.trim();
    byId("refusal").textContent = "";
    try {
      // A header can hold nothing else.
      if (!/^[!-~]+$/.test(token)) throw new Error(say("refused"));
      const { user } = await call("page/sources", {}, { token });
      keep("token", token);
      byId("token").value = "";
      show(true, user);
    } catch (error) {
      byId("refusal").textContent = error.status === 401 ? say("refused") : error.message;
    }
  });
  enter();
}
