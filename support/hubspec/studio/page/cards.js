// One scenario of a run: its steps, why it did not pass, and what was said.

import { capitalised, make, withCode } from "./dom.js";
import { outcomeIcon } from "./margin.js";

const MEANINGS = {
  broken: "The test could not tell whether the agent behaves.",
  known: "It failed where it is already known to fail.",
  skipped: "This profile lacks something that the scenario needs.",
};
const VOICES = 6;

const plainly = (text) => text.replace("The run was interrupted by SIGTERM.", "You stopped the run.");

/** On a console, >>arrows<< point at the offending text. */
export const pointed = (line) => line.split(/>>(.+?)<</).map((part, n) => (n % 2 ? make("mark", part) : part));

/** `card` holds `scenario`, `steps` and `messages`, then what its result adds. */
export function drawCard(card, { goTo, pageAddress, namesFile }) {
  const { scenario, outcome, problems = [] } = card;
  const notes = [
    MEANINGS[outcome],
    card.reason,
    card.tally,
    outcome === "running" && card.begun > 1 && `Conversation ${card.begun} is under way.`,
    card.attempt && `Shown: ${card.attempt}`,
  ];
  const link = { href: pageAddress(card.transcript), target: "_blank", rel: "noopener" };
  const title = make(
    "div",
    make("b", scenario.name),
    namesFile && make("small", scenario.file),
    scenario.row && make("small", scenario.row),
    card.headline && make("small.why", pointed(plainly(card.headline))),
  );
  return [
    make("summary", outcomeIcon(outcome), title, make("span.pill", capitalised(outcome))),
    notes.filter(Boolean).map((note) => make("p.note", withCode(plainly(note)))),
    drawSteps(card.steps, problems, (line) => goTo(scenario.file, line)),
    card.messages.length > 0 && drawConversation(card.messages),
    card.transcript && make("a.more", link, "Full transcript"),
  ];
}

/** The first problem goes under the step that it stopped. Those of hooks and clean-up go last. */
function drawSteps(steps, problems, goTo) {
  const remaining = [...problems];
  const items = steps.map(({ keyword, text, line, outcome }) => {
    const words = make(
      "button.step",
      { onclick: () => goTo(line) },
      outcomeIcon(outcome),
      make("span", make("b", keyword), " ", text),
    );
    const isItsOwn = ["failed", "broken"].includes(outcome) && remaining.length > 0;
    return make(`li.${outcome.replace(" ", "-")}`, words, isItsOwn && drawProblem(remaining.shift()));
  });
  return [
    make("ol.steps", items),
    remaining.map((problem) => drawProblem(problem, `${capitalised(problem.where)}: `)),
  ];
}

export function drawProblem({ message, details, cure, offending, traceback }, lead = "") {
  return make(
    "div.problem",
    make("p", lead, plainly(message)),
    details.length > 0 &&
      make(
        "blockquote",
        details.map((line) => make("p", offending.length ? pointed(line) : line)),
      ),
    cure && make("p", withCode(cure)),
    traceback && make("details", make("summary", "For whoever wrote this step"), make("pre", traceback)),
  );
}

export function drawConversation(messages) {
  const agents = [...new Set(messages.filter(({ role }) => role === "agent").map(({ speaker }) => speaker))];
  const said = (message) => {
    const { speaker, role, kind, text, tools } = message;
    const voice = Math.max(agents.indexOf(speaker), 0) % VOICES;
    const calls = tools.map((tool) => make("p.faint", "Calls the tool ", make("code", tool)));
    const bubble = make("div.bubble", text || calls.length ? drawWords(message) : make("i.faint", "(nothing)"), calls);
    return make(
      `div.said.${role}.${kind.replace(" ", "-")}.v${voice}`,
      make("b", role === "user" ? speaker.replace(/^Me\b/, "You") : speaker),
      bubble,
    );
  };
  return make("div.conversation", messages.map(said));
}

/** A message as its reader saw it, with the raw text at hand where that differs. */
export function drawWords({ marked, rendered }) {
  if (!rendered) return grown(marked);
  return [make("div.rendered", grown(rendered)), make("details.raw", make("summary", "Raw text"), grown(marked))];
}

/** The server sends formatted text as a tag followed by its properties and its children. */
const grown = (part) => (Array.isArray(part) ? make(part[0], ...part.slice(1).map(grown)) : part);
