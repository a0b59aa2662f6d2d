// Joins the parts of the page.

import { Refusal, ask, fileInAddress, putFileInAddress } from "./api.js";
import { Book } from "./book.js";
import { showNews } from "./conflicts.js";
import { Desk } from "./desk.js";
import { mended, notify } from "./dialogs.js";
import { afterPause, byId, make } from "./dom.js";
import { Editor } from "./editor.js";
import { Files } from "./files.js";
import { Findings } from "./findings.js";
import { describeProfile, showProfiles } from "./profiles.js";
import { Results } from "./results.js";
import { Talk } from "./talk.js";

const editor = new Editor(byId("editor"), { onChange: edited, onRunLine: (line) => results.start(line) });
const desk = new Desk(editor);
const findings = new Findings(desk, { onOpenBook: () => showTab("book") });
// A line is not found fault with while the author is still choosing how it goes on.
const checkSoon = afterPause(350, () => (editor.isCompleting ? checkSoon() : findings.check()));
const files = new Files(desk, { open, save, reload });
const book = new Book(desk, { create: () => files.create() });
let overview = { features: [], titles: {}, folders: [], profiles: [] };
const overviews = { asked: 0, shown: 0 };
const results = new Results(desk, {
  save,
  open,
  showResults: () => showTab("run"),
  features: () => overview.features,
  onRunOver() {
    mended("run");
    book.reload();
  },
});
const talk = new Talk({ reload: loadOverview, open });

function draw() {
  const isUnsaved = desk.isUnsaved(desk.name);
  byId("welcome").hidden = Boolean(desk.name);
  byId("desk").hidden = !desk.name;
  byId("file-name").textContent = desk.name;
  byId("file-name").title = `features/${desk.name}`;
  byId("saved").textContent = isUnsaved ? "Not saved yet" : "Saved";
  byId("save").disabled = !isUnsaved;
  results.drawButtons();
  talk.drawAround(desk.name);
  files.draw(overview);
  showNews(desk, (work) => Promise.resolve(work).finally(reload));
}

function edited() {
  draw();
  results.describeEditor();
  findings.expire();
  checkSoon();
}

async function shown() {
  putFileInAddress(desk.name);
  draw();
  results.drawOutcomes();
  findings.expire();
  await findings.check();
}

async function open(name, toFocus = editor.view) {
  await desk.open(name);
  talk.hide();
  draw(); // what is hidden or disabled cannot take the focus
  toFocus.focus();
  await shown();
}

/** After files may have come, gone or moved. */
async function reload() {
  await loadOverview();
  if (desk.name && document.activeElement === document.body) editor.view.focus();
  shown();
}

async function save() {
  if (!desk.name) return false;
  const isSaved = await desk.save();
  await reload();
  return isSaved;
}

function showTab(wanted) {
  talk.hide();
  for (const tab of ["run", "book"]) {
    byId(`${tab}-tab`).ariaSelected = String(tab === wanted);
    byId(`${tab}-panel`).hidden = tab !== wanted;
  }
  if (wanted !== "book") return;
  byId("book-search").focus();
  book.draw();
}

/** Answers can overtake each other, and an older one must not replace a newer. */
async function loadOverview() {
  const number = ++overviews.asked;
  const answer = await ask("overview");
  if (number < overviews.shown) return;
  overviews.shown = number;
  overview = answer;
  showProfiles(overview);
  byId("project").textContent = overview.project;
  draw();
}

/** Another program may have changed anything while the author was away. */
async function catchUp() {
  await loadOverview();
  describeProfile();
  book.reload();
  results.catchUp(overview);
  await desk.refresh();
  await shown();
}

function downloadButtons() {
  return desk.unsaved.map((name) => {
    const href = URL.createObjectURL(new Blob([desk.textOf(name)], { type: "application/octet-stream" }));
    return make("a.button", { href, download: name.split("/").pop() }, `Download my unsaved ${name}`);
  });
}

function onKey(event) {
  if (!(event.ctrlKey || event.metaKey) || byId("dialog").open) return;
  if (event.key === "s") (talk.isShown ? talk.save() : save());
  else if (event.key === "Enter" && event.shiftKey) results.start(0);
  else return;
  event.preventDefault();
}

byId("save").onclick = save;
byId("run-tab").onclick = () => showTab("run");
byId("book-tab").onclick = () => showTab("book");
byId("profile").addEventListener("change", () => Promise.all([book.reload(), findings.check()]));
addEventListener("keydown", onKey);
addEventListener("focus", catchUp);
addEventListener("beforeunload", (event) => desk.unsaved.length && event.preventDefault());
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  notify(event.reason, downloadButtons());
});

loadOverview().then(async () => {
  describeProfile();
  book.reload();
  await results.catchUp(overview);
  draw();
  if (overview.features.includes(fileInAddress())) await open(fileInAddress());
  await talk.catchUp();
});
