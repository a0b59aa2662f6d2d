// The phrase book: every step that this project can use, shown by example.

import { ask } from "./api.js";
import { explain } from "./dialogs.js";
import { byId, make, refill, withCode } from "./dom.js";

/** `add` puts an example into the editor; it is null while no file is open. */
export async function showBook(add) {
  const words = byId("book-search").value;
  let content;
  try {
    const entries = await ask("phrases", { words });
    content = entries.length ? sections(entries, words, add) : make("p.empty", `No phrase is about “${words}”.`);
  } catch (refusal) {
    content = explain(refusal);
  }
  if (words === byId("book-search").value) refill(byId("book"), content);
}

/** The whole book opens with the everyday phrases. What a search finds stands under its own topic. */
function sections(entries, words, add) {
  const heading = (entry) => (entry.everyday && !words.trim() ? "Everyday phrases" : entry.section);
  return [...new Set(entries.map(heading))].map((section) => [
    make("h3", section),
    entries.filter((entry) => heading(entry) === section).map((entry) => phrase(entry, add)),
  ]);
}

function phrase(entry, add) {
  const keyword = { "*": "When", subject: "Then", check: "Then the reply" }[entry.keyword] ?? entry.keyword;
  const example = entry.examples[0] ?? `${keyword} ${entry.completions[0].label}`;
  return make(
    "div.phrase",
    make(
      "div",
      make("pre", coloured(example)),
      entry.summary && make("p.faint", withCode(entry.summary)),
      entry.negation && make("p.faint", "Opposite: ", make("code", opposite(entry.negation))),
    ),
    add &&
      make("button", { title: "Add it under the line that you are on", onclick: () => add(example) }, "Add"),
  );
}

const opposite = ({ title }) => title.replace(/^Then /, "").replace("SUBJECT", "…");

function coloured(example) {
  const [, keyword, rest] = example.match(/^(\S+)(.*)$/s);
  const parts = rest.split(/("[^"]*")/).map((part, n) => (n % 2 ? make("span.g-string", part) : part));
  return [make("span.g-keyword", keyword), parts];
}
