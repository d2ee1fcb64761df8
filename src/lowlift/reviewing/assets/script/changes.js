// Showing how two texts differ.
import { element } from "./dom.js";
import {
  ODD_ANYWHERE,
  ODD_WITHIN,
  isLong,
  isolated,
  opening,
  wholeText,
  withMore,
  withSymbols,
} from "./text.js";

const MOST_COMPARED = 250_000; // pairs of pieces
const AROUND = 30; // characters of a long text that are kept beside a difference
// A mark within a word would tear apart the letters of a script that joins them.
const JOINED_SCRIPT = /[\u0600-\u0dff]/u;

function piecesOf(text, granularity) {
  return Array.from(new Intl.Segmenter("en", { granularity }).segment(text), (one) => one.segment);
}

/** For each of two lists of pieces, which are in their longest common subsequence. */
function sharedPieces(first, second) {
  const isShared = [first, second].map((pieces) => pieces.map(() => false));
  let [start, firstEnd, secondEnd] = [0, first.length, second.length];
  const share = (one, other) => (isShared[0][one] = isShared[1][other] = true);
  const isLeft = () => start < Math.min(firstEnd, secondEnd);
  while (isLeft() && first[start] === second[start]) share(start, start++);
  while (isLeft() && first[firstEnd - 1] === second[secondEnd - 1]) share(--firstEnd, --secondEnd);
  const [height, width] = [firstEnd - start, secondEnd - start];
  if (height * width > MOST_COMPARED) return isShared;
  const lengths = Array.from({ length: height + 1 }, () => new Uint16Array(width + 1));
  const areEqual = (row, column) => first[start + row] === second[start + column];
  for (let row = height - 1; row >= 0; row--) {
    for (let column = width - 1; column >= 0; column--) {
      lengths[row][column] = areEqual(row, column)
        ? lengths[row + 1][column + 1] + 1
        : Math.max(lengths[row + 1][column], lengths[row][column + 1]);
    }
  }
  // Two different words share some letters by chance, and marking around those is only noise.
  if (2 * lengths[0][0] < Math.min(height, width) + 1) return isShared;
  for (let [row, column] = [0, 0]; row < height && column < width;) {
    if (areEqual(row, column)) share(start + row++, start + column++);
    else if (lengths[row + 1][column] >= lengths[row][column + 1]) row++;
    else column++;
  }
  return isShared;
}

function runsOf(pieces, isShared) {
  const runs = [];
  pieces.forEach((piece, at) => {
    if (at > 0 && isShared[at] === isShared[at - 1]) runs.at(-1).text += piece;
    else runs.push({ text: piece, isShared: isShared[at] });
  });
  return runs;
}

function shortened({ text, isShared }) {
  if (!isShared) return { text: isLong(text) && text.trim() ? `${opening(text)}…` : text };
  if (text.length <= 2 * AROUND) return { text, isShared };
  return { text: `${text.slice(0, AROUND)}…${text.slice(-AROUND)}`.toWellFormed(), isShared };
}

function marked(runs, mark) {
  const nodes = runs.flatMap(({ text, isShared }) =>
    isShared
      ? withSymbols(text, ODD_WITHIN)
      : element(mark, {}, ...withSymbols(text, ODD_ANYWHERE)),
  );
  return runs.length ? isolated(nodes) : wholeText("");
}

function sideView(text, runs, mark) {
  if (!isLong(text)) return marked(runs, mark);
  return withMore(marked(runs.slice(0, 5).map(shortened), mark), text, () => marked(runs, mark));
}

/** The old text with what goes marked, and the new one with what comes. */
export function shownChange(oldText, newText) {
  const granularity = JOINED_SCRIPT.test(oldText + newText) ? "word" : "grapheme";
  const [before, after] = [oldText, newText].map((text) => piecesOf(text, granularity));
  const [isKept, isOld] = sharedPieces(before, after);
  return element(
    "span",
    { className: "change" },
    sideView(oldText, runsOf(before, isKept), "del"),
    element("span", { role: "img", ariaLabel: "becomes" }, "→"),
    sideView(newText, runsOf(after, isOld), "ins"),
  );
}
