// Showing a cell's text so that every character can be seen, and how two texts differ.
import { element } from "./dom.js";

const INVISIBLE = /(^ +| +$| {2,}|[^\S ]|[\p{Cc}\p{Cf}])/u;
const SYMBOLS = { " ": "·", "\t": "tab", "\n": "↵", "\r": "CR", "\u00a0": "nbsp" };
const MOST_COMPARED = 250_000; // pairs of characters

function symbolFor(character) {
  const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  const symbol = element("span", { className: "invisible", title: `U+${code}` });
  symbol.textContent = SYMBOLS[character] ?? symbol.title;
  return character === "\n" ? [symbol, "\n"] : [symbol];
}

function withSymbols(text, pattern) {
  const isMatch = (at) => at % 2 === 1;
  return text
    .split(pattern)
    .flatMap((part, at) => (isMatch(at) ? [...part].flatMap(symbolFor) : part));
}

function asSpan(nodes) {
  return element("span", { className: "text" }, ...nodes);
}

export function shownText(text) {
  if (text === "") return element("span", { className: "text blank" }, "blank");
  return asSpan(withSymbols(text, INVISIBLE));
}

/** For each of two lists of characters, which are in their longest common subsequence. */
function sharedCharacters(first, second) {
  const isShared = [first, second].map((characters) => characters.map(() => false));
  let [start, firstEnd, secondEnd] = [0, first.length, second.length];
  const share = (one, other) => (isShared[0][one] = isShared[1][other] = true);
  while (start < Math.min(firstEnd, secondEnd) && first[start] === second[start])
    share(start, start++);
  while (start < Math.min(firstEnd, secondEnd) && first[firstEnd - 1] === second[secondEnd - 1]) {
    share(--firstEnd, --secondEnd);
  }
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

function marked(characters, isShared, tag) {
  const runs = [];
  characters.forEach((character, at) => {
    if (at > 0 && isShared[at] === isShared[at - 1]) runs.at(-1).text += character;
    else runs.push({ text: character, isShared: isShared[at] });
  });
  const nodes = runs.flatMap(({ text, isShared }) =>
    isShared
      ? withSymbols(text, /( {2,}|[^\S ]|[\p{Cc}\p{Cf}])/u)
      : element(tag, {}, ...withSymbols(text, INVISIBLE)),
  );
  return characters.length ? asSpan(nodes) : shownText("");
}

/** The old text with what goes marked, and the new one with what comes. */
export function shownChange(oldText, newText) {
  const [before, after] = [[...oldText], [...newText]];
  const [isKept, isOld] = sharedCharacters(before, after);
  return [marked(before, isKept, "del"), "→", marked(after, isOld, "ins")];
}
