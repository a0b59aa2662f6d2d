// The list of features, and the question that starts a new one.

import { choose } from "./dialogs.js";
import { byId, capitalised, make, refill } from "./dom.js";

const folderOf = (name) => name.split("/").slice(0, -1).join("/");
const titleOf = (name) =>
  capitalised(
    name
      .split("/")
      .pop()
      .replace(/\.feature$/i, "")
      .replace(/[-_]+/g, " "),
  );
const foldersOf = (names) => [...new Set(names.map(folderOf))].sort();

export function showFiles(onDisk, desk, open) {
  const wanted = byId("file-search").value.trim().toLowerCase();
  const names = [...new Set([...onDisk, ...desk.unsaved])].filter((name) =>
    `${name} ${titleOf(name)}`.toLowerCase().includes(wanted),
  );
  const entry = (name) =>
    make(
      "button.file",
      { title: name, ariaCurrent: name === desk.name ? "true" : null, onclick: () => open(name) },
      make("span", titleOf(name)),
      desk.isUnsaved(name) && make("span.dot", { role: "img", ariaLabel: "not saved", title: "Not saved" }),
    );
  const groups = foldersOf(names).map((folder) => [
    folder && make("h3", folder),
    names.filter((name) => folderOf(name) === folder).map(entry),
  ]);
  refill(
    byId("files"),
    names.length ? groups : make("p.faint", wanted ? "None has that name." : "There are none yet."),
  );
}

/** `{ title, folder }`, or null if the author thinks better of it. */
export async function askForNewFeature(names) {
  const title = make("input", {
    required: true,
    autofocus: true,
    placeholder: "Opening hours",
    maxLength: 120,
  });
  const folders = foldersOf(["", ...names]).map((value) => make("option", { value }, `features/${value}`));
  const folder = make("select", folders);
  const body = [
    make("p", "A feature is a file of scenarios on one subject. Yours starts with a small example."),
    make("label.field", "What is it about?", title),
    folders.length > 1 && make("label.field", "Folder", folder),
  ];
  return (await choose("New feature", body, { yes: "Create" }))
    ? { title: title.value, folder: folder.value }
    : null;
}
