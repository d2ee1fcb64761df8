// Showing a cell's text so that it can be read, and yet every stray character can be seen.
import { button, element } from "./dom.js";

const LONGEST = 160; // characters that are shown unasked
const LONGEST_RUN = 3; // of one invisible character that is shown one by one
const SYMBOLS = { " ": "·", "\t": "tab", "\n": "↵", "\r": "CR", "\u00a0": "nbsp" };

// Persian, Indic scripts and emoji are written with joiners, tags and marks of direction.
const PART_OF_WRITING = /(?<=[^\0-\u052f])[\u200c-\u200f\u{e0020}-\u{e007f}]/u.source;
const ODD = `(?: {2,}|(?!${PART_OF_WRITING})(?:[^\\S ]|[\\p{Cc}\\p{Cf}]))+`;
export const ODD_WITHIN = new RegExp(`(${ODD})`, "u");
export const ODD_ANYWHERE = new RegExp(`(^ +| +$|${ODD})`, "u");

const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]";
const RIGHT_TO_LEFT_RUN = new RegExp(
  `(${RIGHT_TO_LEFT}(?:[ \\d\\u200c\\u200d]*${RIGHT_TO_LEFT})*)`,
  "u",
);

function symbolsFor(run) {
  const [character, count] = [[...run][0], [...run].length];
  const code = `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  const symbol = (text) => element("span", { className: "invisible", title: code }, text);
  const name = SYMBOLS[character] ?? code;
  const symbols =
    count > LONGEST_RUN ? [symbol(`${name}×${count}`)] : [...run].map(() => symbol(name));
  return character === "\n" ? [...symbols, element("br")] : symbols;
}

/** Nodes for a text, with a symbol for each character that the pattern matches. */
export function withSymbols(text, pattern) {
  const isMatch = (at) => at % 2 === 1;
  return text
    .split(pattern)
    .flatMap((part, at) => (isMatch(at) ? part.match(/(.)\1*/gsu).flatMap(symbolsFor) : part));
}

/** Each text has a direction of its own, so that it turns nothing around it. */
export function isolated(nodes) {
  return element("bdi", { className: "text" }, ...nodes);
}

export function wholeText(text) {
  if (text === "") return element("span", { className: "text blank" }, "blank");
  return isolated(withSymbols(text, ODD_ANYWHERE));
}

export function isLong(text) {
  return text.length > LONGEST || text.split("\n").length > LONGEST_RUN;
}

/** A short view of a long text, which a click replaces by the whole. */
export function withMore(short, text, makeWhole) {
  const more = button(
    `all ${text.length.toLocaleString("en")} characters`,
    () => view.replaceChildren(makeWhole()),
    { className: "link" },
  );
  const view = element("span", {}, short, " ", more);
  return view;
}

export function opening(text) {
  return text.slice(0, LONGEST).split("\n", LONGEST_RUN).join("\n").toWellFormed();
}

export function shownText(text) {
  if (!isLong(text)) return wholeText(text);
  return withMore(wholeText(`${opening(text)}…`), text, () => wholeText(text));
}

/** One of Lowlift's sentences, in which values may be written from right to left. */
export function sentence(text) {
  const parts = text.split(RIGHT_TO_LEFT_RUN);
  const nodes = parts.map((part, at) => (at % 2 ? element("bdi", {}, part) : part));
  return element("span", { className: "sentence" }, ...nodes);
}
