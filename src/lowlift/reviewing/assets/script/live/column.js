// A column's page: its summary, and a tab for each way to work on it.
import { box, button, element, number, quiet } from "../dom.js";
import { summaryView } from "../overview.js";
import { reused } from "../redrawing.js";
import { loadCards } from "./cards.js";
import { loadClusters } from "./clusters.js";
import { menu } from "./controls.js";
import { formMenu } from "./forms.js";
import { go, place, remember, showRows } from "./place.js";
import { proposalViews } from "./previews.js";
import { ask, checkAgain } from "./server.js";
import { loadValues } from "./values.js";

const TABS = {
  merges: ["Merges", loadClusters],
  check: ["To check", (column) => loadCards({ column }, "Nothing else to check here.")],
  values: ["All values", loadValues],
  steps: ["Suggested steps", async (_, proposals) => () => stepsView(proposals)],
  fixed: ["Fixed", (column) => loadCards({ column, fixed: true }, "Nothing was fixed unasked.")],
};

function stepsView(proposals) {
  return proposals.length ? proposalViews(proposals) : [quiet("No step is suggested here.")];
}

function tabBar(column, counts) {
  const tabs = Object.entries(TABS).map(([tab, [label]]) =>
    button(`${label} (${number(counts[tab])})`, () => go({ view: "column", column, tab }), {
      ariaCurrent: tab === place.tab,
    }),
  );
  return element("nav", { className: "tabs", ariaLabel: "This column" }, ...tabs);
}

export async function loadColumn({ columns }, forms) {
  const { column } = place;
  const [{ summary, cards, clusters }, proposed] = await Promise.all([
    ask("ColumnSummary", { column }),
    ask("Proposals"),
  ]);
  const proposals = proposed.filter((one) => one.columns.includes(column));
  const [fixed, check] = cards;
  const values = summary.content.distinctValues;
  const counts = { merges: clusters, check, values, steps: proposals.length, fixed };
  if (!(place.tab in TABS)) remember({ tab: Object.keys(TABS).find((tab) => counts[tab]) });
  const makeTab = await TABS[place.tab][1](column, proposals);
  const choose = (name) => go({ view: "column", column: name });
  const heading = () =>
    box(
      "picker",
      menu(
        "Column",
        columns.map((name) => [name, name]),
        column,
        choose,
      ),
      formMenu("Change this column…", forms.column, column, columns),
    );
  const showSuspects = () => showRows({ by: "Suspect", column }, `To check in ${column}`);
  return () => {
    const picker = reused(["picker", column, columns], heading);
    const options = {
      heading: picker,
      showRows: showSuspects,
      fixedWord: "fixed",
      check: checkAgain,
    };
    return [box("card", summaryView(summary, options)), tabBar(column, counts), ...makeTab()];
  };
}
