// What may be typed next: a keyword, a phrase, a subject, a check after a subject, an agent or a tool.

import { make, withCode } from "./dom.js";
import { reading, wordFor } from "./gherkin.js";
import { EditorView, autocompletion, snippet, startCompletion } from "./vendor/codemirror.js";

let offers = [];
let subjects = [];
let cast = { agents: [], tools: [] };

export const completion = [
  // No offer is chosen until the author chooses one, so Enter cannot take one by surprise.
  autocompletion({
    override: [complete],
    icons: false,
    selectOnOpen: false,
    activateOnTypingDelay: 0,
    interactionDelay: 0,
  }),
  EditorView.updateListener.of(offerInNextBlank),
];

/** `entries` are those of the phrase book, and `names` has the target's agents and tools. */
export function learnPhrases(entries, names) {
  cast = names;
  offers = entries.flatMap((entry) => entry.completions.map((completion) => ({ ...completion, entry })));
  const takesPattern = ({ entry }) => entry.expression.includes("pattern");
  offers.sort((a, b) => takesPattern(a) - takesPattern(b)); // regular expressions are for the few
  const longestFirst = offers
    .filter(({ entry }) => entry.keyword === "subject")
    .sort((a, b) => b.label.length - a.label.length);
  subjects = longestFirst.map(({ label }) => withAnyValues(label));
}

/** Matches the start of a step that reads like `label`, with other names, numbers or quoted text. */
function withAnyValues(label) {
  const pattern = label
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/"[^"]*"|\d+|\b[A-Z]\w*/g, (value) => (value[0] === '"' ? '"[^"]*"' : "\\S+"));
  return new RegExp(`^${pattern} `, "i");
}

/** Tab has moved on within an offer that was taken. Of the cursor's moves, only that is no event of the user's. */
function offerInNextBlank({ view, state, startState, transactions, docChanged, selectionSet }) {
  const lineIn = (each) => each.doc.lineAt(each.selection.main.from).number;
  if (docChanged || !selectionSet || transactions.some((each) => each.isUserEvent("select"))) return;
  const { from, empty } = state.selection.main;
  const isOpenEnded = !empty || state.sliceDoc(from - 1, from) === " ";
  if (isOpenEnded && lineIn(state) === lineIn(startState)) startCompletion(view);
}

function complete(context) {
  const { state, pos } = context;
  const line = state.doc.lineAt(pos);
  const isAtEnd = !state.sliceDoc(pos, line.to).trim();
  const isStep = state.field(reading).lines[line.number - 1].kind === "step";
  return (isAtEnd && completeWords(context, line)) || (isStep ? completeName(state, line) : null);
}

