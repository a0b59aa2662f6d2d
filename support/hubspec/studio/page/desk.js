// The files that are open. Unsaved text stays here while another file is shown, and no path discards it:
// a text that has to make way goes to the wastebasket first.

import { ask } from "./api.js";
import { agreesToUtf8, whatAboutGone, whichVersion } from "./conflicts.js";
import { oneAtATime } from "./dom.js";
import { withTextOf } from "./editor.js";

export class Desk {
  /**
   * By name. `saved` is the text of `version` on disk, and `isMine` whether this page wrote it. `state` is the
   * editor's while another file is shown. `news` is what happened to the file: see `news` below.
   */
  #drafts = new Map();
  /** So that a save is never judged against the version before the last save. */
  #inTurn = oneAtATime();
  name = null;

  constructor(editor) {
    this.editor = editor;
  }

  textOf(name) {
    return this.#stateOf(name).doc.toString();
  }

  isUnsaved(name) {
    const draft = this.#drafts.get(name);
    return Boolean(draft) && (draft.news?.kind === "gone" || this.textOf(name) !== draft.saved);
  }

  get unsaved() {
    return [...this.#drafts.keys()].filter((name) => this.isUnsaved(name));
  }

  /**
   * About the shown file, by `kind`: "gone", with the place that it has perhaps `movedTo`; "clash", if it changed
   * under unsaved text; "replaced", with the text that was `mine` if the author had written it.
   */
  get news() {
    return this.#draft?.news;
  }

  dismissNews() {
    this.#draft.news = null;
  }

  open(name) {
    return this.#inTurn(async () => {
      if (this.#drafts.has(name)) await this.#catchUp(name);
      else this.#adopt(await ask("read", { name }));
      this.#show(name);
    });
  }

  create(title, folder) {
    return this.#inTurn(async () => this.#show(this.#adopt(await ask("create", { title, folder }))));
  }

  /** Picks up what another program did to the shown file. */
  refresh() {
    return this.#inTurn(() => this.name && this.#catchUp(this.name));
  }

  /** Whether what the editor showed is now on disk. */
  save() {
    return this.#inTurn(() => this.#save(this.#draft.version));
  }

  /** Into `folder`, and under a name that follows `title` if there is one. */
  move(folder, title) {
    return this.#inTurn(async () => this.#rename(await ask("move", { name: this.name, folder, title })));
  }

  /** Gives the file's place in the wastebasket. Unsaved text is saved first, so that it comes back too. */
  delete() {
    return this.#inTurn(async () => {
      if (this.isUnsaved(this.name) && !(await this.#save(this.#draft.version))) return null;
      const item = await ask("delete", { name: this.name });
      this.#close();
      return item;
    });
  }

  /** For a file that has gone: "follow" it, save it "again", or "close" it. */
  settleGone(choice) {
    return this.#inTurn(() => this.#settleGone(choice));
  }

