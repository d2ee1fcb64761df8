// Putting the page together. A browser that cannot run this keeps the message that says so.
import { cardView, describeTally, someOf } from "./cards.js";
import { listedPlaces } from "./content.js";
import { canUndo, decisionEvents, undo } from "./decisions.js";
import { element, say } from "./dom.js";
import { download, load } from "./files.js";
import { selectedCards, setUpFilters } from "./filters.js";
import { controls } from "./finding.js";
import { setUpKeys } from "./keys.js";
import { drawSteps } from "./steps.js";

const FIRST_CARDS = 25;
const byId = (id) => document.getElementById(id);

function drawCards() {
  const cards = selectedCards();
  const nothing =
    listedPlaces.length > 0 &&
    !cards.length &&
    element("p", { className: "card" }, "No finding matches.");
  byId("cards").replaceChildren(nothing || someOf(cards, FIRST_CARDS, "pattern", cardView));
}

/** A decided finding stays where it is, so that nothing moves under the pointer. */
function redrawDecisions() {
  for (const view of document.querySelectorAll("article header, .finding, .step"))
    controls.get(view).redraw();
  byId("tally").textContent = describeTally(listedPlaces);
  byId("undo").disabled = !canUndo();
}

async function loadChosenFile() {
  const [file] = byId("file").files;
  if (file) say(await load(file));
  byId("file").value = "";
}

setUpFilters(drawCards);
setUpKeys();
drawCards();
drawSteps();
redrawDecisions();
decisionEvents.addEventListener("change", redrawDecisions);
byId("undo").onclick = undo;
byId("file").onchange = loadChosenFile;
Object.assign(byId("load"), { onclick: () => byId("file").click(), disabled: false });
Object.assign(byId("download"), { onclick: download, disabled: false });
byId("unsupported").remove();
