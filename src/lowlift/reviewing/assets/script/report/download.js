// The decisions as a findings file.
import { element } from "../dom.js";
import { escaped, findings, unescaped } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, decisionOn } from "./decisions.js";

const WORDS = { [ACCEPTED]: "yes", [REJECTED]: "no", [OPEN]: "open" };
const FIELDS = Object.keys(findings);

/** A typed text is sealed, so that a spreadsheet cannot respell it later. */
function asStored(place) {
  const cells = Object.fromEntries(FIELDS.map((field) => [field, findings[field][place]]));
  const { state, text } = decisionOn(place) ?? {};
  if (state) cells.accept = WORDS[state];
  if (text !== undefined && text !== unescaped(cells.suggestion)) {
    const [hash, valueSeal = ""] = cells.fingerprint.split("/");
    cells.suggestion = escaped(text);
    cells.fingerprint = [hash, valueSeal, encodeURIComponent(text)].join("/");
    cells.effect = null; // Only a scan can tell a respelling; apply judges the rest.
  }
  return Object.values(cells);
}

function asField(cell) {
  const text = String(cell ?? "");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function download() {
  const rows = [FIELDS, ...findings.row.keys().map(asStored)];
  const lines = rows.map((row) => `${row.map(asField).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
}
