// What the scan found. A finding is known by its place in `findings`, which holds them by column,
// as the cells of the file that the page downloads. Those after the `listed` ones are the cells
// that hold a cluster's preferred name; they count only once a person picks another name. Last
// come the steps.

const packed = document.getElementById("content");

function unpack(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

export const content = await unpack(packed.textContent);
export const contentHash = packed.dataset.hash;
export const findings = content.findings;
export const everyPlace = [...findings.row.keys()];
export const listedPlaces = everyPlace.slice(0, content.listed);

const needsEscape = new RegExp(content.escaping.pattern, "u");

/** A text as a findings file holds it, where no spreadsheet would run it. */
export function escaped(text) {
  if (text === "") return content.escaping.blank;
  return needsEscape.test(text) ? `'${text}` : text;
}

export function unescaped(cell) {
  if (cell === content.escaping.blank) return "";
  if (!cell) return null;
  return needsEscape.test(cell) ? cell.replace(/^'/, "") : cell;
}

export function textIn(field, place) {
  return unescaped(findings[field][place]) ?? "";
}

export function isAboutRow(place) {
  return findings.scope[place] === "row";
}

export function isStep(place) {
  return findings.scope[place] === "step";
}

export function isLocked(place) {
  return content.locked.includes(textIn("column", place));
}

export function isUnlikely(place) {
  return findings.confidence[place] < content.worthALook;
}

const cellOf = (place) => `${findings.row[place]} ${findings.column[place]}`;
const respellings = new Map(
  listedPlaces
    .filter((place) => findings.accept[place])
    .map((place) => [cellOf(place), findings.suggestion[place]]),
);

/** A finding's cell, once the changes that the scan accepted are made. */
export function respelledText(place) {
  return unescaped(respellings.get(cellOf(place))) ?? textIn("value", place);
}

export function groupedBy(places, keyOf) {
  const groups = new Map();
  for (const place of places) {
    const key = keyOf(place);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(place);
  }
  return groups;
}

export const placesByPattern = groupedBy(everyPlace, (place) => findings.pattern[place]);

const errorOf = (place) => `${findings.row[place]} ${findings.pattern[place]}`;
const placesByError = groupedBy(
  listedPlaces.filter((place) => findings.linked[place]),
  errorOf,
);

/** The finding, and those that must be decided with it. */
export function withLinked(place) {
  return findings.linked[place] ? placesByError.get(errorOf(place)) : [place];
}
