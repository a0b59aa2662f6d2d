// The editor. Each open file has a state of its own, with its text and its undo history.

import { complete } from "./completion.js";
import { reading, setKeywords, wordFor } from "./gherkin.js";
import { margin, setOutcomes } from "./margin.js";
import * as cm from "./vendor/codemirror.js";

const STEP_INDENT = "    ";

export class Editor {
  constructor(parent, { onChange, onRunLine }) {
    const runHere = () => {
      onRunLine(Math.min(this.cursorLine.number, this.lastWrittenLine.number));
      return true;
    };
    this.extensions = [
      cm.EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
      cm.EditorView.contentAttributes.of({ "aria-label": "Feature text" }),
      cm.EditorView.lineWrapping,
      cm.EditorView.updateListener.of((update) => update.docChanged && onChange()),
      reading,
      cm.lineNumbers(),
      margin(onRunLine),
      cm.history(),
      cm.highlightActiveLine(),
      cm.highlightSpecialChars(),
      cm.autocompletion({ override: [complete], icons: false }),
      cm.keymap.of([
        { key: "Tab", run: cm.acceptCompletion },
        { key: "Enter", run: newLine },
        { key: "Mod-Enter", run: runHere },
        ...cm.defaultKeymap,
        ...cm.historyKeymap,
      ]),
    ];
    this.view = new cm.EditorView({ parent, state: this.newState("") });
  }

  newState(text) {
    return cm.EditorState.create({ doc: text, extensions: this.extensions });
  }

  get state() {
    return this.view.state;
  }

  get cursorLine() {
    return this.state.doc.lineAt(this.state.selection.main.head);
  }

  get lastWrittenLine() {
    return this.state.doc.lineAt(this.text.trimEnd().length);
  }

  get isCompleting() {
    return cm.completionStatus(this.state) === "active";
  }

  show(state) {
    this.view.setState(state);
    this.view.focus();
  }

  /** As an edit of its own, so that Undo brings back what was there. */
  replace({ from, to }, insert) {
    const selection = { anchor: from + insert.length };
    this.view.dispatch({
      changes: { from, to, insert },
      selection,
      annotations: cm.isolateHistory.of("full"),
    });
    this.view.focus();
  }

  goTo(number) {
    const { to } = this.line(number);
    this.view.dispatch({ selection: { anchor: to }, scrollIntoView: true });
    this.view.focus();
  }

  line(number) {
    return this.state.doc.line(Math.min(Math.max(number, 1), this.state.doc.lines));
  }

  /** On a line of its own under the step at the cursor or, with the cursor above every step, at the end. */
  addStep(example) {
    const { keywords, lines } = this.state.field(reading);
    const isPlace = (line) => line.kind === "step" || /^(scenario|background)/.test(line.role ?? "");
    let number = this.cursorLine.number;
    if (!lines.slice(0, number).some(isPlace)) number = this.lastWrittenLine.number;
    while (["row", "string"].includes(lines[number]?.kind)) number++;
    const line = this.line(number);
    const step = example.replace(/^\w+/, (keyword) => wordFor(keyword.toLowerCase(), keywords) ?? keyword);
    const indent = lines[number - 1].kind === "step" ? indentOf(line) : STEP_INDENT;
    const text = step.replace(/^/gm, indent);
    if (line.text.trim()) this.replace({ from: line.to, to: line.to }, `\n${text}`);
    else this.replace(line, text);
    this.view.dispatch({ scrollIntoView: true });
  }

  get text() {
    return this.state.doc.toString();
  }

  showCheck({ findings, keywords }) {
    const underline = (finding) => {
      const line = this.line(finding.line);
      return {
        from: line.from + indentOf(line).length,
        to: line.to,
        severity: "error",
        message: finding.message,
      };
    };
    const diagnostics = findings.filter((finding) => finding.line).map(underline);
    this.view.dispatch(cm.setDiagnostics(this.state, diagnostics), { effects: setKeywords.of(keywords) });
  }

  showOutcomes(outcomes) {
    const inFile = [...outcomes].filter(([line]) => line >= 1 && line <= this.state.doc.lines);
    this.view.dispatch({ effects: setOutcomes.of(new Map(inFile)) });
  }
}

const indentOf = (line) => line.text.match(/^\s*/)[0];

/** Indented like the line above, or further under a heading. */
function newLine(view) {
  const { from } = view.state.selection.main;
  const line = view.state.doc.lineAt(from);
  const opens = from === line.to && view.state.field(reading).lines[line.number - 1].kind === "heading";
  const indent = indentOf(line).slice(0, from - line.from) + (opens ? "  " : "");
  view.dispatch(view.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
  return true;
}
