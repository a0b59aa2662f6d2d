// Starting and stopping runs, and what can be done with one that is over.

import { ask } from "./api.js";
import { showChanges } from "./changes.js";
import { choose, clearNotice, explain, show } from "./dialogs.js";
import { byId, count, fill, make, when, withCode } from "./dom.js";
import { outcomeIcon, waitingNote } from "./margin.js";
import { showMisses } from "./misses.js";
import { describeProfile } from "./profiles.js";
import { Run } from "./run.js";

const CLEAN_UP_MILLISECONDS = 5000;
const MINE = "/"; // which no folder is called

export class Results {
  #run = null;
  #isStarting = false;

  /** `page` can `save` the open file, `open` another, `showResults`, and name the `features`. */
  constructor(desk, page) {
    Object.assign(this, { desk, editor: desk.editor, page });
    byId("run").onclick = () => this.start(0);
    byId("run-here").onclick = () => this.editor.runHere();
    byId("run-more").onclick = () => this.#runMore();
    byId("stop").onclick = () => this.#stop();
    byId("earlier").onclick = () => this.#openEarlier();
  }

  get #isRunning() {
    return Boolean(this.#run && !this.#run.isOver);
  }

  drawButtons() {
    byId("run").disabled = !this.desk.name || this.#isStarting;
    byId("run-here").disabled = this.#isStarting || this.#isRunning;
    byId("run-more").disabled = byId("earlier").disabled = this.#isStarting || this.#isRunning;
    byId("run").hidden = byId("run-more").hidden = this.#isRunning;
    byId("stop").hidden = !this.#isRunning;
  }

  /** Whether the results are of the text in the editor. If they are not, the panel says so. */
  describeEditor() {
    return this.#run?.describes(this.desk.name, this.editor.text);
  }

  drawOutcomes() {
    this.editor.showOutcomes(this.describeEditor() ? this.#run.outcomesIn(this.desk.name) : new Map());
  }

  /** Shows the last results after a reload, and follows a run that another tab has started. */
  async catchUp({ latest }) {
    const isWanted = () => !this.#isStarting && !this.#isRunning && (!this.#run || latest.is_running);
    if (!latest || !isWanted()) return;
    const handle = await ask("reopen", { run: latest.id });
    if (isWanted()) this.#follow(handle);
  }

  /** Runs the scenario that `line` is part of, or with 0 the whole file. */
  async start(line) {
    if (this.desk.name) await this.#runWithProfile("run", () => ({ name: this.desk.name, line }));
  }

  #runWithProfile(action, what = () => ({})) {
    return this.#begin(() => describeProfile() && ask(action, { ...what(), profile: byId("profile").value }));
  }

  /** Saves the open file, and follows the run that `request` starts. */
  async #begin(request) {
    if (this.#isStarting || this.#isRunning) return;
    this.#isStarting = true;
    this.drawButtons();
    try {
      clearNotice();
      const started = (await this.#saveOpenFile()) && (await request());
      if (started) this.#follow(started);
    } finally {
      this.#isStarting = false;
      this.drawButtons();
      if (!this.#isRunning) ask("overview").then((overview) => this.catchUp(overview));
    }
  }

  async #saveOpenFile() {
    await this.desk.refresh().catch(() => {}); // saving says what became of the file
    return !this.desk.name || this.page.save();
  }

  #follow(handle) {
    const goTo = async (name, line) => {
      if (this.desk.name !== name) await this.page.open(name);
      this.editor.goTo(line);
    };
    const onProgress = () => {
      this.drawOutcomes();
      this.drawButtons();
      if (run.hasRecord) this.#drawActions(run);
      if (run.isOver) this.page.onRunOver();
    };
    const run = new Run(handle, { goTo, onProgress });
    this.#run = run;
    Object.assign(byId("stop"), { textContent: "Stop", disabled: false });
    fill(byId("run-actions"));
    this.page.showResults();
    onProgress();
    run.follow();
  }

