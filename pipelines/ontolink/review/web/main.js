// Starts the page, and connects the controls and the keyboard.

import { Catalogue } from "./catalogue.js";
import { commandsOf } from "./commands.js";
import { byId, element, setText, showNotice } from "./dom.js";
import { Ledger } from "./ledger.js";
import { drawList } from "./list.js";
import { Screen } from "./screen.js";
import { Prefixes } from "./sssom.js";
import { BrowserStore, FileStore, preferences } from "./stores.js";
import { download, loadFile, offerEarlierDecisions, resultFile } from "./transfer.js";

const POLL_MILLISECONDS = 1000;
const DOUBLE_CLICK_MILLISECONDS = 400;
const DOUBLE_CLICK_PIXELS = 10;
const SERVED_FORMATS = {
  "result.csv": "CSV, for a spreadsheet",
  "result.rdf": "Alignment XML",
  "result.ttl": "Turtle",
  "result.sssom.json": "SSSOM JSON",
  "result.json": "JSON",
};
const BUTTON_KEYS = { a: "accept", r: "reject", n: "none", p: "pick", x: "clear", u: "undo", y: "redo" };

function connectKeys(screen) {
  const moves = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
  const movesInList = { pagedown: 10, pageup: -10, end: Infinity, home: -Infinity };
  const backToList = () => byId("list").focus({ preventScroll: true });
  document.addEventListener("keydown", (event) => {
    if (!event.key || event.isComposing) return;
    const key = event.key.toLowerCase();
    // A held Enter would press the focused button once for each next pair.
    if (event.repeat && key === "enter") return event.preventDefault();
    if (event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input, select, textarea")) {
      const isNewLine = event.target.matches("textarea") && event.shiftKey;
      if ((key === "enter" && !isNewLine && !event.target.matches("select")) || key === "escape") (event.preventDefault(), backToList());
      return;
    }
    if (event.target === byId("detail") && key.startsWith("arrow")) return; // There the arrows scroll.
    const move = moves[key] ?? (event.target === byId("list") ? movesInList[key] : undefined);
    let handle;
    if (event.ctrlKey || event.metaKey) handle = key === "z" && (() => byId(event.shiftKey ? "redo" : "undo").click());
    else if (move) return (event.preventDefault(), screen.moveOn(move));
    else if (key in BUTTON_KEYS) handle = () => byId(BUTTON_KEYS[key]).click();
    else if (key === "c" || key === "/") handle = () => byId(key === "c" ? "comment" : "search").focus();
    else if (/^[1-3]$/.test(key) && screen.item) handle = () => byId("choices").children[key - 1]?.click();
    if (!handle) return;
    event.preventDefault();
    if (!event.repeat) handle();
  });
}

/** The second click of a double click would land on the next pair, which the curator has not seen. */
function ignoreSecondClicks() {
  let last = {};
  const onClick = (event) => {
    // Keys click with a count of 0. Not every touch screen counts its taps, so time and place are checked too.
    if (!event.detail) return;
    const isSecond = event.detail > 1 || (event.timeStamp - last.timeStamp < DOUBLE_CLICK_MILLISECONDS && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_CLICK_PIXELS);
    if (isSecond && event.target.closest("button:not(.repeats), .choice")) event.stopPropagation();
    last = event;
  };
  document.addEventListener("click", onClick, true);
}

function connectControls(screen, data) {
  const { catalogue, ledger } = screen;
  const { choose, ...commands } = commandsOf(screen);
  screen.onChoose = choose;
  for (const [id, command] of Object.entries(commands)) byId(id).onclick = () => byId(id).ariaDisabled !== "true" && void command();
  byId("previous").onclick = () => screen.moveOn(-1);
  byId("next").onclick = () => screen.moveOn(1);
  byId("filters").oninput = () => screen.refilter();
  byId("rows").onmousedown = ({ target }) => void (target.closest(".row") && screen.select(Number(target.closest(".row").dataset.place)));
  byId("list").onscroll = window.onresize = () => drawList(catalogue, ledger, screen);
  byId("predicate").onchange = ({ target }) => Object.assign(screen, { relation: target.value }).draw();
  byId("comment").oninput = ({ target }) => ledger.dispatch({ type: "comment", pair: screen.item, text: target.value, row: screen.row });
  byId("curator").value = preferences.get("ontolink-curator") ?? "";
  byId("curator").oninput = ({ target }) => preferences.set("ontolink-curator", target.value);
  byId("again").hidden = !data.isServed;
  const hasRoom = matchMedia("(min-width: 56rem) and (min-height: 40rem)");
  (hasRoom.onchange = () => (byId("more-filters").open = hasRoom.matches))();
  for (const button of document.querySelectorAll("dialog .close")) button.onclick = () => button.closest("dialog").close();
}

function connectFiles(screen, data) {
  const { catalogue, ledger } = screen;
  byId("format").append(...Object.entries(data.isServed ? SERVED_FORMATS : {}).map(([value, name]) => element("option", { value }, name)));
  byId("browser-warning").hidden = Boolean(data.decisionsFile);
  byId("open-files").onclick = () => (byId("files").showModal(), screen.drawCutOff());
  byId("cut-off").oninput = ({ target }) => ledger.dispatch({ type: "cutOff", value: Number(target.value) });
  byId("export-decisions").onclick = byId("rescue").onclick = () => download("decisions.sssom.tsv", ledger.text());
  byId("export-result").onclick = async () => {
    const name = byId("format").value;
    try {
      download(name, await resultFile(catalogue, ledger, data.cellsInHeader, name));
    } catch (error) {
      byId("files").close();
      showNotice(`The download failed: ${error.message}. SSSOM TSV works without the server.`);
    }
  };
  byId("load").onchange = async ({ target }) => {
    byId("files").close();
    if (target.files[0]) await loadFile(catalogue, ledger, target.files[0]);
    target.value = "";
  };
}

async function start() {
  const data = JSON.parse(byId("data").textContent);
  const store = data.decisionsFile ? new FileStore(data.decisionsFile) : new BrowserStore(data.project + data.carriedKey, data.carried);
  const ledger = new Ledger(store, new Prefixes());
  setText("title", (document.title = `${data.names[0]} ↔ ${data.names[1]}`));
  await ledger.sync();
  if (ledger.fault && data.decisionsFile) throw new Error(ledger.fault);
  // A browser that stores nothing can still review, and download the decisions.
  if (ledger.fault) ledger.receive({ revision: 0, text: data.carried });
  ledger.project = new Catalogue(data, ledger.prefixes);

  const screen = new Screen(ledger.project, ledger);
  ledger.onChange = () => screen.draw();
  connectControls(screen, data);
  connectFiles(screen, data);
  connectKeys(screen);
  ignoreSecondClicks();
  byId("main").hidden = false;
  screen.refilter();
  byId("list").focus({ preventScroll: true });

  setInterval(() => ledger.sync(), POLL_MILLISECONDS);
  window.onfocus = window.onpageshow = () => ledger.sync();
  window.onbeforeunload = (event) => void (ledger.pending.length && event.preventDefault());
  ledger.project.indexWords().then(() => screen.draw());
  if (!ledger.fault) await offerEarlierDecisions(ledger.project, ledger, data);
}

start()
  .catch((error) => showNotice(`The review could not be loaded in full: ${error.message}.`))
  .finally(() => (document.body.ariaBusy = "false"));
