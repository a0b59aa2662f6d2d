// The list of features, and keeping them in order: new ones, folders, moving, deleting and putting back.

import { ask } from "./api.js";
import { choose, notify, show } from "./dialogs.js";
import { byId, make, refill, when } from "./dom.js";
import { titleIn } from "./gherkin.js";

const ALPHABET = new Intl.Collator([], { numeric: true });

const folderOf = (name) => name.split("/").slice(0, -1).join("/");
const fileOf = (name) => name.split("/").pop();

/** So that "cafe" finds "Café". Other scripts keep their vowel signs. */
const plain = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");

export class Files {
  #listing = { features: [], titles: {}, folders: [] };

  /** `page` can `open` a file, `save` the open one, and `reload` after anything has changed. */
  constructor(desk, page) {
    Object.assign(this, { desk, editor: desk.editor, page });
    byId("new").onclick = byId("first").onclick = () => this.create();
    byId("new-folder").onclick = () => this.#addFolder();
    byId("rename").onclick = () => this.#move();
    byId("delete").onclick = () => this.#delete();
    byId("wastebasket").onclick = () => this.#openWastebasket();
    byId("file-search").oninput = () => this.draw();
  }

  draw(listing = this.#listing) {
    this.#listing = listing;
    const words = plain(byId("file-search").value).split(/\s+/).filter(Boolean);
    const all = [...new Set([...listing.features, ...this.desk.unsaved])].map((name) => ({
      name,
      title: this.#titleOf(name) || fileOf(name),
    }));
    const found = all
      .filter(({ name, title }) => words.every((word) => plain(`${title} ${name}`).includes(word)))
      .sort((a, b) => ALPHABET.compare(a.title, b.title));
    const folders = new Set([...found.map(({ name }) => folderOf(name)), ...(words.length ? [] : this.#emptyFolders)]);
    const groups = [...folders].sort().map((folder) => {
      const members = found.filter(({ name }) => folderOf(name) === folder);
      const entries = members.map((member) => this.#entry(member, members));
      return [folder && make("h3", folder), entries.length ? entries : this.#emptyFolder(folder)];
    });
    const nothing = make("p.faint", words.length ? "None has that name." : "There are none yet.");
    refill(byId("files"), groups.length ? groups : nothing);
  }

  /** Whether the author went through with it. */
  async create() {
    const title = titleField("");
    const folder = this.#folderField("");
    const body = [
      make("p", "A feature is a file of scenarios on one subject. Yours starts with a small example."),
      make("label.field", "What is it about?", title),
      folder.length > 1 && make("label.field", "Folder", folder),
    ];
    if (!(await choose("New feature", body, { yes: "Create" }))) return false;
    await this.desk.create(title.value, folder.value);
    await this.page.reload();
    this.editor.goTo(this.editor.lastWrittenLine.number);
    return true;
  }

  #titleOf(name) {
    return this.#listing.titles[name] ?? (this.desk.isUnsaved(name) && titleIn(this.desk.textOf(name)));
  }

  get #emptyFolders() {
    const { features, folders } = this.#listing;
    return folders.filter((folder) => ![...features, ...folders].some((name) => name.startsWith(`${folder}/`)));
  }

  #entry({ name, title }, neighbours) {
    const hasTwin = neighbours.some((other) => other.title === title && other.name !== name);
    return make(
      "button.file",
      { title: name, ariaCurrent: name === this.desk.name ? "true" : null, onclick: () => this.page.open(name) },
      make("span", make("bdi", title), hasTwin && make("small.faint", fileOf(name))),
      this.desk.isUnsaved(name) && make("span.dot", { role: "img", ariaLabel: "not saved", title: "Not saved" }),
    );
  }

  #emptyFolder(name) {
    const onclick = () => ask("remove_folder", { name }).finally(this.page.reload);
    return make("p.faint.vacant", "Empty. ", make("button.link", { onclick, ariaLabel: `Remove ${name}` }, "Remove"));
  }

  #folderField(chosen) {
    const option = (value) => make("option", { value, selected: value === chosen }, `features/${value}`);
    return make("select", ["", ...this.#listing.folders].map(option));
  }

  async #addFolder() {
    const name = make("input", { required: true, autofocus: true, placeholder: "Returns", maxLength: 60 });
    const parent = this.#folderField("");
    const body = [make("label.field", "Name", name), parent.length > 1 && make("label.field", "Inside", parent)];
    if (!(await choose("New folder", body, { yes: "Create" }))) return;
    await ask("add_folder", { parent: parent.value, name: name.value });
    await this.page.reload();
  }

  async #move() {
    if (!(await this.page.save())) return;
    const was = titleIn(this.editor.text);
    const title = titleField(was);
    const folder = this.#folderField(folderOf(this.desk.name));
    const body = [
      make("label.field", "Name", title),
      make("label.field", "Folder", folder),
      /^\s*@(.*@)?(examples|conversations)=/m.test(this.editor.text) &&
        make("p.faint", "The files that this feature names after an @ stay where they are."),
    ];
    if (!(await choose("Rename or move", body, { yes: "Apply" }))) return;
    const wanted = title.value.trim();
    await this.desk.move(folder.value, wanted === was ? "" : wanted);
    if (wanted !== was) this.editor.setTitle(wanted);
    await this.page.save();
  }

  async #delete() {
    const title = titleIn(this.editor.text) || this.desk.name;
    const item = await this.desk.delete();
    await this.page.reload();
    if (!item) return;
    const undo = make("button", { onclick: () => this.#putBack(item) }, "Undo");
    notify({ message: `“${title}” is in the wastebasket.`, cause: "put_back" }, undo);
    undo.focus();
  }

  async #putBack(item) {
    const name = await ask("put_back", { item });
    await this.page.open(name);
    await this.page.reload();
  }

  async #openWastebasket() {
    const items = await ask("wastebasket");
    const about = make("p.faint", "Deleted features, and versions that made way for another, are kept here.");
    if (!items.length) return show("Wastebasket", [make("p", "It is empty."), about]);
    const preview = make("pre", { tabIndex: 0 }, items[0].text);
    const entry = ({ item, name, since, text }, n) => {
      const onchange = () => (preview.textContent = text);
      const radio = make("input", { type: "radio", name: "item", value: item, checked: n === 0, onchange });
      return make("label", radio, make("div", titleIn(text) || name, make("p.faint", `${name}, ${when(since)}`)));
    };
    const list = make("fieldset.choices", { ariaLabel: "Texts" }, items.map(entry));
    if (await choose("Wastebasket", [about, make("div.versions", list, preview)], { yes: "Put it back" }))
      await this.#putBack(list.querySelector(":checked").value);
  }
}

const titleField = (value) =>
  make("input", { value, required: true, autofocus: true, placeholder: "Opening hours", maxLength: 120 });
