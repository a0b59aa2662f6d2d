// Writing by talking: the conversation, the checks under each reply, and the scenario that they make.

import { Refusal, ask } from "./api.js";
import { drawConversation, drawProblem } from "./cards.js";
import { connectBot } from "./connect.js";
import { choose, clearNotice, explain } from "./dialogs.js";
import { byId, capitalised, count, fill, make } from "./dom.js";
import { outcomeIcon, waitingNote } from "./margin.js";
import { chooseProfile, isPractice } from "./profiles.js";

const VERDICTS = { passed: "Holds", failed: "Fails", broken: "Cannot tell" };

export class Talk {
  /** What the server last said of the conversation. */
  #view = null;
  /** By the number of the exchange. They are kept, so that drawing again loses nothing that was typed. */
  #wordBoxes = [];
  #starts = 0;
  #feature = null;
  #isWaiting = false;
  /** Whether Enter was pressed while waiting. */
  #sendsNext = false;

  /** `page` can `reload` the lists of features and profiles, and `open` a feature. */
  constructor(page) {
    this.page = page;
    byId("connect").onclick = byId("first-connect").onclick = () => this.#connect();
    byId("talk").onclick = byId("first-talk").onclick = () => this.show();
    byId("start-over").onclick = () => this.#startOver();
    byId("save-talk").onclick = () => this.save();
    byId("profile").addEventListener("change", () => {
      this.#drawInvitation();
      if (this.isShown) this.#startOver();
    });
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#say();
    };
    byId("message").onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#say();
    };
    document.addEventListener("selectionchange", () => this.#takeSelection());
  }

  get isShown() {
    return !byId("talking").hidden;
  }

  get #hasBegun() {
    return this.#isWaiting || this.#view?.exchanges.length > 0;
  }

  async show() {
    this.#setShown(true);
    byId("message").focus();
    if (!this.#hasBegun) await this.#start();
  }

  hide() {
    this.#setShown(false);
  }

  /** After a reload, a conversation that was not saved is still there. */
  async catchUp() {
    const view = await ask("resume_talk");
    if (this.#starts > 0 || !view?.exchanges.length) return;
    this.#view = view;
    this.#draw();
    await this.show();
  }

  /** It gives way when the editor takes up another `feature`. */
  drawAround(feature) {
    if (feature !== this.#feature) this.hide();
    this.#feature = feature;
    this.#drawInvitation();
  }

  /** The first screen leads with connecting a bot, until there is one. */
  #drawInvitation() {
    const practises = isPractice(byId("profile").value);
    byId("first-connect").classList.toggle("primary", practises);
    byId("first-talk").classList.toggle("primary", !practises);
    byId("first-talk").textContent = practises ? "Try it on the practice bot" : "Start talking";
  }

  async save() {
    const checks = this.#view?.exchanges.flatMap((each) => each.checks) ?? [];
    if (!checks.length || this.#isWaiting) return;
    const failing = checks.filter(({ outcome }) => outcome !== "passed").length;
    const name = make("input", { required: true, autofocus: true, maxLength: 120, placeholder: "The time limit is given" });
    const body = [
      make("label.field", "What does this scenario show?", name),
      failing > 0 && make("p.stale", `${count(failing, "check")} did not hold. If the bot is wrong, keep it: you have found a bug.`),
      make("p.faint", "It becomes a feature file, which you can edit and run."),
    ];
    if (!(await choose("Save the scenario", body, { yes: "Save" }))) return;
    const { id, profile } = this.#view;
    const saved = await ask("save_talk", { talk: id, name: name.value });
    this.#view = null;
    this.hide();
    await this.page.reload();
    chooseProfile(profile);
    await this.page.open(saved.name, byId("run"));
  }

  #setShown(isShown) {
    byId("talking").hidden = !isShown;
    byId("talk").ariaCurrent = isShown ? "true" : null;
  }

  async #connect() {
    const saved = await connectBot();
    if (!saved) return;
    this.hide();
    await this.page.reload();
    chooseProfile(saved.profile);
    this.#setShown(true);
    await this.#startOver();
  }

  async #startOver() {
    const warning = make("p", "This conversation and its checks have not been saved.");
    const hasWork = this.#view?.exchanges.length > 0;
    if (!hasWork || (await choose("Start over?", warning, { no: "Keep it", yes: "Start over" })) === "yes") await this.#start();
  }

  /** Later replies may depend on a message, so without it the conversation has to be had again. */
  async #leaveOut(unwanted) {
    if (this.#isWaiting) return;
    const { exchanges } = this.#view;
    const ticks = exchanges.map((_, number) => make("input", { type: "checkbox", checked: number !== unwanted }));
    const labels = exchanges.map(({ action }, number) => make("label", ticks[number], make("div", action.lines.join(" "))));
    const body = [
      make("p", "Without a message, the bot may answer the others differently."),
      make("p", "So what you tick is really sent to it again, in a new conversation, and keeps its checks."),
      make("fieldset.choices", { ariaLabel: "What to keep" }, labels),
    ];
    if (!(await choose("Start over with only these?", body, { yes: "Start over" }))) return;
    const keep = ticks.flatMap((tick, number) => (tick.checked ? [number] : []));
    this.#wordBoxes = [];
    await (keep.length ? this.#act("repeat_talk", { keep }) : this.#start());
  }

  async #start() {
    this.#starts += 1;
    this.#view = null;
    this.#wordBoxes = [];
    this.#isWaiting = this.#sendsNext = false;
    clearNotice();
    byId("message").focus();
    await this.#request("start_talk", { profile: byId("profile").value }, "Getting ready…");
  }

  async #say() {
    const box = byId("message");
    const text = box.value;
    if (text.trim() && this.#isWaiting && !this.#sendsNext) {
      this.#sendsNext = true;
      byId("exchanges").querySelector(".waiting")?.append(" Your message will be sent next.");
    }
    if (!text.trim() || this.#isWaiting || byId("send").disabled) return;
    box.value = "";
    const mine = make("div.said.user", make("b", "You"), make("div.bubble", text));
    const isSent = await this.#act("say", { text, partner: byId("partner").value }, mine);
    if (!isSent) box.value = text + box.value;
  }

  async #act(action, values, mine) {
    byId("message").focus();
    const isDone = await this.#request(action, values, "Waiting for the bot…", mine);
    byId("exchanges").scrollTop = byId("exchanges").scrollHeight;
    return isDone;
  }

  async #changeChecks(action, number, values) {
    const isDone = await this.#request(action, { number, ...values });
    const section = byId("exchanges").querySelectorAll(".exchange")[number];
    section?.querySelector(".adding :is(input, button)").focus();
    return isDone;
  }

  /** Whether it was done. One thing is asked at a time, and a conversation that was given up is ignored. */
  async #request(action, values, waiting = "", mine = null) {
    if (this.#isWaiting) return false;
    const start = this.#starts;
    this.#isWaiting = true;
    if (waiting) {
      this.#draw(mine, waitingNote(waiting));
      byId("exchanges").scrollTop = byId("exchanges").scrollHeight;
    }
    const answer = await ask(action, this.#view ? { talk: this.#view.id, ...values } : values).catch((error) => error);
    if (start !== this.#starts) return true;
    this.#isWaiting = false;
    const isRefused = answer instanceof Error;
    if (!isRefused) this.#view = answer;
    this.#draw(answer instanceof Refusal && explain(answer));
    if (isRefused) byId("exchanges").lastElementChild?.scrollIntoView({ block: "nearest" });
    const sendsNow = this.#sendsNext && !isRefused;
    this.#sendsNext = false;
    if (sendsNow) this.#say();
    return !isRefused;
  }

  #draw(...last) {
    const view = this.#view;
    const { exchanges = [], partners = [], messages = [] } = view ?? {};
    const bubbles = [...drawConversation(messages).children];
    const of = (turn) => bubbles.filter((_, n) => messages[n].turn === turn);
    messages.forEach(({ offers, turn }, n) => offers.length && this.#offerOn(bubbles[n], offers, turn));
    const scrolled = byId("exchanges").scrollTop;
    fill(
      byId("exchanges"),
      view && !exchanges.length && !this.#isWaiting && drawOpening(view.profile),
      of(0),
      exchanges.map((exchange, number) => this.#drawExchange(exchange, number, of(exchange.turn))),
      last,
    );
    fill(byId("choices"), view && !this.#isWaiting && this.#drawChoices(view));
    byId("exchanges").scrollTop = scrolled;
    byId("talk-title").textContent = `Talking to ${view?.profile ?? byId("profile").value}`;
    byId("send").disabled = !view || view.is_stuck || this.#isWaiting;
    const hasCheck = exchanges.some(({ checks }) => checks.length);
    byId("save-talk").disabled = this.#isWaiting || !hasCheck;
    byId("save-hint").hidden = hasCheck || !exchanges.length;
    fill(byId("draft"), exchanges.length > 0 && view.feature.split("\n").map((line) => make("div", line || " ")));
    byId("draft").scrollTop = byId("draft").scrollHeight;
    if (this.#isWaiting && view) return;
    fill(byId("partner"), partners.map((name) => make("option", name)));
    byId("partner").hidden = partners.length < 2 || exchanges.length > 0;
  }

  #drawExchange({ action, checks, has_words, offers }, number, bubbles) {
    const drawCheck = ({ lines, outcome, problem }, place) =>
      make(
        `li.${outcome}`,
        make(
          "div.check",
          outcomeIcon(outcome),
          make("code", capitalised(lines.join("\n"))),
          make("span.pill", VERDICTS[outcome]),
          make("button.quiet", { onclick: () => this.#changeChecks("remove_check", number, { place }) }, "Remove"),
        ),
        problem && drawProblem(problem),
      );
    const words = this.#wordBox(number);
    const add = async (must) => {
      if (!words.reportValidity()) return;
      if (await this.#changeChecks("check_words", number, { words: words.value, must })) words.value = "";
    };
    words.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) add(true);
    };
    return make(
      "section.exchange",
      bubbles,
      action.problem && make(`div.${action.outcome}`, drawProblem(action.problem)),
      checks.length > 0 && make("ul.checks", checks.map(drawCheck)),
      make(
        "div.adding",
        has_words && [
          words,
          make("button", { onclick: () => add(true) }, "Must say"),
          make("button", { onclick: () => add(false) }, "Must not say"),
        ],
        make("button.quiet", { onclick: () => this.#chooseCheck(number, offers) }, "Other checks…"),
        make("button.quiet", { onclick: () => this.#leaveOut(number) }, "Leave out…"),
      ),
    );
  }

  #wordBox(number) {
    const placeholder = "Select or type words";
    this.#wordBoxes[number] ??= make("input", { required: true, placeholder, ariaLabel: "Words to check" });
    return this.#wordBoxes[number];
  }

  /** What the bot waits for, or lets me press. */
  #drawChoices({ is_stuck, awaits_approval, buttons }) {
    if (is_stuck) return make("p.stale", "This conversation cannot go on. Save the scenario, or start over.");
    const button = (label, action, values) => make("button", { onclick: () => this.#act(action, values) }, label);
    const choices = [
      awaits_approval && [button("Approve", "answer", { approve: true }), button("Decline", "answer", { approve: false })],
      buttons.map((label) => button(label, "press", { label })),
    ];
    return (awaits_approval || buttons.length > 0) && make("div.answers", choices);
  }

  /** A tool call, a hand-over or a request for approval becomes a button. */
  #offerOn(said, offers, turn) {
    const number = this.#view.exchanges.findIndex((each) => each.turn === turn);
    if (number < 0) return;
    const bubble = said.querySelector(".bubble");
    const onclick = () => this.#chooseCheck(number, offers);
    bubble.replaceWith(make("button.bubble", { onclick }, [...bubble.childNodes], make("span.hint", "Check this…")));
  }

  async #chooseCheck(number, offers) {
    const buttons = offers.map((lines, value) =>
      make("button.text", { value, autofocus: value === 0 }, make("code", capitalised(lines.join("\n")))),
    );
    const chosen = await choose("What should happen here?", make("div.texts", buttons), {});
    if (chosen) await this.#changeChecks("add_check", number, { lines: offers[chosen] });
  }

  /** Words that are selected in a reply go into the box under it. A selection may reach beyond the reply. */
  #takeSelection() {
    const selection = getSelection();
    const anchor = selection.anchorNode instanceof Element ? selection.anchorNode : selection.anchorNode?.parentElement;
    const reply = anchor?.closest(".rendered, .raw > div, div.bubble");
    if (selection.isCollapsed || !reply?.closest(".exchange .said.agent")) return;
    const range = selection.getRangeAt(0).cloneRange();
    if (!reply.contains(range.startContainer)) range.setStart(reply, 0);
    if (!reply.contains(range.endContainer)) range.setEnd(reply, reply.childNodes.length);
    const box = reply.closest(".exchange").querySelector(".adding input");
    if (box) box.value = range.toString().trim().replace(/\s+/g, " ");
  }
}

function drawOpening(profile) {
  return make(
    "div.empty",
    make("h2", "Say what a customer would say"),
    make("p", "Then select the words that the reply must say, or must not say. Each check is tried at once."),
    isPractice(profile) && make("p", "This is the practice bot, which knows only a few stock answers. To test your own, press Connect a bot."),
  );
}
