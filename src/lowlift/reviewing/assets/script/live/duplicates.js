// The rows that are one person, firm or thing.
import { box, button, counted, element, number, quiet } from "../dom.js";
import { moreButton, rowsTable } from "../finding.js";
import { stop } from "../keys.js";
import { reused } from "../redrawing.js";
import { sentence } from "../text.js";
import { tickBox } from "./controls.js";
import { place, refine, showRows } from "./place.js";
import { ask, decide, tellRefusal } from "./server.js";

const MORE_GROUPS = 50;

function groupView(group, columns) {
  const boxes = new Map(
    group.rows.map(({ row, number }) => [row, tickBox(`${number}`, { checked: true })]),
  );
  const positions = [...boxes.keys()];
  const ticked = () => positions.filter((row) => boxes.get(row)[0].checked);
  const merge = () => ticked().length > 1 && decide("MergeGroup", { rows: ticked() });
  const keepApart = () => decide("KeepRowsApart", { rows: positions });
  const show = () => showRows({ by: "Listed", positions }, "The rows of this group");
  const rows = [...group.rows, { number: "Merged", cells: group.merged }];
  const lead = ({ row }) => boxes.get(row)?.[1];
  const table = rowsTable({ ...group, rows, columns }, { lead, marksAll: true });
  const mergedRow = table.querySelector("tbody > :last-child");
  table.onchange = () => (mergedRow.hidden = ticked().length < positions.length);
  return stop(
    "card line",
    `Rows ${group.rows.map((row) => row.number).join(", ")}`,
    { accept: merge, reject: keepApart },
    quiet(
      button(counted(positions.length, "row"), show, { className: "link" }),
      ` · ${Math.round(100 * group.confidence)}% sure · `,
      sentence(group.reason),
    ),
    box(
      "choices",
      button("Merge", merge, { className: "accept" }),
      button("Keep apart", keepApart, { className: "reject" }),
    ),
    table,
  );
}

function searchView(columns, chosen) {
  const boxes = columns.map((name) => tickBox(sentence(name), { checked: chosen.includes(name) }));
  const search = () => {
    const on = columns.filter((_, at) => boxes[at][0].checked);
    ask("FindGroups", { on }).then(() => refine({}), tellRefusal);
  };
  return box(
    "card form",
    element(
      "p",
      {},
      "Find the rows that are one person, firm or thing, even if written differently.",
    ),
    element(
      "details",
      { open: chosen.length > 0 },
      element("summary", {}, "Choose the columns to compare"),
      element("fieldset", { ariaLabel: "The columns to compare" }, ...boxes.map(([, own]) => own)),
    ),
    box("choices", button("Look for duplicates", search, { className: "primary" })),
  );
}

function resultViews({ count, sure, isCurrent, remarks, groups, columns }) {
  const showMore = () => refine({ most: groups.length + MORE_GROUPS });
  const mergeSure = isCurrent
    ? button(`Merge all ${counted(sure, "sure group")}`, () => decide("MergeSureGroups"), {
        className: "accept",
      })
    : "To merge all the sure ones at once, look again.";
  return [
    ...remarks.map((remark) => quiet(sentence(remark))),
    quiet(`${counted(count, "group")}, ${number(sure)} of them sure. `, sure > 0 && mergeSure),
    ...groups.map((group) => reused([group, columns], () => groupView(group, columns))),
    moreButton(count - groups.length, "group", showMore, MORE_GROUPS),
  ];
}

export async function loadDuplicates({ columns }) {
  const found = await ask("Groups", { most: place.most });
  return () => [
    reused(["duplicates", columns], () => searchView(columns, found?.on ?? [])),
    ...(found ? resultViews(found) : []),
  ];
}
