// What may be typed next: a keyword, a phrase, a subject, or a check after a subject.

import { make, withCode } from "./dom.js";
import { reading, wordFor } from "./gherkin.js";
import { snippet, startCompletion } from "./vendor/codemirror.js";

let offers = [];
let subjects = [];

/** `entries` are those of the phrase book. */
export function learnPhrases(entries) {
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

export function complete({ state, pos, explicit }) {
  const line = state.doc.lineAt(pos);
  if (line.text.slice(pos - line.from).trim()) return null;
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
    .map((label) => ({ label, apply: thenComplete(snippet(`${label} `)) }));
}

/** Null once the author has got to the values or the end, so that Enter starts a new line as usual. */
function phraseOptions(typed, role, isWanted, lead = "") {
  const lower = typed.toLowerCase();
  const candidates = offers.filter(({ entry }) => isWanted(entry));
  const isWhole = ({ label, entry }) => entry.keyword !== "subject" && label.toLowerCase() === lower.trim();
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

/** Every word but the last must be whole: `task 1` is not the start of `task 12`, nor `a` of `at`. */
function hasWords(label, typed) {
  const words = label.toLowerCase().split(/[\s"]+/);
  const wanted = typed.split(/\s+/);
  const last = wanted.pop();
  return wanted.every((word) => words.includes(word)) && words.some((word) => word.startsWith(last));
}

function option({ label, snippet: template, entry }, lead) {
  const isSubject = entry.keyword === "subject";
  const insert = snippet(lead.replace(/[{}]/g, "\\$&") + template + (isSubject ? " " : ""));
  return {
    label: lead + label + (isSubject ? " …" : ""),
    info: entry.summary ? () => make("div", withCode(entry.summary)) : undefined,
    apply: isSubject ? thenComplete(insert) : insert,
  };
}

function thenComplete(insert) {
  return (view, ...rest) => {
    insert(view, ...rest);
    startCompletion(view);
  };
}
