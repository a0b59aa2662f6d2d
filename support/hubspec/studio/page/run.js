// One run, followed from its first event to its last.

import { ask } from "./api.js";
import { drawCard } from "./cards.js";
import { explain } from "./dialogs.js";
import { byId, count, fill, make, withCode } from "./dom.js";
import { outcomeIcon } from "./margin.js";

const POLL_MILLISECONDS = 150;
const WORST_LAST = ["not run", "skipped", "passed", "broken", "failed", "running"];
const isRed = (card) => card.outcome === "failed" || card.outcome === "broken";

export class Run {
  #cards = new Map();
  #facts = null;
  #ending = null;
  #staleNote = make("p.stale");
  isOver = false;

  /** `text` is what the file held when the run started, or null if that is not known. */
  constructor({ id, name }, text, { goTo, onProgress }) {
    Object.assign(this, { id, name, text, goTo, onProgress });
  }

  async follow() {
    fill(byId("cards"));
    this.#drawSummary();
    try {
      for (let seen = 0; !this.isOver;) {
        const { events, over } = await ask("progress", { run: this.id, after: seen });
        seen += events.length;
        this.isOver = over;
        if (events.length || over) this.#take(events);
        if (!over) await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      }
    } catch (refusal) {
      this.isOver = true;
      this.#take([{ ...refusal, event: "trouble", message: refusal.message }]);
    }
  }

  stop() {
    return ask("stop", { run: this.id });
  }

  /** Whether the results are of what the editor shows. If they are not, the panel says so. */
  describes(name, text) {
    const isEdited = this.text !== null && text !== this.text;
    if (name && name !== this.name)
      this.#staleNote.textContent = "These results are not of the file that is open.";
    else this.#staleNote.textContent = isEdited ? "You have edited the file since. Run it again." : "";
    return name === this.name && text === this.text;
  }

  /** By line. A line that several scenarios share shows the worst. */
  get outcomes() {
    const steps = [...this.#cards.values()].flatMap((card) => card.steps);
    steps.sort((a, b) => WORST_LAST.indexOf(a.outcome) - WORST_LAST.indexOf(b.outcome));
    return new Map(steps.map((step) => [step.line, step.outcome]));
  }

  #take(events) {
    const list = byId("cards");
    const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    const changed = new Set(events.map((event) => this.#apply(event)).filter(Boolean));
    if (this.isOver) this.#abandonUnfinished(changed);
    for (const card of changed) {
      card.element.className = `card ${card.outcome.replace(" ", "-")}`;
      fill(card.element, drawCard(card, { goTo: this.goTo, pageAddress: (page) => this.#address(page) }));
    }
    this.#drawSummary();
    const firstRed = this.isOver && [...this.#cards.values()].find(isRed);
    if (firstRed) {
      firstRed.element.scrollIntoView({ block: "start" });
      firstRed.element.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
    } else if (wasAtEnd) list.scrollTop = this.isOver ? 0 : list.scrollHeight;
    this.onProgress();
  }

  /** Gives the card that `event` changed, if any. */
  #apply(event) {
    if (event.event === "start") this.#facts = event;
    else if (event.event === "end") this.#facts = this.#ending = event;
    else if (event.event === "trouble") byId("cards").prepend(explain(event));
    if (!event.scenario) return null;
    const card = this.#cardFor(event.scenario);
    if (event.first) card.messages = []; // another trial, or another row
    if (event.steps) card.steps = event.steps;
    if (event.message) card.messages.push(event.message);
    if (event.result) {
      Object.assign(card, event.result);
      card.element.open = isRed(card) || this.#facts.planned === 1;
    }
    return card;
  }

  #cardFor(scenario) {
    if (!this.#cards.has(scenario.id)) {
      const element = byId("cards").appendChild(make("details", { open: true }));
      this.#cards.set(scenario.id, { scenario, element, outcome: "running", steps: [], messages: [] });
    }
    return this.#cards.get(scenario.id);
  }

  #abandonUnfinished(changed) {
    for (const card of this.#cards.values()) {
      if (card.outcome !== "running") continue;
      for (const part of [card, ...card.steps]) if (part.outcome === "running") part.outcome = "not run";
      changed.add(card);
    }
  }

  #drawSummary() {
    const [outcome, headline] = this.#verdict();
    const ending = this.isOver && this.#ending;
    const setting = this.#facts && ` on ${this.#facts.setting.Target}`;
    const faults = ending && !ending.stopped ? ending.faults : [];
    const report = make("div.report");
    fill(
      byId("summary"),
      make(
        `div.verdict.${outcome}`,
        outcomeIcon(outcome),
        make("h2", headline),
        ending && this.#reportButton(report),
      ),
      make("p.faint", this.name, setting),
      faults.map((fault) => make("p", withCode(fault))),
      this.#staleNote,
      report,
    );
    fill(byId("caveats"), ending && ending.caveats.join(" "));
  }

  #verdict() {
    if (!this.isOver) {
      const done = [...this.#cards.values()].filter((card) => card.outcome !== "running").length;
      const planned = this.#facts?.planned;
      return ["running", planned > 1 ? `Running: ${done} of ${count(planned, "scenario")} done` : "Running…"];
    }
    if (!this.#ending) return ["broken", "No result"];
    const { passed, counts, stopped } = this.#ending;
    if (passed) return ["passed", counts];
    const hasFailure = [...this.#cards.values()].some((card) => card.outcome === "failed");
    return [hasFailure ? "failed" : "broken", stopped ? `Stopped: ${counts}` : counts];
  }

  /** Building takes a while, after which a browser may refuse to open a tab. So a link stays too. */
  #reportButton(place) {
    const button = make("button", "Open report");
    button.onclick = async () => {
      button.disabled = true;
      fill(place, make("p", "Building the Allure report. The first time, this can take a minute or two."));
      try {
        const { page, why } = await ask("report", { run: this.id });
        const link = make("a", { href: this.#address(page), target: "_blank", rel: "noopener" });
        fill(
          place,
          make(
            "p",
            withCode(why),
            " ",
            fill(link, why ? "Open the transcripts instead" : "Open the Allure report"),
          ),
        );
        if (!why) link.click();
      } catch (refusal) {
        fill(place, explain(refusal));
      }
      button.disabled = false;
    };
    return button;
  }

  #address(page = "") {
    return `/runs/${this.id}/${page.split("/").map(encodeURIComponent).join("/")}`;
  }
}
