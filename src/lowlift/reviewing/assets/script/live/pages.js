// The pages. Each loads what it needs, and gives a function that makes its elements.
import { box, button, counted, element, quiet } from "../dom.js";
import { summaryView } from "../overview.js";
import { reused } from "../redrawing.js";
import { loadCards } from "./cards.js";
import { loadColumn } from "./column.js";
import { loadDuplicates } from "./duplicates.js";
import { formMenu } from "./forms.js";
import { loadHistory } from "./history.js";
import { go, place, showRows } from "./place.js";
import { proposalViews } from "./previews.js";
import { ask, checkAgain } from "./server.js";

function lookAgain() {
  const title = "Scan the table as it now is, for more findings and steps";
  return button("Check again", checkAgain, { title });
}

function overviewLine(summary) {
  const column = summary.content?.name;
  const open = () => go(summary.content ? { view: "column", column } : { view: "rows" });
  const showSuspects = () => showRows({ by: "Suspect", column }, `To check in ${column ?? "rows"}`);
  return summaryView(summary, {
    open,
    showRows: showSuspects,
    fixedWord: "fixed",
    check: checkAgain,
  });
}

async function loadOverview({ rows, columns }) {
  const summaries = await ask("Overview");
  const size = `${counted(rows, "row")} and ${counted(columns.length, "column")}`;
  return () => [
    quiet(`${size}, the worst first. Open a column to work on it. `, lookAgain()),
    box("card", ...summaries.map((one) => reused(one, () => overviewLine(one)))),
  ];
}

async function loadSteps({ columns }, forms) {
  const proposals = await ask("Proposals");
  const menu = () => formMenu("Add a step of your own…", forms.table, undefined, columns);
  return () => [
    reused(["steps", columns], () => box("filters", menu(), lookAgain())),
    quiet(
      proposals.length ? "None of these is made unless you ask." : "No more steps are suggested.",
    ),
    ...proposalViews(proposals),
  ];
}

async function loadSearch() {
  const make = await loadCards({ search: place.search }, "No finding is about these rows.");
  return () => [element("h2", {}, `Findings in the rows with “${place.search}”`), ...make()];
}

export const PAGES = {
  overview: loadOverview,
  column: loadColumn,
  rows: () => loadCards({ wholeRows: true }, "No row as a whole is left to check."),
  findings: () => loadCards({}, "Nothing is left to check."),
  search: loadSearch,
  steps: loadSteps,
  duplicates: loadDuplicates,
  history: loadHistory,
};
