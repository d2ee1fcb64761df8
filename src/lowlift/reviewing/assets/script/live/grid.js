// The table. Only the cells in view are drawn, so its length does not matter.
import { box, button, element } from "../dom.js";
import { opening, sentence, wholeText } from "../text.js";

const TALLEST = 8_000_000; // pixels. No browser scrolls much further, so a longer table is scaled.
const CHARACTER = 7.6; // pixels
const NUMBERS_WIDTH = 72;
const PADDING = 18;
const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 44 : 28;
const AHEAD = 40; // rows that are fetched before they come into view

const clamped = (value, most) => Math.max(0, Math.min(value, most));

function sized(view, width) {
  view.style.width = `${width}px`;
  return view;
}

export class Grid {
  #blocks;
  #lefts = [0];
  #active = { row: 0, column: 0 };
  #isFetching = false;
  #window = box("window");
  #sizer = box("sizer", this.#window);

  /** `actions` has `edit(row, column)`, `openColumn(name)` and `scrolled(top)`. */
  constructor(view, actions) {
    Object.assign(this, { view, actions });
    view.append(this.#sizer);
    view.style.setProperty("--row", `${ROW_HEIGHT}px`);
    view.addEventListener("scroll", () => this.#update());
    view.addEventListener("scrollend", () => actions.scrolled(Math.round(this.#top())));
    view.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#blocks && this.#update()).observe(view);
  }

  /** Show other blocks, from the row `top` on if that is given. */
  async show(blocks, top) {
    const first = Math.floor(top ?? this.#top());
    while (await blocks.fill(first, first + this.#visibleRows()));
    this.#blocks = blocks;
    this.#lefts = [0];
    for (const { width } of blocks.columns)
      this.#lefts.push(this.#lefts.at(-1) + Math.ceil(width * CHARACTER + PADDING));
    this.#sizer.style.height = `${Math.min((blocks.count + 1) * ROW_HEIGHT, TALLEST)}px`;
    sized(this.#sizer, NUMBERS_WIDTH + this.#lefts.at(-1));
    this.view.ariaRowCount = blocks.count + 1;
    this.view.ariaColCount = blocks.columns.length + 1;
    if (top !== undefined) this.#scrollTo(top);
    this.#update();
  }

  revealColumn(name) {
    const column = this.#blocks.columns.findIndex((one) => one.name === name);
    if (column >= 0) this.#reveal(column);
  }

  #visibleRows() {
    return Math.max(this.view.clientHeight / ROW_HEIGHT - 1, 1);
  }

  /** The rows that one pixel of scrolling passes. */
  #pace() {
    const range = this.view.scrollHeight - this.view.clientHeight;
    return range > 0 ? Math.max((this.#blocks?.count ?? 0) - this.#visibleRows(), 0) / range : 0;
  }

  #top() {
    return this.view.scrollTop * this.#pace();
  }

  #scrollTo(top) {
    this.view.scrollTop = this.#pace() ? Math.ceil(top / this.#pace()) : 0;
  }

  #reveal(column) {
    const least = this.#lefts[column + 1] + NUMBERS_WIDTH - this.view.clientWidth;
    this.view.scrollLeft = Math.min(Math.max(this.view.scrollLeft, least), this.#lefts[column]);
  }

  /** One block is fetched at a time, so that none is fetched for a place that was only passed. */
  async #update() {
    this.#draw();
    if (this.#isFetching) return;
    this.#isFetching = true;
    const fill = (margin) => {
      const last = Math.min(this.#top() + this.#visibleRows() + margin, this.#blocks.count);
      return this.#blocks.fill(Math.min(this.#top() - margin, last), last);
    };
    try {
      while ((await fill(0)) || (await fill(AHEAD))) this.#draw();
    } finally {
      this.#isFetching = false;
    }
  }

  #draw() {
    const { scrollLeft, clientWidth, clientHeight } = this.view;
    const columns = [...this.#blocks.columns.keys()].filter(
      (at) => this.#lefts[at + 1] > scrollLeft && this.#lefts[at] < scrollLeft + clientWidth,
    );
    const top = this.#top();
    const end = Math.min(Math.ceil(top + this.#visibleRows()), this.#blocks.count);
    const rows = [];
    for (let at = Math.floor(top); at < end; at++) rows.push(this.#rowView(at, columns));
    const body = element("div", { role: "rowgroup" }, ...rows);
    body.style.marginTop = `${-(top % 1) * ROW_HEIGHT}px`;
    this.#window.style.height = `${Math.min(clientHeight, this.#sizer.offsetHeight)}px`;
    this.#window.replaceChildren(this.#headerView(columns), body);
    this.view.ariaActiveDescendantElement = body.querySelector(".active");
  }

  #lineOf(ariaRowIndex, first, columns, cellOf) {
    const gap = sized(element("div", { role: "none" }), this.#lefts[columns[0] ?? 0]);
    const cells = columns.map((at) => {
      const cell = Object.assign(cellOf(at), { ariaColIndex: at + 2 });
      return sized(cell, this.#lefts[at + 1] - this.#lefts[at]);
    });
    const properties = { role: "row", ariaRowIndex };
    return element("div", properties, sized(first, NUMBERS_WIDTH), gap, ...cells);
  }

  #headerView(columns) {
    const header = (content) => element("div", { role: "columnheader" }, content);
    return this.#lineOf(1, header("Row"), columns, (at) => {
      const { name } = this.#blocks.columns[at];
      const open = () => this.actions.openColumn(name);
      return header(button(sentence(name), open, { className: "link", title: name, tabIndex: -1 }));
    });
  }

  #rowView(place, columns) {
    const row = this.#blocks.row(place);
    const className = row?.doubt ? "suspect" : "";
    const properties = { role: "rowheader", className, title: row?.doubt ?? "" };
    const first = element("div", properties, row && `${row.number}`);
    return this.#lineOf(place + 2, first, row ? columns : [], (column) => {
      const { text, former, doubt } = row.cell(column);
      const onclick = () => this.#edit({ row: place, column });
      const cell = element("div", { role: "gridcell", onclick }, text && wholeText(opening(text)));
      cell.title = doubt ?? (former === null ? "" : `Was: ${opening(former)}`);
      cell.classList.toggle("suspect", Boolean(doubt));
      cell.classList.toggle("changed", former !== null);
      cell.classList.toggle("active", place === this.#active.row && column === this.#active.column);
      return cell;
    });
  }

  #edit(cell) {
    this.#active = cell;
    const row = this.#blocks.row(cell.row);
    if (row) this.actions.edit(row, cell.column, this.#blocks.columns[cell.column].name);
  }

  #press(event) {
    const page = Math.floor(this.#visibleRows());
    const [down, right] =
      {
        ArrowUp: [-1, 0],
        ArrowDown: [1, 0],
        ArrowLeft: [0, -1],
        ArrowRight: [0, 1],
        PageUp: [-page, 0],
        PageDown: [page, 0],
        Home: [-Infinity, 0],
        End: [Infinity, 0],
        Enter: [0, 0],
      }[event.key] ?? [];
    if (down === undefined) return;
    event.preventDefault();
    if (event.key === "Enter") return this.#edit(this.#active);
    const row = clamped(this.#active.row + down, this.#blocks.count - 1);
    const column = clamped(this.#active.column + right, this.#blocks.columns.length - 1);
    this.#active = { row, column };
    this.#scrollTo(Math.min(Math.max(this.#top(), row + 1 - this.#visibleRows()), row));
    this.#reveal(column);
    this.#update();
  }
}
