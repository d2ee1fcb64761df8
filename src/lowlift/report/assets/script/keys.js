// The keyboard. It moves among the cards' headers, the findings, and the buttons for more.
import { ACCEPTED, OPEN, REJECTED, undo } from "./decisions.js";
import { filters } from "./filters.js";
import { controls } from "./finding.js";

const STOPS = "article header, .finding, .step, .more";

function move(from, step) {
  const stops = [...document.querySelectorAll(STOPS)];
  stops[from ? stops.indexOf(from) + step : 0]?.focus();
}

function actionFor({ target, key, ctrlKey, metaKey, altKey }) {
  const stop = target.closest(STOPS) ?? target.closest("article")?.querySelector("header");
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    return (
      key === "Escape" && target.matches("input") && (() => (stop ? stop.focus() : move(null)))
    );
  }
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && undo;
  const own = controls.get(stop);
  return {
    j: () => move(stop, 1),
    k: () => move(stop, -1),
    a: () => own?.decide(ACCEPTED),
    r: () => own?.decide(REJECTED),
    o: () => own?.decide(OPEN),
    e: () => own?.edit?.(),
    u: undo,
    "/": () => filters.elements.search.select(),
  }[key];
}

export function setUpKeys() {
  document.addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
