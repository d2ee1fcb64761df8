// The decisions as a findings file, to download and to load again.
import {
  content,
  escaped,
  everyPlace,
  findings,
  groupedBy,
  isLocked,
  isStep,
  unescaped,
} from "./content.js";
import { ACCEPTED, OPEN, REJECTED, decisionOn, record } from "./decisions.js";
import { counted, element } from "./dom.js";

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
  const places = everyPlace.filter(
    (place) => place < content.listed || isStep(place) || decisionOn(place)?.state === ACCEPTED,
  );
  const lines = [FIELDS, ...places.map(asStored)].map((row) => `${row.map(asField).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
}

function parsedCsv(text) {
  const delimiter = text.match(/[,;\t]/)?.[0] ?? ",";
  const field = new RegExp(
    `(?:"((?:[^"]+|"")*)"|([^${delimiter}\r\n]*))(${delimiter}|\r?\n|\r|$)`,
    "y",
  );
  const rows = [[]];
  for (let match; field.lastIndex < text.length && (match = field.exec(text));) {
    const [, quoted, plain, end] = match;
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== delimiter) rows.push([]);
  }
  const [header, ...lines] = rows.filter((row) => row.length);
  return lines.map((line) => Object.fromEntries(header.map((name, at) => [name, line[at] ?? ""])));
}

function stateIn(word, place) {
  if (/^(yes|y|x|accept)$/.test(word)) return ACCEPTED;
  if (/^(no|n|reject)$/.test(word)) return REJECTED;
  if (word === "open") return OPEN;
  const isTrue = /^(true|1)$/.test(word);
  if (isTrue === findings.accept[place]) return undefined;
  return isTrue ? ACCEPTED : REJECTED;
}

function loadedDecision(line, place) {
  const seal = line.fingerprint.split("/")[2];
  const suggestion = seal ? decodeURIComponent(seal) : unescaped(line.suggestion);
  const isTyped = suggestion !== null && suggestion !== unescaped(findings.suggestion[place]);
  const state = stateIn(line.accept.trim().toLowerCase(), place);
  const isBarred = !isStep(place) && (isLocked(place) || suggestion === null);
  if (!state || (state === ACCEPTED && isBarred)) return undefined;
  return { state, text: isTyped ? suggestion : undefined, alone: state !== OPEN };
}

/** Take the decisions in a file about these findings. Says how many there were. */
export async function load(file) {
  const lines = parsedCsv(await file.text());
  const needed = ["row", "column", "kind", "suggestion", "accept", "fingerprint"];
  if (!lines.length || !needed.every((name) => name in lines[0]))
    return `${file.name} has no findings.`;
  const nameOf = ({ row, column, kind, fingerprint, step }) =>
    [row, column, kind, fingerprint.split("/")[0], step].join("\n");
  const cellsOf = (place) =>
    Object.fromEntries([...needed, "step"].map((name) => [name, findings[name][place]]));
  const placesByName = groupedBy(everyPlace, (place) => nameOf(cellsOf(place)));
  const known = lines.filter((line) => placesByName.has(nameOf(line)));
  const changes = known.map((line) => {
    const [place] = placesByName.get(nameOf(line));
    return [place, loadedDecision(line, place)];
  });
  const decided = changes.filter(([, decision]) => decision);
  record(decided);
  const strangers = lines.length - known.length;
  const passedOver = strangers
    ? ` Passed over ${counted(strangers, "line")} about other findings.`
    : "";
  return `Loaded ${counted(decided.length, "decision")}.${passedOver}`;
}