/** In the quotes after "tool", at a word that starts like an agent, or on an agent that is selected. */
function completeName(state, line) {
  const { from, to } = state.selection.main;
  const before = state.sliceDoc(line.from, from);
  const among = (names, typed, end, closing = "") => {
    const fits = (name) => name.toLowerCase().startsWith(typed.toLowerCase());
    const options = names.filter(fits).map((label) => ({ label, apply: label + closing }));
    const isDone = from === end && names.includes(typed);
    return isDone || !options.length ? null : { from: from - typed.length, to: end, options, filter: false };
  };
  const tool = before.match(/\btools? (?:"[^"]*"(?:,| and) )*"([^"]*)$/);
  const closesAt = state.sliceDoc(from, line.to).indexOf('"');
  if (tool) return closesAt < 0 ? among(cast.tools, tool[1], to, '"') : among(cast.tools, tool[1], from + closesAt);
  const isOneOfMany = cast.agents.length > 1 && cast.agents.includes(state.sliceDoc(from, to));
  if (from < to) return isOneOfMany ? among(cast.agents, "", to) : null;
  const word = before.replace(/"[^"]*"/g, "").match(/^\s*\S[^"]* (\p{Lu}\S*)$/u);
  return word && before.endsWith(word[1]) ? among(cast.agents, word[1], to) : null;
}

function completeWords({ state, pos, explicit }, line) {
  const { keywords, lines } = state.field(reading);
  const { kind, keyword, role } = lines[line.number - 1];
  const typed = line.text.slice(0, pos - line.from).trimStart();
  if (kind === "prose" && (typed || explicit)) return result(pos, typed, keywordOptions(typed, keywords));
  if (kind !== "step") return null;
  const words = typed.slice(keyword.length).trimStart();
  const subject = subjects.map((pattern) => words.match(pattern)?.[0]).find(Boolean);
  const wholes = phraseOptions(words, role, (entry) => entry.keyword !== "check");
  if (!subject) return result(pos, words, wholes);
  // "the reply " may go on with a check, or as a phrase of its own: "the reply took at most…".
  const checks = phraseOptions(
    words.slice(subject.length),
    role,
    (entry) => entry.keyword === "check",
    subject,
  );
  return result(
    pos,
    words,
    checks && wholes && [...checks, ...wholes.filter((option) => option.label !== `${subject}…`)],
  );
}

function result(pos, typed, options) {
  return options?.length ? { from: pos - typed.length, options, filter: false } : null;
}

function keywordOptions(typed, keywords) {
  const steps = ["given", "when", "then", "and"].map((role) => wordFor(role, keywords));
  const headings = Object.keys(keywords.headings).map((word) => `${word}:`);
  return [...steps, ...headings]
    .filter((word) => word.toLowerCase().startsWith(typed.toLowerCase()))
    .map((label) => ({ label, apply: taking(`${label} `) }));
}

/** Null once the author has got to the end. */
function phraseOptions(typed, role, isWanted, lead = "") {
  const lower = typed.toLowerCase();
  const named = agentStartedIn(typed);
  const candidates = offers.filter(({ entry }) => isWanted(entry)).map((offer) => withAgent(offer, named));
  const withoutNumbers = (text) => text.toLowerCase().trim().replace(/\d+/g, "1");
  const isWhole = ({ label, entry }) => entry.keyword !== "subject" && withoutNumbers(label) === withoutNumbers(typed);
  if (candidates.some(isWhole)) return null;
  if (/["“]/.test(typed)) return [];
  const suits = ({ entry }) =>
    ({ subject: "then", check: "then", "*": role })[entry.keyword] ?? entry.keyword;
  const rank = (offer) =>
    (offer.label.toLowerCase().startsWith(lower) ? 0 : 2) + (suits(offer).toLowerCase() === role ? 0 : 1);
  return candidates
    .filter((offer) => hasWords(offer.label, lower))
    .sort((a, b) => rank(a) - rank(b))
    .map((offer) => option(offer, lead));
}

/** The first agent that `typed` names, or that its last word begins to name. */
function agentStartedIn(typed) {
  const words = typed.split(/\s+|'s\b/);
  const last = words.pop();
  const whole = words.find((word) => cast.agents.includes(word));
  return whole ?? (last ? cast.agents.find((agent) => agent.startsWith(last)) : undefined);
}

/** The offer with `agent` in the first part, and whoever had that part in the agent's. */
function withAgent(offer, agent) {
  const first = agent && offer.label.split(/\s+|'s\b/).find((word) => cast.agents.includes(word));
  if (!first) return offer;
  const swapped = new Map([[first, agent], [agent, first]]);
  const swap = (text) => text.replace(/[^\s:{}']+/g, (word) => swapped.get(word) ?? word);
  return { ...offer, label: swap(offer.label), snippet: swap(offer.snippet) };
}

/** Every word but the last must be whole: `task 1` is not the start of `task 12`, nor `a` of `at`. */
function hasWords(label, typed) {
  const words = label.toLowerCase().split(/[\s"]+/);
  const wanted = typed.split(/\s+/);
  const last = wanted.pop();
  return wanted.every((word) => words.includes(word)) && words.some((word) => word.startsWith(last));
}

function option({ label, snippet: template, entry }, lead) {
  const isSubject = entry.keyword === "subject";
  return {
    label: lead + label + (isSubject ? " …" : ""),
    info: entry.summary ? () => make("div", withCode(entry.summary)) : undefined,
    apply: taking(lead.replace(/[{}]/g, "\\$&") + template + (isSubject ? " " : "")),
  };
}

/** The cursor goes to the first blank, and after the last to the end. Then what may come there is offered. */
function taking(template) {
  return (view, ...rest) => {
    snippet(`${template}\${}`)(view, ...rest);
    if (template.endsWith(" ") || !view.state.selection.main.empty) startCompletion(view);
  };
}
