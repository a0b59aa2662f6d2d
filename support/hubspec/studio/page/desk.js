// The files that are open. Unsaved text stays here while another file is shown, and no path discards it.

import { ask } from "./api.js";
import { choose } from "./dialogs.js";
import { make } from "./dom.js";

export class Desk {
  /** By name: `saved` is the text of `version` on disk, and `state` the editor's while another is shown. */
  #drafts = new Map();
  #turn = Promise.resolve();
  name = null;

  constructor(editor) {
    this.editor = editor;
  }

  textOf(name) {
    return name === this.name ? this.editor.text : this.#drafts.get(name).state.doc.toString();
  }

  isUnsaved(name) {
    return this.#drafts.has(name) && this.textOf(name) !== this.#drafts.get(name).saved;
  }

  get unsaved() {
    return [...this.#drafts.keys()].filter((name) => this.isUnsaved(name));
  }

  open(name) {
    return this.#inTurn(async () => {
      if (!this.isUnsaved(name)) this.#take(await ask("read", { name }));
      this.#show(name);
    });
  }

  create(title, folder) {
    return this.#inTurn(async () => this.#show(this.#take(await ask("create", { title, folder }))));
  }

  /** Picks up what another program did to the shown file, unless there is unsaved text. */
  refresh() {
    return this.#inTurn(async () => {
      if (this.name && !this.isUnsaved(this.name)) this.#take(await ask("read", { name: this.name }));
    });
  }

  /** Whether what the editor showed is now on disk. */
  save() {
    return this.#inTurn(() => this.#save(this.#drafts.get(this.name).version, false));
  }

  /** One thing at a time, so that a save is never judged against the version before the last save. */
  #inTurn(work) {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #take({ name, text, version }) {
    const draft = this.#drafts.get(name);
    if (draft?.version === version || this.isUnsaved(name)) return name;
    const state = this.editor.newState(text);
    this.#drafts.set(name, { saved: text, version, state });
    if (name === this.name) this.editor.show(state);
    return name;
  }

  #show(name) {
    if (this.name) this.#drafts.get(this.name).state = this.editor.state;
    this.name = name;
    this.editor.show(this.#drafts.get(name).state);
  }

  async #save(version, asUtf8) {
    const { name } = this;
    const { text } = this.editor;
    try {
      const saved = await ask("save", { name, text, version, as_utf8: asUtf8 });
      Object.assign(this.#drafts.get(name), { saved: text, version: saved.version });
      return true;
    } catch (refusal) {
      if (refusal.kind === "encoding") return (await agreesToUtf8(refusal)) && this.#save(version, true);
      if (refusal.kind !== "conflict") throw refusal;
      if (refusal.current) return this.#settle(refusal.current);
      return (await agreesToRestore(refusal)) && this.#save(null, asUtf8);
    }
  }

  async #settle(current) {
    const { name } = this;
    const { text } = this.editor;
    const choice = current.text === text ? "same" : await whichVersion(name, text, current.text);
    if (!choice) return false;
    const copy = choice === "both" && (await ask("copy", { name, text }));
    Object.assign(this.#drafts.get(name), { saved: current.text, version: current.version });
    if (choice === "same") return true;
    this.editor.replace({ from: 0, to: this.editor.state.doc.length }, current.text);
    if (copy) this.#show(this.#take(copy));
    return Boolean(copy);
  }
}

function agreesToUtf8({ message }) {
  const body = make("p", `${message} UTF-8 can hold any character, and hubspec reads both.`);
  return choose("Save it as UTF-8?", body, { yes: "Save as UTF-8" });
}

function agreesToRestore({ message }) {
  return choose("The file is gone", make("p", message), { yes: "Save it here again" });
}

function whichVersion(name, mine, theirs) {
  const side = (title, text, other) => {
    const shared = new Set(other.split("\n"));
    const lines = text.split("\n").map((line) => [shared.has(line) ? line : make("mark", line), "\n"]);
    return make("div", make("h3", title), make("pre", lines));
  };
  const body = [
    make("p", `${name} changed on disk after you opened it, so nothing was saved.`),
    make("div.versions", side("Yours", mine, theirs), side("On disk", theirs, mine)),
    make(
      "p.faint",
      "Keeping both saves yours as a new file. If you take the one on disk, Ctrl+Z brings yours back.",
    ),
  ];
  return choose("This file has changed", body, { both: "Keep both", theirs: "Take the one on disk" });
}
