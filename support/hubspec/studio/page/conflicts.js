// What the author is told, and asked, when the file on disk is not the one in the editor.

import { choose } from "./dialogs.js";
import { byId, make, refill } from "./dom.js";

const goneMessage = (name, { movedTo }) =>
  `${name} has gone: it was moved or deleted outside this page.${movedTo ? ` ${movedTo} has the same text.` : ""}`;

const goneChoices = ({ movedTo }) => ({
  ...(movedTo && { follow: `Go on in ${movedTo}` }),
  again: "Save it here again",
  close: "Close it",
});

/** The strip above the editor. `after` is given what the author has set going. */
export function showNews(desk, after) {
  const { name, news } = desk;
  const button = (label, work) => make("button", { value: name, onclick: () => after(work()) }, label);
  const content = {
    gone: () => [
      make("p", goneMessage(name, news)),
      Object.entries(goneChoices(news)).map(([choice, label]) => button(label, () => desk.settleGone(choice))),
    ],
    clash: () => [
      make("p", "This file was changed outside this page, and you have unsaved text."),
      button("Compare", () => desk.save()),
    ],
    replaced: () => [
      make(
        "p",
        "This file was changed outside this page, and you now see that version.",
        news.mine !== undefined && " Yours is in the wastebasket.",
      ),
      news.mine !== undefined && button("Compare with mine", () => desk.compare()),
      button("Dismiss", () => desk.dismissNews()),
    ],
  };
  refill(byId("file-news"), news && content[news.kind]());
}

export function agreesToUtf8({ message }) {
  const body = make("p", `${message} UTF-8 can hold any character, and hubspec reads both.`);
  return choose("Save it as UTF-8?", body, { yes: "Save as UTF-8" });
}

export function whatAboutGone(name, news) {
  const body = [make("p", goneMessage(name, news)), make("p.faint", "If you close it, its text goes to the wastebasket.")];
  return choose("The file has gone", body, goneChoices(news));
}

/** "both", "theirs", "mine", or "" for no choice. */
export function whichVersion(name, mine, theirs, remark) {
  const side = (title, text, other) => {
    const shared = new Set(other.split("\n"));
    const lines = text.split("\n").map((line) => [!line || shared.has(line) ? line : make("mark", line), "\n"]);
    return make("div", make("h3", title), make("pre", { tabIndex: 0 }, lines));
  };
  const body = [
    make("p", `${name} was changed outside this page. ${remark}`),
    make("div.versions", side("Yours", mine, theirs), side("On disk", theirs, mine)),
    make("p.faint", "Keeping both saves yours as a new file. If you keep one, the other goes to the wastebasket."),
  ];
  return choose("This file has changed", body, {
    both: "Keep both",
    theirs: "Keep the one on disk",
    mine: "Keep mine",
  });
}
