// Putting the live page together.
import { byId } from "../dom.js";
import { setUpKeys } from "../keys.js";
import { tallyText } from "../overview.js";
import { redraw } from "../redrawing.js";
import { PAGES } from "./pages.js";
import { go, place, places, remember, withRows } from "./place.js";
import { closeOffers, showOffers } from "./previews.js";
import { openSaving } from "./saving.js";
import { ask, busyWith, decide, engine, listen, onChange, tellRefusal } from "./server.js";
import { drawTable, toggleTable } from "./table.js";

const LISTENING_MILLISECONDS = 1500;
const page = byId("page");
const forms = await ask("Forms");
let [latest, knownColumns] = [undefined, []];

function drawStatus({ tally, canUndo, isSaved }) {
  byId("tally").textContent = tallyText(tally, "fixed");
  byId("undo").disabled = !canUndo;
  byId("save").textContent = isSaved ? "Saved" : "Save";
  for (const tab of document.querySelectorAll("[data-view]"))
    tab.ariaCurrent = tab.dataset.view === place.view;
}

/** A column that was renamed is followed. One that is gone leads to the overview. */
function stayOnColumn(columns) {
  if (place.view === "column" && !columns.includes(place.column)) {
    const column = columns[knownColumns.indexOf(place.column)];
    remember(column && !knownColumns.includes(column) ? { column } : { view: "overview" });
  }
  knownColumns = columns;
}

/** Of several drawings that overlap, only the last is shown. */
function drawPage(scroll) {
  const own = (latest = {});
  return busyWith(async () => {
    const status = await ask("Status");
    stayOnColumn(status.columns);
    const make = await (PAGES[place.view] ?? PAGES.overview)(status, forms);
    if (own !== latest) return;
    const top = scroll ?? page.scrollTop;
    drawStatus(status);
    redraw(page, make);
    page.scrollTop = top;
  }).catch(tellRefusal);
}

function drawAll(hasMoved) {
  const table = busyWith(() => drawTable(hasMoved)).catch(tellRefusal);
  return Promise.all([drawPage(hasMoved ? (place.scroll ?? 0) : undefined), table]);
}

function search(event) {
  event.preventDefault();
  const text = byId("search").value.trim();
  const rows = withRows({ by: "Search", text }, `Rows with “${text}”`);
  if (text) go({ view: "search", search: text, ...rows });
}

const undo = () => decide("Undo");

/** The first half of a double click may have put another button, or a dialog, under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.matches("button, dialog, dialog :is(h2, p, div)")) return;
  event.preventDefault();
  event.stopPropagation();
}

for (const type of ["mousedown", "click"]) addEventListener(type, ignoreSecondClick, true);
onChange(() => {
  closeOffers();
  return drawAll(false);
});
engine.addEventListener("decision", () => showOffers().catch(tellRefusal));
places.addEventListener("change", () => drawPage());
places.addEventListener("rows", () => busyWith(() => drawTable(true)).catch(tellRefusal));
places.addEventListener("move", () => {
  closeOffers();
  page.focus();
  drawAll(true);
});
page.addEventListener("scrollend", () => remember({ scroll: page.scrollTop }));
for (const tab of document.querySelectorAll("[data-view]"))
  tab.onclick = () => go({ view: tab.dataset.view });
byId("search").form.onsubmit = search;
byId("undo").onclick = undo;
byId("save").onclick = () => openSaving().catch(tellRefusal);
setUpKeys({ u: undo, t: toggleTable, "/": () => byId("search").select() });
setInterval(() => document.hidden || listen(), LISTENING_MILLISECONDS);
document.addEventListener("visibilitychange", listen);

if (place.view === "search") byId("search").value = place.search;
byId("unsupported").remove();
drawAll(true);
