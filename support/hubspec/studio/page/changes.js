// What changed since the run before, with both replies side by side.

import { ask } from "./api.js";
import { drawConversation, pointed } from "./cards.js";
import { show } from "./dialogs.js";
import { capitalised, count, make, when } from "./dom.js";
import { outcomeIcon } from "./margin.js";

const TITLE = "What changed?";
const NOTHING_TO_COMPARE = [
  "No recent run with this profile has these scenarios under the same names.",
  "If you have renamed or moved them, their old results are still under Earlier runs.",
];
const TONES = { worse: "failed", "now fails": "failed", better: "passed", "now passes": "passed", edited: "known" };

export async function showChanges(run) {
  const found = await ask("changes", { run: run.id });
  if (!found) return show(TITLE, NOTHING_TO_COMPARE.map((words) => make("p", words)));
  const { since, headline, differs, news, reworded, left_out, not_compared, settle } = found;
  const [advice, commands] = settle;
  const sheet = make(
    "div.sheet",
    { tabIndex: 0, ariaLabel: "Changes" },
    make("p", make("b", news.length ? headline : "No result has changed"), ` since the run of ${when(since)}.`),
    differs.length > 0 && make("p.faint", `What else differs: ${differs.join(", ")}.`),
    news.map(drawChange),
    commands.length > 0 && make("details", make("summary", advice), make("pre", commands.join("\n"))),
    reworded.length > 0 &&
      make(
        "details",
        make("summary", `${count(reworded.length, "scenario")} with the same result, but another reply`),
        make("div.stack", reworded.map(drawChange)),
      ),
    left_out > 0 && make("p.faint", `${count(left_out, "more scenario")} not shown here.`),
    not_compared > 0 && make("p.faint", `${count(not_compared, "scenario")} did not run both times.`),
  );
  return show(TITLE, sheet);
}

function drawChange({ scenario, change, why, edit, before, after }) {
  const steps = (lead, texts) => texts.map((text) => make("p", make("span.faint", lead), make("code", text)));
  return make(
    "article.finding-card",
    make(
      "header",
      make("b", scenario.name),
      change && make(`span.pill.${TONES[change] ?? "broken"}`, capitalised(change)),
    ),
    make("p.faint", [scenario.row || scenario.file, why].filter(Boolean).join(" · ")),
    edit && [steps("Before: ", edit.removed), steps("Now: ", edit.added)],
    make("div.versions", drawSide("Before", before), drawSide("Now", after)),
  );
}

function drawSide(title, { outcome, headline, messages }) {
  return make(
    `div.side.${outcome}`,
    make("h3", outcomeIcon(outcome), `${title}: ${outcome}`),
    messages.length ? drawConversation(messages) : make("p.faint", "Its conversation was not kept."),
    headline && make("p.why", pointed(headline)),
  );
}