  /** Lets the author choose again between the version that was replaced and the one that is shown. */
  compare() {
    return this.#inTurn(async () => {
      const { name } = this;
      const { mine } = this.news;
      const choice = await whichVersion(name, mine, this.editor.text, "Your version is in the wastebasket.");
      if (!choice) return;
      if (choice === "mine") await this.#replace(name, mine, { keep: true });
      this.dismissNews();
      if (choice === "mine") await this.#save(this.#draft.version);
      if (choice === "both") await this.#showCopy(mine);
    });
  }

  get #draft() {
    return this.#drafts.get(this.name);
  }

  #stateOf(name) {
    return name === this.name ? this.editor.state : this.#drafts.get(name).state;
  }

  #adopt({ name, text, version }) {
    if (!this.isUnsaved(name)) this.#drafts.set(name, { saved: text, version, state: this.editor.newState(text) });
    return name;
  }

  #show(name) {
    if (this.name) this.#draft.state = this.editor.state;
    this.name = name;
    this.editor.show(this.#draft.state);
  }

  async #showCopy(text) {
    this.#show(this.#adopt(await ask("copy", { name: this.name, text })));
  }

  #close() {
    this.#drafts.delete(this.name);
    this.name = null;
  }

  async #rename(name) {
    if (name !== this.name && this.isUnsaved(name)) await ask("set_aside", { name, text: this.textOf(name) });
    const draft = this.#draft;
    this.#close();
    this.#drafts.set((this.name = name), Object.assign(draft, { news: null }));
  }

  async #catchUp(name) {
    const draft = this.#drafts.get(name);
    const current = await ask("read", { name }).catch((refusal) => {
      if (refusal.kind !== "conflict") throw refusal;
    });
    if (!current) return this.#noteGone(draft);
    if (draft.news?.kind !== "replaced") draft.news = null;
    if (current.version === draft.version) return;
    if (current.text === this.textOf(name)) Object.assign(draft, { saved: current.text, version: current.version });
    else if (this.isUnsaved(name)) draft.news = { kind: "clash" };
    else await this.#takeFromDisk(current, { keep: draft.isMine });
  }

  async #noteGone(draft) {
    draft.news = { kind: "gone", movedTo: await ask("moved_to", { version: draft.version }) };
  }

  async #takeFromDisk({ name, text, version }, { keep }) {
    const draft = this.#drafts.get(name);
    const mine = (await this.#replace(name, text, { keep })) ?? draft.news?.mine;
    Object.assign(draft, { saved: text, version, isMine: false, news: { kind: "replaced", mine } });
  }

  /** Gives the text that was kept, if one was. What is typed while that is on its way is kept too. */
  async #replace(name, text, { keep }) {
    let kept;
    while (keep && kept !== this.textOf(name)) await ask("set_aside", { name, text: (kept = this.textOf(name)) });
    const change = withTextOf(this.#stateOf(name), text);
    if (name === this.name) this.editor.view.dispatch(change);
    else this.#drafts.get(name).state = change.state;
    return kept;
  }

  async #save(version, asUtf8 = false) {
    const { name } = this;
    const { text } = this.editor;
    const draft = this.#draft;
    try {
      const saved = await ask("save", { name, text, version, as_utf8: asUtf8 });
      if (saved.version !== draft.version) draft.isMine = true;
      if (!draft.news?.mine) draft.news = null;
      Object.assign(draft, { saved: text, version: saved.version });
      return true;
    } catch (refusal) {
      if (refusal.kind === "encoding") return (await agreesToUtf8(refusal)) && this.#save(version, true);
      if (refusal.kind !== "conflict") throw refusal;
      if (refusal.current) return this.#settleClash(refusal.current);
      await this.#noteGone(draft);
      const choice = await whatAboutGone(name, draft.news);
      return (await this.#settleGone(choice)) && this.#save(draft.version);
    }
  }

  /** Whether the file is on disk again. */
  async #settleGone(choice) {
    if (choice === "again") return this.#save(null);
    if (choice === "follow") await this.#rename(this.news.movedTo);
    if (choice === "close") {
      await ask("set_aside", { name: this.name, text: this.editor.text });
      this.#close();
    }
    return choice === "follow";
  }

  async #settleClash(current) {
    const { name } = this;
    const { text } = this.editor;
    if (current.text === text) return this.#save(current.version);
    this.#draft.news = { kind: "clash" };
    const choice = await whichVersion(name, text, current.text, "Nothing was saved.");
    if (choice === "mine") {
      await ask("set_aside", { name, text: current.text });
      return this.#save(current.version);
    }
    if (choice === "theirs") await this.#takeFromDisk(current, { keep: true });
    if (choice !== "both") return false;
    const draft = this.#draft;
    await this.#showCopy(text);
    await this.#takeFromDisk(current, { keep: this.textOf(name) !== text });
    draft.news = null;
    return true;
  }
}
