// The editor. Each open file has a state of its own, with its text and its undo history.

import { completion } from "./completion.js";
import { TITLE, indentOf, reading, setKeywords } from "./gherkin.js";
import { margin, setOutcomes } from "./margin.js";
import { scenarioChange, stepChange } from "./placing.js";
import { typing } from "./typing.js";
import * as cm from "./vendor/codemirror.js";

export class Editor {
  constructor(parent, { onChange, onRunLine }) {
    this.runHere = () => {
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
      completion,
      typing,
      cm.keymap.of([{ key: "Mod-Enter", run: this.runHere }, ...cm.defaultKeymap, ...cm.historyKeymap]),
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

  /** Near the cursor, where it is valid. Its first value is selected, to be typed over. */
  addStep(example) {
    if (!stepChange(this.state, example)) this.addScenario();
    const change = stepChange(this.state, example);
    this.replace(change, change.insert);
    this.selectValue(change.from, change.insert);
  }

  addScenario() {
    const change = scenarioChange(this.state);
    this.replace(change, change.insert);
    this.view.dispatch({ selection: change.title, scrollIntoView: true });
  }

  /** The first quoted text of the `step` that starts at `from`. */
  selectValue(from, step) {
    const [anchor, head] = step.match(/^\s*[^"\n]*"([^"\n]*)"/d)?.indices[1].map((at) => from + at) ?? [];
    this.view.dispatch({ selection: head && { anchor, head }, scrollIntoView: true });
  }

  setTitle(title) {
    const [from, to] = this.text.match(TITLE)?.indices[1] ?? [];
    if (from) this.replace({ from, to }, ` ${title}`);
    else this.replace({ from: 0, to: 0 }, `Feature: ${title}\n`);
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

/** Somebody else's change, which Undo leaves alone. It touches as few lines as it can, and the cursor stays. */
export function withTextOf(state, text) {
  const [old, fresh] = [state.doc.toString(), text].map((each) => each.match(/[^\n]*\n|[^\n]+/g) ?? []);
  let from = 0;
  let to = state.doc.length;
  for (; old.length && old[0] === fresh[0]; fresh.shift()) from += old.shift().length;
  for (; old.length && old.at(-1) === fresh.at(-1); fresh.pop()) to -= old.pop().length;
  const { head } = state.selection.main;
  const selection = from < head && head < to ? { anchor: Math.min(head, text.length) } : undefined;
  const annotations = cm.Transaction.addToHistory.of(false);
  return state.update({ changes: { from, to, insert: fresh.join("") }, selection, annotations });
}