  /** Stopping twice cuts the clean-up short, which a double click must not do. */
  #stop() {
    const stopped = this.#run;
    Object.assign(byId("stop"), { textContent: "Stopping…", disabled: true });
    const insist = () =>
      this.#run === stopped && Object.assign(byId("stop"), { textContent: "Stop now", disabled: false });
    setTimeout(insist, CLEAN_UP_MILLISECONDS);
    return stopped.stop();
  }

  async #runMore() {
    const sizes = new Map([["", 0]]);
    for (const parts of this.page.features().map((name) => name.split("/")))
      for (const folder of parts.map((_, n) => parts.slice(0, n).join("/")))
        sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
    const samples = (await ask("samples")).length;
    const entry = (value, words, size) => ({ value, label: [make("div", words), make("span.faint", count(size, "feature"))] });
    const entries = [...sizes].map(([folder, size]) => entry(folder, folder ? `The folder ${folder}` : "Everything", size));
    const mine = sizes.get("") - samples;
    if (samples && mine > 0) entries.unshift(entry(MINE, "My own features, without the samples", mine));
    const folders = choices("What to run", entries);
    const unsaved = this.desk.unsaved.filter((name) => name !== this.desk.name);
    const warning = unsaved.length > 0 && make("p.stale", `Unsaved text is left out: ${unsaved.join(", ")}`);
    if (!(await choose("Run several features", [folders, warning], { yes: "Run" }))) return;
    const name = chosenIn(folders);
    await (name === MINE ? this.#runWithProfile("run_mine") : this.#runWithProfile("run", () => ({ name })));
  }

  async #openEarlier() {
    const runs = await ask("earlier");
    if (!runs.length) return show("Earlier runs", make("p", "Nothing has run yet."));
    const entry = ({ id, name, started, profile, is_recheck, passed, counts }) => ({
      value: id,
      label: [
        outcomeIcon(passed ? "passed" : "failed"),
        make(
          "div",
          make("b", counts),
          make("p.faint", `${name} on ${profile}`, is_recheck && ", without calling the bot"),
        ),
        make("span.faint", when(started)),
      ],
    });
    const list = choices("Earlier runs", runs.map(entry));
    if (await choose("Earlier runs", list, { yes: "Show its results" }))
      this.#follow(await ask("reopen", { run: chosenIn(list) }));
  }

  #drawActions(run) {
    const place = make("div.report");
    const button = (label, title, onclick) => make("button", { title, onclick }, label);
    fill(
      byId("run-actions"),
      button("Recheck these replies", "Try your edited checks on these conversations, without calling the bot", () =>
        this.#begin(() => ask("recheck", { run: run.id })),
      ),
      button("What changed?", "Compare with the run before", () => showChanges(run)),
      run.hasPass &&
        button("Could this miss a problem?", "See which deliberate faults your checks let through", async () => {
          if (await this.#saveOpenFile()) showMisses(run, this.desk, this.page);
        }),
      button("Report", "Open or download the report", () => drawReport(run, place)),
      place,
    );
  }
}

/** Radio buttons, of which the first is chosen. */
function choices(ariaLabel, entries) {
  const radio = ({ value, label }, n) =>
    make("label", make("input", { type: "radio", name: "choice", value, checked: n === 0 }), label);
  return make("fieldset.choices", { ariaLabel }, entries.map(radio));
}

const chosenIn = (list) => list.querySelector(":checked").value;

async function drawReport(run, place) {
  fill(place, waitingNote("Building the Allure report. The first time, this can take a minute or two."));
  try {
    const { page, why, folder, file } = await ask("report", { run: run.id });
    const link = { href: run.address(page), target: "_blank", rel: "noopener" };
    fill(
      place,
      why && make("p", withCode(why)),
      make(
        "p",
        make("a", link, why ? "Open the transcripts instead" : "Open the Allure report"),
        " · ",
        make("a", { href: run.address("report.zip"), download: file }, "Download to pass on"),
      ),
      make("p.faint", "It is kept in ", make("code", folder)),
    );
  } catch (refusal) {
    fill(place, explain(refusal));
  }
}
