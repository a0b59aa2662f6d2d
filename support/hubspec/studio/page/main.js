// Joins the parts of the page.

import { Refusal, ask, fileInAddress, putFileInAddress } from "./api.js";
import { showBook } from "./book.js";
import { learnPhrases } from "./completion.js";
import { Desk } from "./desk.js";
import { clearNotice, notify } from "./dialogs.js";
import { afterPause, byId, make, refill } from "./dom.js";
import { Editor } from "./editor.js";
import { askForNewFeature, showFiles } from "./files.js";
import { Findings } from "./findings.js";
import { Run } from "./run.js";

const CLEAN_UP_MILLISECONDS = 5000;

const editor = new Editor(byId("editor"), { onChange: edited, onRunLine: start });
const desk = new Desk(editor);
const findings = new Findings(desk, { onOpenBook: () => showTab("book") });
// A line is not found fault with while the author is still choosing how it goes on.
const checkSoon = afterPause(350, () => (editor.isCompleting ? checkSoon() : findings.check()));
let overview = { features: [], profiles: [] };
let run = null;
let isStarting = false;

function draw() {
  const isRunning = Boolean(run && !run.isOver);
  const isUnsaved = desk.isUnsaved(desk.name);
  byId("welcome").hidden = Boolean(desk.name);
  byId("desk").hidden = !desk.name;
  byId("file-name").textContent = desk.name;
  byId("saved").textContent = isUnsaved ? "Not saved yet" : "Saved";
  byId("save").disabled = !isUnsaved;
  byId("run").disabled = !desk.name || isStarting;
  byId("run").hidden = isRunning;
  byId("stop").hidden = !isRunning;
  showFiles(overview.features, desk, open);
}

function drawOutcomes() {
  editor.showOutcomes(run?.describes(desk.name, editor.text) ? run.outcomes : new Map());
}

function drawProfile() {
  const profile = overview.profiles.find(({ name }) => name === byId("profile").value);
  byId("profile-about").textContent = profile.fault ? "This profile cannot be used yet" : profile.about;
  if (profile.fault) notify(profile.fault);
  return !profile.fault;
}

function edited() {
  draw();
  run?.describes(desk.name, editor.text);
  findings.expire();
  checkSoon();
}

async function shown() {
  putFileInAddress(desk.name);
  draw();
  drawOutcomes();
  findings.expire();
  if (!byId("book-panel").hidden) drawBook();
  await findings.check();
}

async function open(name) {
  await desk.open(name);
  byId("desk").hidden = false; // an editor that is hidden cannot take the focus
  editor.view.focus();
  await shown();
}

async function create() {
  const wanted = await askForNewFeature(overview.features);
  if (!wanted) return;
  await desk.create(wanted.title, wanted.folder);
  await loadOverview();
  editor.goTo(editor.lastWrittenLine.number);
  await shown();
}

async function save() {
  if (!desk.name) return false;
  const isSaved = await desk.save();
  await loadOverview();
  shown();
  return isSaved;
}

/** Runs the scenario that `line` is part of, or with 0 the whole file. */
async function start(line) {
  if (!desk.name || isStarting || (run && !run.isOver)) return;
  isStarting = true;
  draw();
  try {
    clearNotice();
    await desk.refresh().catch(() => {}); // saving says what became of the file
    if (!(await save()) || !drawProfile()) return;
    const { text } = editor;
    follow(await ask("run", { name: desk.name, line, profile: byId("profile").value }), text);
  } finally {
    isStarting = false;
    draw();
  }
}

function follow(started, text) {
  const goTo = async (line) => {
    if (desk.name !== started.name) await open(started.name);
    editor.goTo(line);
  };
  const onProgress = () => {
    drawOutcomes();
    if (run.isOver) draw();
  };
  run = new Run(started, text, { goTo, onProgress });
  Object.assign(byId("stop"), { textContent: "Stop", disabled: false });
  showTab("run");
  drawOutcomes();
  run.follow();
}

/** Stopping twice cuts the clean-up short, which a double click must not do. */
function stop() {
  const stopped = run;
  Object.assign(byId("stop"), { textContent: "Stopping…", disabled: true });
  const insist = () =>
    run === stopped && Object.assign(byId("stop"), { textContent: "Stop now", disabled: false });
  setTimeout(insist, CLEAN_UP_MILLISECONDS);
  return run.stop();
}

function showTab(wanted) {
  for (const tab of ["run", "book"]) {
    byId(`${tab}-tab`).ariaSelected = String(tab === wanted);
    byId(`${tab}-panel`).hidden = tab !== wanted;
  }
  if (wanted !== "book") return;
  byId("book-search").focus();
  drawBook();
}

const drawBook = () => showBook(desk.name && ((example) => editor.addStep(example)));

async function loadOverview() {
  overview = await ask("overview");
  const names = overview.profiles.map(({ name }) => name);
  const chosen = names.includes(byId("profile").value) ? byId("profile").value : overview.profile;
  refill(
    byId("profile"),
    names.map((name) => make("option", { value: name }, name)),
  );
  byId("profile").value = chosen;
  byId("project").textContent = overview.project;
  draw();
}

/** The findings say so if the project's steps cannot be loaded. */
const loadPhrases = () => ask("phrases", { words: "" }).then(learnPhrases, () => {});

/** Another program may have changed anything while the author was away. */
async function catchUp() {
  loadPhrases();
  await loadOverview();
  if (!overview.features.includes(desk.name)) return;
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
  if (event.key === "s") save();
  else if (event.key === "Enter" && event.shiftKey) start(0);
  else return;
  event.preventDefault();
}

byId("new").onclick = byId("first").onclick = create;
byId("save").onclick = save;
byId("run").onclick = () => start(0);
byId("stop").onclick = stop;
byId("run-tab").onclick = () => showTab("run");
byId("book-tab").onclick = () => showTab("book");
byId("book-search").oninput = afterPause(120, drawBook);
byId("file-search").oninput = draw;
byId("profile").onchange = () => {
  clearNotice();
  drawProfile();
};
addEventListener("keydown", onKey);
addEventListener("focus", catchUp);
addEventListener("beforeunload", (event) => desk.unsaved.length && event.preventDefault());
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  notify(event.reason, downloadButtons());
});

loadPhrases();
loadOverview().then(async () => {
  drawProfile();
  if (overview.running) follow(overview.running, null);
  draw();
  if (overview.features.includes(fileInAddress())) await open(fileInAddress());
});
