// Drawing a page anew, without losing what a person has ticked, typed or focused.

let [drawn, drawing] = [new Map(), new Map()];

/** The element that the last drawing made for equal data, or else a new one. */
export function reused(data, make) {
  const key = JSON.stringify(data);
  const view = drawing.get(key) ?? drawn.get(key) ?? make();
  drawing.set(key, view);
  return view;
}

/** Those that it has already stay in place, and need not be laid out again. */
export function withChildren(parent, children) {
  const wanted = new Set(children);
  for (const old of [...parent.children]) if (!wanted.has(old)) old.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  return parent;
}

/** Show what `make` gives. If the focused element is gone, the one in its place is focused. */
export function redraw(parent, make) {
  const stops = () => [...parent.querySelectorAll(".stop")];
  const focused = document.activeElement;
  const place = stops().indexOf(focused.closest(".stop"));
  drawing = new Map();
  const children = make().filter(Boolean);
  drawn = drawing;
  withChildren(parent, children);
  if (focused.isConnected) focused.focus({ preventScroll: true });
  else if (place >= 0) (stops()[place] ?? stops().at(-1) ?? parent).focus({ preventScroll: true });
}
