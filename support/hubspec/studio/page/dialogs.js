// Questions that must be answered before anything else, and the notice across the top.

import { byId, fill, make, withCode } from "./dom.js";

/** The key of the choice that was made, or "" for none. The first choice is the safe one. */
export function choose(title, body, choices) {
  const dialog = byId("dialog");
  if (dialog.open) return Promise.resolve("");
  const buttons = Object.entries(choices).map(([value, label], n) =>
    make(n ? "button" : "button.primary", { value }, label),
  );
  const cancel = make("button.quiet", { type: "button", onclick: () => dialog.close("") }, "Cancel");
  const heading = make("h2", { id: "dialog-title" }, title);
  fill(dialog, make("form", { method: "dialog" }, heading, body, make("footer", buttons, cancel)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

/** Something to read, with no choice to make. */
export function show(title, body) {
  const closed = choose(title, body, {});
  byId("dialog").querySelector("footer button").textContent = "Close";
  return closed;
}

/** A refusal as a box: what happened, the evidence, what to try. */
export function explain({ message, details = [], cure = "" }, ...more) {
  return make(
    "div.trouble",
    make("b", withCode(message)),
    details.length > 0 && make("pre", details.join("\n")),
    cure && make("p", withCode(cure)),
    more,
  );
}

let noticeCause = null;

/** It stays until it is dismissed or its `cause` is mended. */
export function notify(refusal, ...more) {
  noticeCause = refusal.cause;
  const dismiss = make("button.quiet", { onclick: clearNotice }, "Dismiss");
  fill(byId("notice"), explain(refusal), more, dismiss);
}

export const clearNotice = () => fill(byId("notice"));

export function mended(cause) {
  if (cause === noticeCause) clearNotice();
}
