// Enough of Gherkin to colour it. Whether it is right is for `hubspec check` to say.

import { Decoration, EditorView, StateEffect, StateField } from "./vendor/codemirror.js";

const ENGLISH = {
  headings: { Feature: "feature", Background: "background", Scenario: "scenario", Examples: "examples" },
  steps: { Given: "given", When: "when", Then: "then", And: "and", But: "and" },
};
const VALUES = /"[^"]*"|“[^”]*”|<[^<>]+>|\b\d+(?:\.\d+)?\b/g;
const FENCE = /^("""|```)/;

/** The keywords of the file's language, as the server gives them. */
export const setKeywords = StateEffect.define();

/** `lines` has, for each line, its `kind` and perhaps its `keyword` and `role`: "scenario", "then"...
 * An And `carriesOn`, and has the role of the step before. */
export const reading = StateField.define({
  create: (state) => read(state.doc, ENGLISH),
  update(value, transaction) {
    const keywords = transaction.effects.find((effect) => effect.is(setKeywords))?.value;
    return keywords || transaction.docChanged ? read(transaction.newDoc, keywords ?? value.keywords) : value;
  },
  provide: (field) => EditorView.decorations.from(field, (value) => value.decorations),
});

export const isScenario = (line) => line.kind === "heading" && line.role.startsWith("scenario");

/** The keyword of a step in the file's language, such as "When" for "when". */
export function wordFor(role, keywords) {
  return Object.keys(keywords.steps).find((word) => keywords.steps[word] === role && word !== "*");
}

export const indentOf = (line) => line.text.match(/^\s*/)[0];

/** The last line of the step on line `number`, with its table or doc string. */
export function lastLineOf(number, lines) {
  let last = number;
  for (let next = number; lines[next] && !["step", "heading", "tags"].includes(lines[next].kind); next++)
    if (["row", "string"].includes(lines[next].kind)) last = next + 1;
  return last;
}

/** What follows `Feature:`, in any language. */
export const TITLE = /^[^\S\n]*[^\s#@][^\n:：]*[:：](.*)/dm;
export const titleIn = (text) => text.match(TITLE)?.[1].trim() ?? "";

function read(doc, keywords) {
  const starts = {
    heading: starter(keywords.headings, /^\s*[:：]/),
    step: starter(keywords.steps, /^(\s|[^\0-\u2e7f])/), // scripts without spaces need none
  };
  const lines = [];
  const marks = [];
  let fence = "";
  let role = "given";
  for (let number = 1; number <= doc.lines; number++) {
    const { text, to } = doc.line(number);
    const bare = text.trimStart();
    const line = fence || FENCE.test(bare) ? { kind: "string" } : classify(bare, starts);
    if (line.kind === "string") fence = fence ? (bare.startsWith(fence) ? "" : fence) : bare.slice(0, 3);
    if (line.role === "and") Object.assign(line, { role, carriesOn: true });
    else if (line.role) role = line.kind === "step" ? line.role : "given";
    lines.push(line);
    if (bare) marks.push(...colours(line, bare, to - bare.length));
  }
  return { keywords, lines, decorations: Decoration.set(marks, true) };
}

function starter(roles, follower) {
  const words = Object.keys(roles).sort((a, b) => b.length - a.length);
  return (bare) => {
    const lower = bare.toLowerCase();
    const fits = (word) => word.endsWith("'") || follower.test(bare.slice(word.length));
    const keyword = words.find((word) => lower.startsWith(word.toLowerCase()) && fits(word));
    return keyword && { keyword, role: roles[keyword] };
  };
}

function classify(bare, starts) {
  const kind = { "#": "comment", "@": "tags", "|": "row" }[bare[0]];
  if (kind) return { kind };
  for (const [kind, start] of Object.entries(starts)) {
    const found = start(bare);
    if (found) return { kind, ...found };
  }
  return { kind: "prose" };
}

function* colours({ kind, keyword }, bare, start) {
  const mark = (name, from, to) => Decoration.mark({ class: `g-${name}` }).range(start + from, start + to);
  yield mark(kind, 0, bare.length);
  if (keyword) yield mark("keyword", 0, keyword.length + (kind === "heading" ? 1 : 0));
  if (kind !== "step") return;
  for (const { 0: value, index } of bare.matchAll(VALUES)) {
    yield mark(/^["“]/.test(value) ? "string" : "value", index, index + value.length);
  }
}
