// The phrase book: every step that the chosen profile can run, shown by example.

import { ask } from "./api.js";
import { learnPhrases } from "./completion.js";
import { explain } from "./dialogs.js";
import { afterPause, byId, count, make, refill, withCode } from "./dom.js";

export class Book {
  #cast = null;
  #readings = 0;

  /** `page` can `create` a feature, for when none is open. */
  constructor(desk, page) {
    Object.assign(this, { desk, editor: desk.editor, page });
    byId("book-search").oninput = afterPause(120, () => this.draw());
    byId("new-scenario").onclick = () => (desk.name ? this.editor.addScenario() : page.create());
  }

  /** After the profile, the project's steps or what runs have seen may have changed. */
  async reload() {
    const reading = ++this.#readings;
    const profile = byId("profile").value;
    const questions = [ask("phrases", { words: "", profile }), ask("cast", { profile })];
    // The findings say so if the project's steps cannot be loaded.
    const [entries, cast] = await Promise.all(questions).catch(() => []);
    if (reading !== this.#readings) return;
    if (entries) learnPhrases(entries, (this.#cast = cast));
    await this.draw();
  }

  async draw() {
    if (byId("book-panel").hidden) return;
    const question = () => ({ words: byId("book-search").value, profile: byId("profile").value });
    const { words, profile } = question();
    let content;
    try {
      const entries = await ask("phrases", { words, profile });
      const nothing = make("p.empty", `No phrase that this profile can run is about “${words}”.`);
      content = [this.#aboutTarget(), entries.length ? this.#sections(entries, words) : nothing];
    } catch (refusal) {
      content = explain(refusal);
    }
    if (words === question().words && profile === question().profile) refill(byId("book"), content);
  }

  #aboutTarget() {
    const { agents = [], tools = [], left_out: leftOut } = this.#cast ?? {};
    return make(
      "div.cast.faint",
      agents.length > 1 && make("p", `Agents: ${agents.join(", ")}`),
      tools.length > 0 && make("p", `Tools: ${tools.join(", ")}`),
      leftOut > 0 && make("p", `Left out: ${count(leftOut, "phrase")} that this profile cannot run.`),
    );
  }

  /** The whole book opens with the everyday phrases. What a search finds stands under its own topic. */
  #sections(entries, words) {
    const heading = (entry) => (entry.everyday && !words.trim() ? "Everyday phrases" : entry.section);
    return [...new Set(entries.map(heading))].map((section) => [
      make("h3", section),
      entries.filter((entry) => heading(entry) === section).map((entry) => this.#phrase(entry)),
    ]);
  }

  #phrase(entry) {
    return make(
      "div.phrase",
      entry.samples.map((sample) => this.#example(sample)),
      entry.summary && make("p.faint", withCode(entry.summary)),
    );
  }

  #example(example) {
    const onclick = async () => (this.desk.name || (await this.page.create())) && this.editor.addStep(example);
    const button = make("button", { ariaLabel: `Add: ${example.split("\n")[0]}`, onclick }, "Add");
    return make("div.example", make("pre", coloured(example)), button);
  }
}

function coloured(example) {
  const [, keyword, rest] = example.match(/^(\S+)(.*)$/s);
  const parts = rest.split(/("[^"]*")/).map((part, n) => (n % 2 ? make("span.g-string", part) : part));
  return [make("span.g-keyword", keyword), parts];
}
