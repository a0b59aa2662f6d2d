// Enter, Tab and the closing quote. None of them changes what was typed: an offer is taken only once it is chosen.

import { indentOf, lastLineOf, reading } from "./gherkin.js";
import { EditorView, acceptCompletion, completionStatus, keymap } from "./vendor/codemirror.js";

export const typing = [
  keymap.of([
    { key: "Tab", run: (view) => acceptCompletion(view) || toEndOfStep(view) },
    { key: "Enter", run: (view) => endStep(view) || newLine(view) },
  ]),
  EditorView.inputHandler.of(overClosingQuote),
];

/** The line of the step in whose words the cursor or the selection is, if there is one. */
function stepAround(state) {
  const { from, to } = state.selection.main;
  const line = state.doc.lineAt(from);
  const isInside = from > line.from + indentOf(line).length && to <= line.to;
  return isInside && state.field(reading).lines[line.number - 1].kind === "step" ? line : null;
}

/** With nothing left to do, Tab leaves the editor as it leaves any field. */
function toEndOfStep(view) {
  const { from, to } = view.state.selection.main;
  const anchor = stepAround(view.state)?.to ?? to;
  if (completionStatus(view.state) !== "active" && (anchor === from || !stepAround(view.state))) return false;
  view.dispatch({ selection: { anchor }, userEvent: "select" });
  return true;
}

/** Half a step means nothing, so Enter in the middle of one starts a line under the whole of it. */
function endStep(view) {
  const { state } = view;
  const line = stepAround(state);
  const { from } = state.selection.main;
  if (!line || from === line.to) return false;
  const { keywords, lines } = state.field(reading);
  const [before, after] = [state.sliceDoc(line.from, from), state.sliceDoc(from, line.to).trimStart()];
  const startsStep = Object.keys(keywords.steps).some((word) => after.startsWith(`${word} `));
  if (startsStep && !isInQuotes(before) && state.selection.main.empty) return false; // two steps on one line
  const { to } = state.doc.line(lastLineOf(line.number, lines));
  const insert = `\n${indentOf(line)}`;
  view.dispatch({
    changes: { from: to, insert },
    selection: { anchor: to + insert.length },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
}

/** Indented like the line above, or further under a heading. */
function newLine(view) {
  const { from } = view.state.selection.main;
  const line = view.state.doc.lineAt(from);
  const opens = from === line.to && view.state.field(reading).lines[line.number - 1].kind === "heading";
  const indent = indentOf(line).slice(0, from - line.from) + (opens ? "  " : "");
  view.dispatch(view.state.replaceSelection(`\n${indent}`), { scrollIntoView: true, userEvent: "input" });
  return true;
}

/** An offer brings its closing quote, and an author who types one too does not want two. */
function overClosingQuote(view, from, to, text) {
  const { state } = view;
  const line = stepAround(state);
  if (!line || text !== '"' || from !== to || state.sliceDoc(to, to + 1) !== '"') return false;
  const before = state.sliceDoc(line.from, from);
  if (!isInQuotes(before) || before.endsWith("\\") || isInQuotes(line.text)) return false;
  view.dispatch({ selection: { anchor: to + 1 }, userEvent: "select" });
  return true;
}

const isInQuotes = (before) => before.replace(/\\./g, "").split('"').length % 2 === 0;
