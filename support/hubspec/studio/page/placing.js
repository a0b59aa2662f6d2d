// Where a step or a scenario may be added, so that the file stays valid and the lines around keep their meaning.

import { indentOf, isScenario, lastLineOf, reading, wordFor } from "./gherkin.js";

const NEW_SCENARIO = "What should happen";

/** `{ from, to, insert }` for an example with an English keyword, or null if there is no scenario to hold it. */
export function stepChange(state, example) {
  const { keywords, lines } = state.field(reading);
  const role = example.match(/^\w*/)[0].toLowerCase();
  const cursor = state.doc.lineAt(state.selection.main.head);
  const home = homeFor(role, cursor.number, lines);
  if (!home) return null;
  const steps = stepsUnder(home, lines);
  const place = placeAmong(steps, role, cursor.number > home ? cursor.number : Infinity);
  const above = place ? lastLineOf(steps[place - 1].number, lines) : aboveFirstStep(home, steps, state);
  const indent = steps.length ? indentOf(state.doc.line(steps[0].number)) : `${indentOf(state.doc.line(home))}  `;
  const text = example.replace(/^\w+/, (word) => wordFor(role, keywords) ?? word).replace(/^/gm, indent);
  if (cursor.number === above + 1 && !cursor.text.trim()) return { from: cursor.from, to: cursor.to, insert: text };
  const { to } = state.doc.line(above);
  return { from: to, to, insert: `\n${text}` };
}

/** A heading at the end of the file, with `title` as the place of its name. */
export function scenarioChange(state) {
  const { keywords, lines } = state.field(reading);
  const heading = (role) => Object.keys(keywords.headings).findLast((word) => keywords.headings[word] === role);
  const last = lines.findLastIndex(isScenario);
  const word = lines.find((line) => line.role === "scenario")?.keyword ?? heading("scenario");
  const indent = last < 0 ? "  " : indentOf(state.doc.line(last + 1));
  const from = state.doc.toString().trimEnd().length;
  const feature = lines.some((line) => line.role === "feature") ? "" : `${from ? "\n" : ""}${heading("feature")}:`;
  const start = `${feature}\n\n${indent}${word}: `;
  const title = { anchor: from + start.length, head: from + start.length + NEW_SCENARIO.length };
  return { from, to: state.doc.length, insert: `${start}${NEW_SCENARIO}\n`, title };
}

/** The line of the heading that the cursor is under, or else of the next scenario, or else of the last. */
function homeFor(role, cursor, lines) {
  const headings = lines
    .map((line, index) => ({ ...line, number: index + 1 }))
    .filter((line) => line.kind === "heading" && line.role !== "examples");
  const above = headings.findLast(({ number }) => number <= cursor);
  if (above && (isScenario(above) || (above.role === "background" && role !== "then"))) return above.number;
  const scenarios = headings.filter(isScenario);
  return (scenarios.find(({ number }) => number > cursor) ?? scenarios.at(-1))?.number;
}

function stepsUnder(home, lines) {
  const end = lines.findIndex((line, index) => index >= home && line.kind === "heading");
  return lines
    .slice(home, end < 0 ? undefined : end)
    .map((line, index) => ({ ...line, number: home + index + 1 }))
    .filter((line) => line.kind === "step");
}

/** How many steps stay above the new one. Givens come first, and a check needs an action before it. */
function placeAmong(steps, role, cursor) {
  const firstOf = (isWanted) => (steps.some(isWanted) ? steps.findIndex(isWanted) : steps.length);
  const givens = firstOf((step) => step.role !== "given");
  let place = steps.filter(({ number }) => number <= cursor).length;
  if (role === "given") return givens;
  place = Math.max(place, givens);
  if (role === "then") place = Math.max(place, Math.min(firstOf((step) => step.role === "when") + 1, steps.length));
  while (steps[place]?.carriesOn && steps[place].role !== role) place++; // or its And would mean another thing
  return place;
}

/** Under the heading and its description. */
function aboveFirstStep(home, steps, state) {
  if (steps.length) return steps[0].number - 1;
  const { lines } = state.field(reading);
  let number = home;
  while (lines[number]?.kind === "prose" && state.doc.line(number + 1).text.trim()) number++;
  return number;
}
