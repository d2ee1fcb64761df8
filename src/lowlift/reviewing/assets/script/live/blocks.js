// The rows of the table, which come from the engine a block at a time.
import { ask } from "./server.js";

const MOST_CELLS = 6000; // in a block
const MOST_BLOCKS = 200;

/** The rows of one selection, as the table was when this was made. */
export class Blocks {
  count = 0;
  #blocks = new Map();

  constructor(selection, columns) {
    this.selection = selection;
    this.columns = columns;
    this.size = Math.max(10, Math.min(150, Math.floor(MOST_CELLS / columns.length)));
  }

  /** Fetch one block that the rows from `first` to `last` lack, and say whether any did. */
  async fill(first, last) {
    const [from, to] = [first, last].map((row) => Math.floor(Math.max(row, 0) / this.size));
    const numbers = Array.from({ length: to - from + 1 }, (_, at) => from + at);
    const lacking = numbers.find((one) => !this.#blocks.has(one));
    if (lacking === undefined) return false;
    const { selection, size } = this;
    const block = await ask("Rows", { selection, start: lacking * size, count: size });
    this.count = block.count;
    this.#blocks.set(lacking, block);
    if (this.#blocks.size > MOST_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
    return true;
  }

  /** The row at some place, if it has been fetched. */
  row(place) {
    const [block, at] = [this.#blocks.get(Math.floor(place / this.size)), place % this.size];
    if (block?.rows[at] === undefined) return null;
    const position = block.rows[at];
    const cell = (column) => ({
      text: block.texts[column]?.[at] ?? "",
      former: block.formers[column]?.[at] ?? null,
      doubt: block.doubts[`${position} ${column}`],
    });
    return { position, number: block.numbers[at], doubt: block.doubts[`${position} -1`], cell };
  }
}
