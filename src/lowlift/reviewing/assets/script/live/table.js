// The pane with the table, which shows all rows or those in question, and its cells' editor.
import { box, button, byId, counted, element, quiet } from "../dom.js";
import { textEditor } from "../editor.js";
import { opening, sentence, shownText } from "../text.js";
import { Blocks } from "./blocks.js";
import { openDialog } from "./controls.js";
import { Grid } from "./grid.js";
import { go, place, remember, showRows } from "./place.js";
import { Refusal, ask, decide } from "./server.js";

function editCell(row, at, column) {
  const { text, former, doubt } = row.cell(at);
  const send = (name, fields) => {
    dialog.close();
    decide(name, fields);
  };
  const confirm = () => {
    if (typed() === text) dialog.close();
    else send("SetCell", { row: row.position, column, text: typed() });
  };
  const selection = { by: "Listed", positions: [row.position] };
  const label = `${column} in row ${row.number}`;
  const { field, typed } = textEditor(text, label, { confirm, cancel: () => dialog.close() });
  const dialog = openDialog(
    label,
    box(
      "form",
      field,
      doubt && element("p", { className: "problem" }, sentence(doubt)),
      former !== null && quiet("In your file: ", shownText(former)),
      box(
        "choices",
        button("Change the cell", confirm, { className: "primary" }),
        button("Cancel", () => dialog.close()),
        button("Remove the row", () => send("RemoveRows", { selection, count: 1 })),
      ),
    ),
  );
  field.select();
}

const grid = new Grid(byId("grid"), {
  edit: editCell,
  openColumn: (column) => go({ view: "column", column }),
  scrolled: (top) => remember({ top }),
});

function setPane(pane) {
  remember({ pane });
  drawTable(true);
}

function drawBar(blocks) {
  const { pane, rows: selection, rowsTitle } = place;
  const remove = () => decide("RemoveRows", { selection, count: blocks.count });
  const title = selection && pane ? opening(rowsTitle) : "The table";
  const parts = [
    element("h2", {}, sentence(title)),
    blocks &&
      element("span", { className: "quiet", id: "row-count" }, counted(blocks.count, "row")),
    blocks &&
      selection &&
      button("Show all rows", () => showRows(undefined), { className: "link" }),
    // Beside a finding stand rows that are only there to be compared.
    blocks?.count > 0 &&
      ["Holding", "Search", "Suspect"].includes(selection?.by) &&
      button("Remove these rows", remove, { className: "link" }),
    box(
      "choices",
      pane !== "open" && button(pane ? "Smaller" : "Show the table", () => setPane("open")),
      pane === "open" && button("Larger", () => setPane("full")),
      pane && button("Hide", () => setPane(undefined)),
    ),
  ];
  byId("table-bar").replaceChildren(...parts.filter(Boolean));
}

let latest;

/** After a decision it stays where it is scrolled to. After a move it goes where the place says. */
export async function drawTable(hasMoved) {
  const own = (latest = {});
  document.body.dataset.pane = place.pane ?? "closed";
  if (!place.pane) return drawBar(null);
  try {
    const blocks = new Blocks(place.rows, await ask("Layout"));
    if (own !== latest) return;
    await grid.show(blocks, hasMoved ? (place.top ?? 0) : undefined);
    if (hasMoved) grid.revealColumn(place.rows?.column ?? place.column);
    drawBar(blocks);
  } catch (error) {
    if (!(error instanceof Refusal && place.rows)) throw error;
    remember({ rows: undefined }); // They were named by a column that is gone.
    await drawTable(true);
  }
}

export function toggleTable() {
  setPane(place.pane ? undefined : "open");
  if (place.pane) byId("grid").focus();
}
