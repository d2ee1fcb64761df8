// Scrolling through content that is taller than any browser allows.
//
// The browser scrolls a shorter box. A small step moves the content just as far, so the browser can
// do that by itself. A jump, as by the scroll bar, goes to the same share of the content.

const TALLEST = 4_000_000; // pixels
const EDGE = 20_000; // pixels at each end that are never scaled, so that small steps reach the end
const LONGEST_STEP = 2000;

/** Where a position on one range lies on another. */
function mapped(position, from, to) {
  if (from === to || position <= EDGE) return position;
  if (position >= from - EDGE) return to - (from - position);
  return EDGE + ((position - EDGE) * (to - 2 * EDGE)) / (from - 2 * EDGE);
}

export class Scroller {
  /** How far the content is scrolled. */
  top = 0;
  #scrollTop = 0;
  #height = 0;

  constructor(view, sizer, onScroll) {
    Object.assign(this, { view, sizer });
    view.addEventListener("scroll", () => {
      this.#follow();
      onScroll();
    });
    // Small steps have moved the scroll bar too far.
    view.addEventListener("scrollend", () => {
      if (this.#height > TALLEST) this.scrollTo(this.top);
      onScroll();
    });
  }

  /** How much higher the content must be placed in the box than where it lies. */
  get offset() {
    return this.top - this.#scrollTop;
  }

  resize(height, top) {
    this.#height = height;
    this.sizer.style.height = `${Math.min(height, TALLEST)}px`;
    this.scrollTo(top);
  }

  scrollTo(top) {
    const [content, box] = this.#ranges();
    this.top = Math.max(0, Math.min(top, content));
    this.view.scrollTop = Math.round(mapped(this.top, content, box));
    this.#scrollTop = this.view.scrollTop;
  }

  #ranges() {
    const heights = [this.#height, Math.min(this.#height, TALLEST)];
    return heights.map((height) => Math.max(height - this.view.clientHeight, 0));
  }

  #follow() {
    const [content, box] = this.#ranges();
    const { scrollTop } = this.view;
    const step = scrollTop - this.#scrollTop;
    const isStep = Math.abs(step) <= LONGEST_STEP && 0 < scrollTop && scrollTop < box - 1;
    this.top = isStep ? this.top + step : Math.round(mapped(scrollTop, box, content));
    this.#scrollTop = scrollTop;
  }
}
