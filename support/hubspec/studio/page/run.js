// One run, followed from its first event to its last.

import { ask } from "./api.js";
import { drawCard } from "./cards.js";
import { explain } from "./dialogs.js";
import { byId, count, fill, make, pause, when, withCode } from "./dom.js";
import { outcomeIcon } from "./margin.js";

const POLL_MILLISECONDS = 150;
const RETRY_MILLISECONDS = 1000;
const RETRIES = 30;
const WORST_LAST = ["not run", "skipped", "passed", "broken", "failed", "running"];
const isRed = (card) => card.outcome === "failed" || card.outcome === "broken";
const isFile = (name) => /\.feature$/i.test(name);

export class Run {
  #cards = new Map();
  #failures = [];
  #facts = null;
  #ending = null;
  #staleNote = make("p.stale");
  #failedAsks = 0;
  isOver = false;

  /** `texts` is what each of its files held when it started, as far as that is known. */
  constructor({ id, name, texts }, { goTo, onProgress }) {
    Object.assign(this, { id, name, texts, goTo, onProgress });
  }

  /** Whether it ended with a record that can be compared, checked again or passed on. */
  get hasRecord() {
    return this.isOver && Boolean(this.#ending);
  }

  get hasPass() {
    return Boolean(this.#ending?.has_pass);
  }

  get files() {
    return new Set([...this.#cards.values()].map((card) => card.scenario.file));
  }

  async follow() {
    fill(byId("cards"));
    this.#drawSummary();
    try {
      for (let seen = 0; !this.isOver;) {
        const { events, over } = await this.#progress(seen);
        seen += events.length;
        this.isOver = over;
        if (events.length || over) this.#take(events);
        if (!over) await pause(POLL_MILLISECONDS);
      }
    } catch (refusal) {
      this.isOver = true;
      this.#take([{ ...refusal, event: "trouble", message: refusal.message }]);
    }
  }

  /** A lost request says nothing about the run, which goes on without the page. */
  async #progress(after) {
    try {
      const progress = await ask("progress", { run: this.id, after });
      if (this.#failedAsks) {
        this.#failedAsks = 0;
        this.#drawSummary();
      }
      return progress;
    } catch (refusal) {
      if (refusal.kind !== "gone" || ++this.#failedAsks > RETRIES) throw refusal;
      this.#drawSummary();
      await pause(RETRY_MILLISECONDS);
      return this.#progress(after);
    }
  }

  stop() {
    return ask("stop", { run: this.id });
  }

  /** Whether the results are of what the editor shows. If they are not, the panel says so. */
  describes(name, text) {
    const isEdited = name in this.texts && text !== this.texts[name];
    if (name && !(name in this.texts) && !this.files.has(name))
      this.#staleNote.textContent = "These results are not of the file that is open.";
    else this.#staleNote.textContent = isEdited ? "You have edited the file since." : "";
    return text === this.texts[name];
  }

  /** By line of that file. A line that several scenarios share shows the worst. */
  outcomesIn(name) {
    const steps = [...this.#cards.values()].flatMap((card) => (card.scenario.file === name ? card.steps : []));
    steps.sort((a, b) => WORST_LAST.indexOf(a.outcome) - WORST_LAST.indexOf(b.outcome));
    return new Map(steps.map((step) => [step.line, step.outcome]));
  }

  #take(events) {
    const list = byId("cards");
    const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    const changed = new Set(events.map((event) => this.#apply(event)).filter(Boolean));
    if (this.isOver) this.#abandonUnfinished(changed);
    const tools = { goTo: this.goTo, pageAddress: (page) => this.address(page), namesFile: !isFile(this.name) };
    for (const card of changed) {
      card.element.className = `card ${card.outcome.replace(" ", "-")}`;
      fill(card.element, drawCard(card, tools));
    }
    this.#drawSummary();
    this.onProgress(); // which may add buttons, and so leave the list less room
    if (this.isOver) {
      list.scrollTop = 0;
      list.querySelector(".card[open] .problem")?.scrollIntoView({ block: "nearest" });
    } else if (wasAtEnd) list.scrollTop = list.scrollHeight;
  }

  /** Gives the card that `event` changed, if any. */
  #apply(event) {
    if (event.event === "start") this.#facts = event;
    else if (event.event === "end") this.#facts = this.#ending = event;
    else if (event.event === "trouble") byId("cards").prepend(explain(event));
    if (!event.scenario) return null;
    const card = this.#cardFor(event.scenario);
    if (event.first) Object.assign(card, { messages: [], begun: card.begun + 1 }); // another trial or row
    if (event.steps) card.steps = event.steps;
    if (event.message) card.messages.push(event.message);
    if (event.result) {
      Object.assign(card, event.result);
      card.element.open = this.#facts.planned === 1;
      if (isRed(card)) this.#putWithFailures(card);
    }
    return card;
  }

  /** Failures come first. Only the first is open, so that the others are seen too. */
  #putWithFailures({ element }) {
    const last = this.#failures.at(-1);
    if (last) last.after(element);
    else byId("cards").prepend(element);
    element.open = !last;
    this.#failures.push(element);
  }

  #cardFor(scenario) {
    if (!this.#cards.has(scenario.id)) {
      const element = byId("cards").appendChild(make("details", { open: true }));
      this.#cards.set(scenario.id, { scenario, element, outcome: "running", begun: 0, steps: [], messages: [] });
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
    const { Profile: profile, Target: target = "" } = this.#facts?.setting ?? {};
    const setting = profile && ` on ${profile}`;
    const faults = ending && !ending.stopped ? ending.faults : [];
    const started = this.#facts && ` · ${when(this.#facts.started)}`;
    fill(
      byId("summary"),
      make(`div.verdict.${outcome}`, outcomeIcon(outcome), make("h2", headline)),
      this.#facts?.is_recheck && make("p.stale", make("b", "The bot was not asked."), " These are its earlier replies."),
      make("p.faint", { title: target }, this.name, setting, started),
      !this.isOver && this.#failedAsks > 0 && make("p.stale", "The studio does not answer. Trying again…"),
      ending?.left_out > 0 && make("p.faint", `${count(ending.left_out, "more row")} not listed here.`),
      faults.map((fault) => make("p", withCode(fault))),
      this.#staleNote,
    );
    fill(byId("caveats"), ending && ending.caveats.join(" "));
  }

  #verdict() {
    if (!this.isOver) {
      const done = [...this.#cards.values()].filter((card) => card.outcome !== "running").length;
      const planned = this.#facts?.planned;
      if (planned > 1) return ["running", `Running: ${done} of ${count(planned, "scenario")} done`];
      const begun = [...this.#cards.values()][0]?.begun;
      return ["running", begun > 1 ? `Running: ${count(begun - 1, "conversation")} done` : "Running…"];
    }
    if (!this.#ending) return ["broken", "No result"];
    const { passed, counts, stopped } = this.#ending;
    if (passed) return ["passed", counts];
    const hasFailure = [...this.#cards.values()].some((card) => card.outcome === "failed");
    return [hasFailure ? "failed" : "broken", stopped ? `Stopped: ${counts}` : counts];
  }

  address(page = "") {
    return `/runs/${this.id}/${page.split("/").map(encodeURIComponent).join("/")}`;
  }
}
