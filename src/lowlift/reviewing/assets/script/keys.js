// The keyboard. It moves among the *stops*: the parts of a page on which one can decide.
import { element } from "./dom.js";

const controls = new WeakMap();

/** An element that the keys can reach. `actions` may have `accept`, `reject` and `edit`. */
export function stop(className, ariaLabel, actions, ...children) {
  const properties = { className: `stop ${className}`, tabIndex: -1, role: "group", ariaLabel };
  const view = element("div", properties, ...children);
  controls.set(view, actions);
  return view;
}

function move(from, step) {
  const stops = [...document.querySelectorAll(".stop")].filter((one) => one.checkVisibility());
  stops[from ? stops.indexOf(from) + step : 0]?.focus();
}

function actionFor({ target, key, ctrlKey, metaKey, altKey }, shared) {
  const own = target.closest(".stop");
  if (target.closest("dialog")) return null;
  if (target.matches("textarea, select, input:not([type=checkbox])"))
    return key === "Escape" && (() => (own ? own.focus() : target.blur()));
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && shared.u;
  const { accept, reject, edit } = controls.get(own) ?? {};
  const keys = { j: () => move(own, 1), k: () => move(own, -1), a: accept, r: reject, e: edit };
  return { ...keys, ...shared }[key];
}

/** `shared` has the actions of the keys that work anywhere on the page. */
export function setUpKeys(shared) {
  document.addEventListener("keydown", (event) => {
    const action = !event.defaultPrevented && actionFor(event, shared);
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not decide what nobody has read.
    if (!event.repeat || "jk".includes(event.key)) action();
  });
}
