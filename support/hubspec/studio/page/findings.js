// What `hubspec check` says about the text in the editor, each with a way to put it right.

import { ask } from "./api.js";
import { explain } from "./dialogs.js";
import { byId, count, make, refill, withCode } from "./dom.js";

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
    const { text } = this.editor;
    const isCurrent = () => name === this.desk.name && text === this.editor.text;
    try {
      const answer = await ask("check", { name, text });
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

  #entry({ line, message, suggestion, replacement }) {
    const place = line > 0 && make("button.link", { onclick: () => this.editor.goTo(line) }, `Line ${line}`);
    const advice = replacement === null ? this.#advice(suggestion) : this.#offer(line, replacement);
    return make("div.finding", place, make("div", make("p", withCode(message)), advice));
  }

  #advice(suggestion) {
    if (!suggestion.includes("hubspec phrases")) return suggestion && make("p.faint", withCode(suggestion));
    return make("button.link", { onclick: this.onOpenBook }, "Look in the phrase book");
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
