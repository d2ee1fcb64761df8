// What the scan found. A finding is known by its place in `findings`, which holds them by column,
// as the cells of the file that the page downloads. After the `listed` ones come the steps.

const packed = document.getElementById("content");

function unpack(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

export const content = await unpack(packed.textContent);
export const contentHash = packed.dataset.hash;
export const { findings, groups } = content;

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

const placesByError = Map.groupBy(content.order, (place) => groups.error[place]);

/** The finding, and those that must be decided with it. */
export function withLinked(place) {
  return placesByError.get(groups.error[place]) ?? [place];
}

/** The texts that the page has of a finding's row. */
export function textsInRow(place) {
  const row = content.rowPlaces[place];
  return content.columns.map(({ texts, codes }) => texts[codes[row]] ?? "");
}
