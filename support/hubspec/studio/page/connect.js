// Connecting a bot: one dialog, which asks for whatever the server says that it still needs.

import { Refusal, ask } from "./api.js";
import { explain } from "./dialogs.js";
import { byId, fill, make, withCode } from "./dom.js";
import { waitingNote } from "./margin.js";

const FROM_A_BROWSER = [
  "Open the page where you chat with the bot, press F12, and choose Network.",
  "Say something to the bot. A new line appears in the list.",
  "Right-click that line, choose Copy, then Copy as cURL, and paste it here.",
];

/** `{ profile, variables }` once a profile is saved, or null if the author gives up. */
export function connectBot() {
  const dialog = byId("dialog");
  if (dialog.open) return Promise.resolve(null);
  const questions = new Questions(dialog);
  dialog.showModal();
  questions.askForAddress();
  return new Promise((resolve) => {
    const closed = () => {
      questions.forget();
      resolve(questions.saved);
    };
    dialog.addEventListener("close", closed, { once: true });
  });
}

class Questions {
  saved = null;
  #dialog;
  #form;
  #status = make("div.status", { role: "status" });
  #pasted = make("textarea", { required: true, rows: 4, spellcheck: false, placeholder: "https://example.com/chat" });
  #key = make("input", { type: "password", autocomplete: "off" });

  constructor(dialog) {
    this.#dialog = dialog;
  }

  /** What was pasted may hold keys, so it leaves the page with the dialog. */
  forget() {
    this.#pasted.value = this.#key.value = "";
    this.#form.remove();
  }

  askForAddress(wantsKey = "") {
    const body = [
      make("label.field", withCodeInLine("Its address, or a `curl` command that sends it a message"), this.#pasted),
      make("label.field", "Its key, if it needs one", this.#key),
      make(
        "details",
        make("summary", "I only have a web page with a chat on it"),
        make("ol", FROM_A_BROWSER.map((step) => make("li", step))),
      ),
      make("p.faint", withCode("hubspec will say hello to the bot. Keys are kept in the project's `.env` file.")),
    ];
    this.#show("Connect a bot", body, "Connect", () => this.#find());
    this.#pasted.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      this.#form.requestSubmit();
    };
    if (wantsKey) fill(this.#status, explain({ message: wantsKey, cure: "Put the bot's key into the second box." }));
    (wantsKey ? this.#key : this.#pasted).focus();
  }

  #find(message = null) {
    return this.#request("find_bot", { pasted: this.#pasted.value, key: this.#key.value, message });
  }

  #askForMessage({ texts }) {
    const lead = "The command sends these texts. Choose the one that was said to the bot.";
    this.#choose("Which is the message?", lead, texts, (number) => this.#find(number));
  }

  #askForReply({ texts, connection }) {
    const lead = 'hubspec said "hello", and these texts came back. Choose the one that a customer would see.';
    this.#choose("Which is the reply?", lead, texts, (reply) => this.#request("choose_reply", { connection, reply }));
  }

  #askForName(found) {
    const name = make("input", { required: true, maxLength: 40, value: found.name });
    const wrong = make("button.link", { type: "button", onclick: () => this.#askForReply(found) }, "That is not its reply");
    const body = [
      make(
        "div.conversation",
        make("div.said.user", make("b", "You"), make("div.bubble", "hello")),
        make("div.said.agent.v0", make("b", "The bot"), make("div.bubble", found.heard)),
      ),
      found.texts.length > 1 && make("p", wrong),
      make("label.field", "What do you call this bot?", name),
      make("p.faint", `Its kind is "${found.kind}". `, found.notes.join(" ")),
    ];
    const save = () => this.#request("save_bot", { connection: found.connection, name: name.value }, "Saving…");
    this.#show("The bot answered", body, "Save", save, true);
    name.focus();
    name.select();
  }

  #choose(title, lead, texts, onChoice) {
    const buttons = texts.map(({ path, text }, number) =>
      make("button.text", { type: "button", onclick: () => onChoice(number) }, make("code.faint", path), make("span", text)),
    );
    this.#show(title, [make("p", lead), make("div.texts", buttons)], "", null, true);
    buttons[0].focus();
  }

  #show(title, body, label, onSubmit, hasBack = false) {
    const quiet = (words, onclick) => make("button.quiet", { type: "button", onclick }, words);
    const footer = make(
      "footer",
      label && make("button.primary", label),
      hasBack && quiet("Back", () => this.askForAddress()),
      quiet("Cancel", () => this.#dialog.close()),
    );
    this.#form = make("form.connecting", make("h2", { id: "dialog-title" }, title), body, fill(this.#status), footer);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      onSubmit?.();
    };
    fill(this.#dialog, this.#form);
  }

  /** An answer that comes after the author has left this question is dropped. */
  async #request(action, values, waiting = "Saying hello to the bot…") {
    const form = this.#form;
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    fill(this.#status, waitingNote(waiting));
    try {
      const answer = await ask(action, values);
      if (form.isConnected) this.#goOn(answer);
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      if (form.isConnected) fill(this.#status, explain(refusal));
    } finally {
      form.ariaBusy = null;
    }
  }

  #goOn(answer) {
    if (answer.needs === "key") this.askForAddress(answer.message);
    else if (answer.needs === "message") this.#askForMessage(answer);
    else if (answer.needs === "reply") this.#askForReply(answer);
    else if (answer.needs === "name") this.#askForName(answer);
    else {
      this.saved = answer;
      this.#dialog.close();
    }
  }
}

const withCodeInLine = (text) => make("span", withCode(text));
