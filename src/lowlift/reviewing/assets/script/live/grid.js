// The table. Only the cells in and near the view are drawn, so its size does not matter.
import { box, button, element } from "../dom.js";
import { withChildren } from "../redrawing.js";
import { opening, sentence, wholeText } from "../text.js";
import { Scroller } from "./scroller.js";

const CHARACTER = 7.6; // pixels
const NUMBERS_WIDTH = 72;
const PADDING = 18;
const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 44 : 28;
const REST_MILLISECONDS = 100;
const BATCH = 8; // rows that are drawn at once, beyond those in view
const AHEAD = 60; // rows that are fetched before they come into view

const clamped = (value, most) => Math.max(0, Math.min(value, most));

/** Clipping slows every frame, so a text that surely fits goes without. */
function mayOverflow(text, width) {
  const capitals = text.match(/[A-Z@%mw]/g)?.length ?? 0;
  return text.length + capitals / 2 > width + 1 || /[^ -~]|^ | $| {2}/.test(text);
}

function sized(view, width) {
  view.style.width = `${width}px`;
  return view;
}

export class Grid {
  #blocks;
  #lefts = [0];
  #active = { row: 0, column: 0 };
  #isFetching = false;
  #drawn = {}; // A row that stays near the view is not made again.
  #body = element("div", { role: "rowgroup" });
  #sizer = box("sizer");
  #scroller;
  #restTimer;

  /** `actions` has `edit(row, at, name)`, `openColumn(name)` and `scrolled(top)`. */
  constructor(view, actions) {
    Object.assign(this, { view, actions });
    view.append(this.#sizer);
    view.style.setProperty("--row", `${ROW_HEIGHT}px`);
    this.#scroller = new Scroller(view, this.#sizer, () => this.#update());
    // A browser limits how often a page may change its address.
    view.addEventListener("scrollend", () => {
      clearTimeout(this.#restTimer);
      const tell = () => actions.scrolled(Math.round(this.#top()));
      this.#restTimer = setTimeout(tell, REST_MILLISECONDS);
    });
    view.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#update()).observe(view);
  }

  /** Show other blocks, from the row `top` on if that is given. */
  async show(blocks, top) {
    const first = Math.floor(top ?? this.#top());
    while (await blocks.fill(first, first + this.#visibleRows()));
    this.#blocks = blocks;
    this.#lefts = [0];
    for (const { width } of blocks.columns)
      this.#lefts.push(this.#lefts.at(-1) + Math.ceil(width * CHARACTER + PADDING));
    sized(this.#sizer, NUMBERS_WIDTH + this.#lefts.at(-1));
    this.#scroller.resize((blocks.count + 1) * ROW_HEIGHT, (top ?? this.#top()) * ROW_HEIGHT);
    this.view.ariaRowCount = blocks.count + 1;
    this.view.ariaColCount = blocks.columns.length + 1;
    if (top !== undefined) this.#active = { row: clamped(top, blocks.count - 1), column: 0 };
    this.#update();
  }

  revealColumn(name) {
    const column = this.#blocks.columns.findIndex((one) => one.name === name);
    if (column >= 0) this.#reveal(column);
  }

  #visibleRows() {
    return Math.max(this.view.clientHeight / ROW_HEIGHT - 1, 1);
  }

  #top() {
    return this.#scroller.top / ROW_HEIGHT;
  }

  #reveal(column) {
    const least = this.#lefts[column + 1] + NUMBERS_WIDTH - this.view.clientWidth;
    this.view.scrollLeft = Math.min(Math.max(this.view.scrollLeft, least), this.#lefts[column]);
  }

  /** One block is fetched at a time, so that none is fetched for a place that was only passed. */
  async #update() {
    if (!this.#blocks) return;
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
    const { scrollLeft, clientWidth } = this.view;
    const isNear = (at) =>
      this.#lefts[at + 1] > scrollLeft - clientWidth / 4 &&
      this.#lefts[at] < scrollLeft + clientWidth * 1.25;
    const columns = [...this.#blocks.columns.keys()].filter(isNear);
    const frame = `${columns} ${this.#active.row} ${this.#active.column}`;
    if (frame !== this.#drawn.frame || this.#blocks !== this.#drawn.blocks) {
      this.#drawn = { frame, blocks: this.#blocks, rows: new Map() };
      withChildren(this.#sizer, [this.#headerView(columns), this.#body]);
    }
    const batch = Math.floor(this.#top() / BATCH);
    const first = Math.max((batch - 1) * BATCH, 0);
    const end = Math.min((batch + 2) * BATCH + this.#visibleRows(), this.#blocks.count);
    const rows = new Map();
    for (let at = first; at < end; at++)
      rows.set(at, this.#drawn.rows.get(at) ?? this.#rowView(at, columns));
    withChildren(this.#body, [...rows.values()]);
    this.#drawn.rows = new Map([...rows].filter(([at]) => this.#blocks.row(at)));
    this.#body.style.top = `${(first + 1) * ROW_HEIGHT - this.#scroller.offset}px`;
    this.view.style.setProperty("--left", `${scrollLeft}px`);
    this.view.ariaActiveDescendantElement = this.#body.querySelector(".active");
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
    const header = (content) =>
      element("div", { role: "columnheader", className: "long" }, content);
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
      cell.classList.toggle("long", mayOverflow(text, this.#blocks.columns[column].width));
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
    const top = Math.min(Math.max(this.#top(), row + 1 - this.#visibleRows()), row);
    this.#scroller.scrollTo(Math.round(top * ROW_HEIGHT));
    this.#reveal(column);
    this.#update();
  }
}
