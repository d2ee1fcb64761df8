// Drawing a page anew, without losing what a person has ticked, typed or focused.

let [drawn, drawing] = [new Map(), new Map()];

/** The element that the last drawing made for equal data, or else a new one. */
export function reused(data, make) {
  const key = JSON.stringify(data);
  const view = drawing.get(key) ?? drawn.get(key) ?? make();
  drawing.set(key, view);
  return view;
}

/** Show what `make` gives. If the focused element is gone, the one in its place is focused. */
export function redraw(parent, make) {
  const stops = () => [...parent.querySelectorAll(".stop")];
  const focused = document.activeElement;
  const place = stops().indexOf(focused.closest(".stop"));
  drawing = new Map();
  const children = make().filter(Boolean);
  drawn = drawing;
  for (const old of [...parent.children]) if (!children.includes(old)) old.remove();
  children.forEach((child, at) => {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  });
  if (focused.isConnected) focused.focus({ preventScroll: true });
  else if (place >= 0) (stops()[place] ?? stops().at(-1) ?? parent).focus({ preventScroll: true });
}
