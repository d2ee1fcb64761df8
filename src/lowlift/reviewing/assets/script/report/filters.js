// Which findings are shown. The filters are in the tab's history, so a reload comes back to them.
import { byId, element } from "../dom.js";
import { content, findings, groups, isAboutRow, textIn, textsInRow } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, stateOf, suggestionFor } from "./decisions.js";

export const WHOLE_ROWS = "(whole rows)";
export const filters = byId("filters");
/** The findings that the filters let through. One that is decided stays, until they change. */
export let matching = [];

const FACETS = {
  column: (place) => (isAboutRow(place) ? WHOLE_ROWS : textIn("column", place)),
  fault: (place) => groups.fault[place],
  state: stateOf,
};

/** The row with that number or key, or else all with that text. A number must be a whole cell. */
function searched(places, query) {
  const row = query.match(/^row +(\d+)$/)?.[1];
  if (row) return places.filter((place) => findings.row[place] === Number(row));
  const hasKey = (place) => textIn("key", place).toLowerCase() === query;
  if (content.order.some(hasKey)) return places.filter(hasKey);
  const fits = /^\d+$/.test(query)
    ? (text) => text.trim() === query
    : (text) => text.includes(query);
  const textsOf = (place) => [...textsInRow(place), suggestionFor(place) ?? ""];
  return places.filter((place) => textsOf(place).some((text) => fits(text.toLowerCase())));
}

function match() {
  const wanted = Object.keys(FACETS).filter((name) => filters.elements[name].value);
  const query = filters.elements.search.value.trim().toLowerCase();
  matching = content.order.filter((place) =>
    wanted.every((name) => FACETS[name](place) === filters.elements[name].value),
  );
  if (query) matching = searched(matching, query);
}

export function setFilters(values) {
  for (const field of filters.elements) field.value = values[field.name] ?? "";
  filters.dispatchEvent(new Event("input"));
}

export function setUpFilters(onChange) {
  for (const [name, valueOf] of Object.entries(FACETS)) {
    const values =
      name === "state"
        ? [OPEN, ACCEPTED, REJECTED]
        : [...new Set(content.order.map(valueOf))].sort();
    filters.elements[name].append(...values.map((value) => element("option", { value }, value)));
  }
  filters.hidden = !content.order.length;
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.addEventListener("input", () => {
    const values = Object.fromEntries(new FormData(filters));
    history.replaceState({ ...history.state, filters: values }, "");
    match();
    onChange();
  });
  setFilters(history.state?.filters ?? {});
}
