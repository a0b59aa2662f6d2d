// What `hubspec check` says about the text in the editor, each with a way to put it right.

import { ask } from "./api.js";
import { explain } from "./dialogs.js";
import { byId, count, make, refill, withCode } from "./dom.js";
import { reading } from "./gherkin.js";

const QUOTES = /"(?:\\.|[^"\\])*"/g;
const INDENT_AND_COMMENT = /^(\s*)(?:"(?:\\.|[^"\\])*"|“[^”]*”|.)*?(\s+#.*|)$/s;

export class Findings {
  constructor(desk, { onOpenBook }) {
    Object.assign(this, { desk, editor: desk.editor, onOpenBook, panel: byId("findings") });
  }

  /** What is shown is about older text, until the next check. */
  expire() {
    this.panel.ariaBusy = "true";
  }

  async check() {
    const { name } = this.desk;
    if (!name) return;
    const { text } = this.editor;
    const profile = byId("profile").value;
    const isCurrent = () => name === this.desk.name && text === this.editor.text && profile === byId("profile").value;
    try {
      const answer = await ask("check", { name, text, profile });
      if (!isCurrent()) return;
      this.editor.showCheck(answer);
      this.#show(answer.findings);
    } catch (refusal) {
      refill(this.panel, explain(refusal));
      if (refusal.kind === "gone") throw refusal;
    }
    this.panel.ariaBusy = "false";
  }

  #show(findings) {
    const heading = findings.length
      ? make("h3.failed", `${count(findings.length, "thing")} to put right`)
      : make("h3", "The wording is fine");
    refill(
      this.panel,
      heading,
      findings.map((finding) => this.#entry(finding)),
    );
  }

  #entry({ line, message, suggestion, replacement, related }) {
    const place = line > 0 && make("button.link", { onclick: () => this.editor.goTo(line) }, `Line ${line}`);
    const advice =
      replacement === null ? [this.#related(line, related), this.#advice(suggestion)] : this.#offer(line, replacement);
    return make("div.finding", place, make("div", make("p", withCode(message)), advice));
  }

  #advice(suggestion) {
    const inPage = (text) =>
      text.includes("hubspec phrases")
        ? make("button.link", { onclick: this.onOpenBook }, "Look in the phrase book")
        : text && make("p.faint", withCode(text));
    return suggestion.split("\n").map(inPage);
  }

  /** They may mean the opposite of the author's step. So their quotes are empty, and no click alone makes one run. */
  #related(number, examples) {
    const { text: checked, number: inFile } = this.editor.line(number);
    const { keyword } = this.editor.state.field(reading).lines[inFile - 1];
    if (!keyword || !examples.length) return null;
    const [, indent, comment] = checked.match(INDENT_AND_COMMENT);
    const choice = (example) => {
      const step = (value) => example.replace(/^\w+/, keyword).replace(QUOTES, `"${value}"`);
      const use = () => {
        const line = this.editor.line(number);
        if (line.text !== checked) return;
        this.editor.replace(line, indent + step("") + comment);
        this.editor.selectValue(line.from, indent + step(""));
      };
      const button = make("button", { value: checked, ariaLabel: `Choose: ${step("…")}`, onclick: use }, "Choose");
      return make("div.related", make("code", step("…")), button);
    };
    const caution = make("p.faint", "These steps are related. Choose one only if it says what you mean.");
    return [caution, examples.map(choice)];
  }

  #offer(number, replacement) {
    const checked = this.editor.line(number).text;
    const use = () => {
      const line = this.editor.line(number);
      if (line.text === checked) this.editor.replace(line, replacement);
    };
    const button = make("button.primary", { value: checked, onclick: use }, "Use this");
    return make("div.offer", make("span.faint", "Did you mean"), make("code", replacement.trim()), button);
  }
}
