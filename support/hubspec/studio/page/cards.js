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

/** `card` holds `scenario`, `steps` and `messages`, then what its result adds. */
export function drawCard(card, { goTo, pageAddress }) {
  const { scenario, outcome, problems = [] } = card;
  const offending = problems.flatMap((problem) => problem.offending).filter((part) => part.trim());
  const notes = [
    scenario.row,
    MEANINGS[outcome],
    card.reason,
    card.tally,
    card.attempt && `Shown: ${card.attempt}`,
  ];
  const link = { href: pageAddress(card.transcript), target: "_blank", rel: "noopener" };
  return [
    make("summary", outcomeIcon(outcome), make("b", scenario.name), make("span.pill", capitalised(outcome))),
    notes.filter(Boolean).map((note) => make("p.note", withCode(plainly(note)))),
    drawSteps(card.steps, problems, goTo),
    card.messages.length > 0 && drawConversation(card.messages, offending),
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

function drawProblem({ message, details, cure, offending, traceback }, lead = "") {
  // On a console, >>arrows<< point at the offending text.
  const pointed = (line) => line.split(/>>(.+?)<</).map((part, n) => (n % 2 ? make("mark", part) : part));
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

function drawConversation(messages, offending) {
  const agents = [...new Set(messages.filter(({ role }) => role === "agent").map(({ speaker }) => speaker))];
  const said = ({ speaker, role, kind, text, tools }) => {
    const voice = Math.max(agents.indexOf(speaker), 0) % VOICES;
    const words = role === "user" ? text : marked(text, offending);
    const calls = tools.map((tool) => make("p.faint", "Calls the tool ", make("code", tool)));
    const bubble = make("div.bubble", text || calls.length ? words : make("i.faint", "(nothing)"), calls);
    return make(
      `div.said.${role}.${kind.replace(" ", "-")}.v${voice}`,
      make("b", role === "user" ? speaker.replace(/^Me\b/, "You") : speaker),
      bubble,
    );
  };
  return make("div.conversation", messages.map(said));
}

function marked(text, offending) {
  if (!offending.length) return text;
  const literal = (part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const longestFirst = [...offending]
    .sort((a, b) => b.length - a.length)
    .map((part) => literal(part.slice(0, 2000)));
  return text
    .split(new RegExp(`(${longestFirst.join("|")})`))
    .map((part, n) => (n % 2 ? make("mark", part) : part));
}
