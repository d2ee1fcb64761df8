// Putting the report together. A browser that cannot run this keeps the message that says so.
import { byId, number } from "../dom.js";
import { setUpKeys } from "../keys.js";
import { summaryView, tallyText } from "../overview.js";
import { redraw } from "../redrawing.js";
import { cardViews, extentEvents } from "./cards.js";
import { content, groups } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, canUndo, decisionEvents, stateOf, undo } from "./decisions.js";
import { download } from "./download.js";
import { WHOLE_ROWS, filters, setFilters, setUpFilters } from "./filters.js";
import { proposalViews } from "./steps.js";

function drawFindings() {
  redraw(byId("cards"), cardViews);
  const kindOf = (place) =>
    stateOf(place) === OPEN && groups.isUnlikely[place] ? "unlikely" : stateOf(place);
  const kinds = Object.groupBy(content.order, kindOf);
  const [rejected, ...tally] = [REJECTED, ACCEPTED, OPEN, "unlikely"].map(
    (kind) => kinds[kind]?.length ?? 0,
  );
  const rest = rejected ? `, ${number(rejected)} rejected` : "";
  byId("tally").textContent = tallyText(tally, "accepted") + rest;
  byId("undo").disabled = !canUndo();
}

function reportSummary(summary) {
  const open = () => {
    setFilters({ column: summary.content?.name ?? WHOLE_ROWS });
    byId("findings").scrollIntoView();
  };
  return summaryView(summary, {
    open: summary.faults.length ? open : null,
    fixedWord: content.fixedWord,
  });
}

byId("summaries").append(...content.overview.map(reportSummary));
byId("steps")?.append(...proposalViews());
setUpFilters(drawFindings);
setUpKeys({ u: undo, "/": () => filters.elements.search.select() });
decisionEvents.addEventListener("change", drawFindings);
extentEvents.addEventListener("change", drawFindings);
byId("undo").onclick = undo;
Object.assign(byId("download"), { onclick: download, disabled: false });
byId("unsupported").remove();

// The browser's own restoring comes before the cards are drawn.
history.scrollRestoration = "manual";
scrollTo(0, history.state.scroll ?? 0);
addEventListener("scrollend", () =>
  history.replaceState({ ...history.state, scroll: scrollY }, ""),
);
