// "Could this miss a problem?": faults that the checks let through, each with a step that would catch it.

import { Refusal, ask } from "./api.js";
import { explain, show } from "./dialogs.js";
import { count, fill, make, oneAtATime } from "./dom.js";
import { waitingNote } from "./margin.js";

const CHANGES_LISTED = 3;
const ADD = "Add this step";

/** `page` can `open` a file on the `desk`, and `save` it. */
export async function showMisses(run, desk, page) {
  const sheet = make("div.sheet", { tabIndex: 0, ariaLabel: "Faults that got through" });
  const about = make(
    "p.faint",
    "Deliberate faults are put into this run's conversations, one at a time, to see whether your checks notice. " +
      "The bot is not called.",
  );
  fill(sheet, waitingNote("Trying faults… This can take a minute."));
  let isSearching = true;
  show("Could this miss a problem?", [about, sheet]).then(() => isSearching && ask("stop_search"));
  try {
    const found = await ask("misses", { run: run.id });
    const additions = new Additions(found.texts, desk, page);
    fill(
      sheet,
      drawSummary(found),
      found.offers.map((offer) => drawOffer(offer, additions)),
    );
  } catch (refusal) {
    fill(sheet, explain(refusal));
  }
  isSearching = false;
}

function drawSummary({ missed, caught, untried, offers }) {
  let verdict = `Yes: ${count(missed, "fault")} got through. Your checks caught ${caught || "none"}.`;
  if (!missed) verdict = caught ? "Your checks caught every fault that was tried." : "No fault could be tried.";
  return make(
    "div",
    { role: "status" },
    make("p", make("b", verdict)),
    offers.some(({ step }) => step) &&
      make("p", "Each step below would have caught one. Add it only if it says what you require."),
    untried > 0 &&
      make("p.stale", `Not tried: ${count(untried, "scenario")} that did not pass, or had no place for a fault.`),
  );
}

function drawOffer(offer, additions) {
  const { scenario, file, changes, step } = offer;
  const listed = changes.slice(0, CHANGES_LISTED).map((each) => make("li", each));
  const more = changes.length - listed.length;
  const trouble = make("div", { role: "alert" });
  // A disabled button would drop the keyboard's focus.
  const add = async () => {
    if (button.ariaDisabled === "true") return;
    Object.assign(button, { ariaDisabled: "true", textContent: "Adding…" });
    try {
      button.textContent = (await additions.add(offer)) ? "Added" : "Added, not saved yet";
    } catch (refusal) {
      Object.assign(button, { ariaDisabled: "false", textContent: ADD });
      fill(trouble, explain(refusal));
    }
  };
  const button = make("button", { type: "button", onclick: add }, ADD);
  return make(
    "article.finding-card",
    make("header", make("b", scenario), make("span.faint", file)),
    make("h3", "It still passes if:"),
    make("ul", listed, more > 0 && make("li.faint", `and ${more} more`)),
    step ? make("div.to-add", make("code", step), button) : make("p.faint", "No step was found that would catch this."),
    trouble,
  );
}

/** Puts steps into files, whose lines move as it does so. `texts` is what the offers' line numbers refer to. */
class Additions {
  #added = [];
  #inTurn = oneAtATime();

  constructor(texts, desk, page) {
    Object.assign(this, { texts, desk, page });
  }

  /** Whether the file was also saved. */
  add(offer) {
    return this.#inTurn(() => this.#add(offer));
  }

  async #add(offer) {
    const { file, step, after_line } = offer;
    const { editor } = this.desk;
    await this.page.open(file);
    if (editor.text !== this.texts[file])
      throw new Refusal({ message: `${file} has changed meanwhile.`, cure: "Close this, and ask again." });
    const above = this.#added.filter((each) => each.file === file && each.after_line <= after_line);
    const { to } = editor.line(after_line + above.flatMap((each) => each.step.split("\n")).length);
    const indent = indentOfLastStep(editor.text.slice(0, to));
    editor.replace({ from: to, to }, `\n${step.replace(/^/gm, indent)}`);
    this.#added.push(offer);
    this.texts[file] = editor.text;
    return this.page.save().catch(() => false);
  }
}

/** A step's table or doc string may stand further in than the step itself. */
const indentOfLastStep = (text) =>
  text
    .replace(/^[ \t]*("""|```)[^]*?^[ \t]*\1/gm, "")
    .split("\n")
    .findLast((line) => /^\s*[^\s|#]/.test(line))
    .match(/^\s*/)[0];
