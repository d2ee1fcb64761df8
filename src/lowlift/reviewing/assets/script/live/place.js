// Where the person is, with all filters. It is in the address, so a reload comes back to it.

export const places = new EventTarget();
const OF_THE_TABLE = ["pane", "rows", "rowsTitle", "top"];

function parsed(hash) {
  try {
    return { view: "overview", ...JSON.parse(decodeURIComponent(hash.slice(1)) || "{}") };
  } catch {
    return { view: "overview" };
  }
}

export let place = parsed(location.hash);

const hashOf = (parts) => `#${encodeURIComponent(JSON.stringify(parts))}`;

/** Note a change that the page shows already. */
export function remember(changes) {
  place = { ...place, ...changes };
  history.replaceState(null, "", hashOf(place));
}

/** Change a filter, and stay on the page. */
export function refine(changes) {
  remember(changes);
  places.dispatchEvent(new Event("change"));
}

/** Go to another page. The table below stays as it is, unless it fills the window. */
export function go(target) {
  const table = Object.fromEntries(OF_THE_TABLE.map((part) => [part, place[part]]));
  place = { ...table, ...(place.pane === "full" && { pane: undefined }), ...target };
  history.pushState(null, "", hashOf(place));
  places.dispatchEvent(new Event("move"));
}

/** The parts of a place that show some rows in the table. */
export function withRows(selection, rowsTitle) {
  return {
    pane: "open",
    rows: selection && { ...selection, click: Date.now() },
    rowsTitle,
    top: 0,
  };
}

export function showRows(selection, title) {
  remember(withRows(selection, title));
  places.dispatchEvent(new Event("rows"));
}

addEventListener("popstate", () => {
  place = parsed(location.hash);
  places.dispatchEvent(new Event("move"));
});
