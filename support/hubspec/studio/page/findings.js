// What `hubspec check` says about the text in the editor, each with a way to put it right.

import { ask } from "./api.js";
import { explain } from "./dialogs.js";
import { byId, count, make, refill, withCode } from "./dom.js";
import { reading } from "./gherkin.js";

const QUOTES = /"(?:\\.|[^"\\])*"/g;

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
    const isCurrent = () => name === this.desk.name && text === this.editor.text;
    try {
      const answer = await ask("check", { name, text, profile: byId("profile").value });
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

  /** Steps that may mean something else than the author's, so none is put forward. */
  #related(number, examples) {
    const checked = this.editor.line(number).text;
    const { keyword } = this.editor.state.field(reading).lines[this.editor.line(number).number - 1];
    if (!keyword || !examples.length) return null;
    const [, indent, written, comment] = checked.match(/^(\s*)((?:"(?:\\.|[^"\\])*"|“[^”]*”|.)*?)(\s+#.*|)$/);
    const choice = (example) => {
      const step = withQuotesOf(written, example.replace(/^\w+/, keyword));
      const use = () => {
        const line = this.editor.line(number);
        if (line.text !== checked) return;
        this.editor.replace(line, indent + step + comment);
        if (!step.match(QUOTES)?.every((quote) => written.includes(quote))) this.editor.selectValue(line.from, indent + step);
      };
      const button = make("button", { value: checked, ariaLabel: `Choose: ${step}`, onclick: use }, "Choose");
      return make("div.related", make("code", step), button);
    };
    return [make("p.faint", "These steps are related. Choose one only if it says what you mean."), examples.map(choice)];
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

/** The author's own texts in place of the example's, if there are as many. */
function withQuotesOf(written, example) {
  const own = written.match(QUOTES) ?? [];
  return own.length === example.match(QUOTES)?.length ? example.replace(QUOTES, () => own.shift()) : example;
}
