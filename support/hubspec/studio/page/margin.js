// The editor's margin: a button to run each scenario, and how each step went.

import { make } from "./dom.js";
import { isScenario, reading } from "./gherkin.js";
import {
  Decoration,
  EditorView,
  GutterMarker,
  RangeSet,
  StateEffect,
  StateField,
  gutter,
} from "./vendor/codemirror.js";

/** A Map from line number to outcome. */
export const setOutcomes = StateEffect.define();

// An outcome is of the text that ran, so any edit takes them all away.
const outcomes = StateField.define({
  create: () => new Map(),
  update: (value, transaction) =>
    transaction.effects.find((effect) => effect.is(setOutcomes))?.value ??
    (transaction.docChanged ? new Map() : value),
});

const tints = EditorView.decorations.compute([outcomes], (state) => {
  const troubled = [...state.field(outcomes)].filter(
    ([, outcome]) => outcome === "failed" || outcome === "broken",
  );
  const tint = ([line, outcome]) =>
    Decoration.line({ class: `tinted ${outcome}` }).range(state.doc.line(line).from);
  return Decoration.set(troubled.map(tint), true);
});

export const outcomeIcon = (outcome) =>
  make(`span.icon.${outcome.replace(" ", "-")}`, { role: "img", ariaLabel: outcome, title: outcome });

export const waitingNote = (words) => make("p.waiting", { role: "status" }, outcomeIcon("running"), words);

class Marker extends GutterMarker {
  constructor(kind) {
    super();
    this.kind = kind;
  }

  eq(other) {
    return other.kind === this.kind;
  }

  toDOM() {
    return this.kind === "play" ? make("span.play", { title: "Run this scenario (Ctrl+Enter)" }) : outcomeIcon(this.kind);
  }
}

function markers({ state }) {
  const kinds = state
    .field(reading)
    .lines.map((line, n) => (isScenario(line) ? "play" : state.field(outcomes).get(n + 1)));
  return RangeSet.of(
    kinds.flatMap((kind, n) => (kind ? [new Marker(kind).range(state.doc.line(n + 1).from)] : [])),
  );
}

export function margin(runLine) {
  function click({ state }, block) {
    const { number } = state.doc.lineAt(block.from);
    if (isScenario(state.field(reading).lines[number - 1])) runLine(number);
  }
  return [outcomes, tints, gutter({ class: "margin", markers, domEventHandlers: { click } })];
}
