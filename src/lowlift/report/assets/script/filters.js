// Which findings are shown, and in what order.
import { findings, groupedBy, isAboutRow, isUnlikely, listedPlaces, textIn } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, stateOf, suggestionFor } from "./decisions.js";
import { element } from "./dom.js";

export const filters = document.getElementById("filters");

const FACETS = {
  column: (place) => (isAboutRow(place) ? "whole rows" : textIn("column", place)),
  kind: (place) => findings.kind[place],
  effect: (place) => findings.effect[place] ?? "no suggestion",
  state: stateOf,
};

export function setUpFilters(onChange) {
  for (const [name, valueOf] of Object.entries(FACETS)) {
    const values =
      name === "state" ? [OPEN, ACCEPTED, REJECTED] : new Set(listedPlaces.map(valueOf));
    const sorted = name === "state" ? values : [...values].sort();
    filters.elements[name].append(...sorted.map((value) => element("option", { value }, value)));
  }
  filters.hidden = !listedPlaces.length;
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.addEventListener("input", ({ target }) => {
    // Whoever looks for a row, a value or a column wants to see all of it together.
    const { search, column, layout } = filters.elements;
    if (target === search || target === column)
      layout.value = search.value || column.value ? "list" : "patterns";
    onChange();
  });
}

function searchTest(query) {
  const [, isRowOnly, row] = query.match(/^(row )?(\d+)$/) ?? [];
  const isRow = (place) => findings.row[place] === Number(row);
  if (isRowOnly) return isRow;
  const texts = (place) => [
    textIn("value", place),
    textIn("key", place),
    suggestionFor(place) ?? "",
  ];
  return (place) => isRow(place) || texts(place).some((text) => text.toLowerCase().includes(query));
}

/** Open findings come first, but for the unlikely ones, which come last. */
function rankOf(place) {
  if (stateOf(place) !== OPEN) return 1;
  return isUnlikely(place) ? 2 : 0;
}

/** The cards to show: each has its findings' `places`, and perhaps a `pattern`'s number. */
export function selectedCards() {
  const tests = Object.entries(FACETS)
    .map(([name, valueOf]) => [filters.elements[name].value, valueOf])
    .filter(([wanted]) => wanted)
    .map(
      ([wanted, valueOf]) =>
        (place) =>
          valueOf(place) === wanted,
    );
  const query = filters.elements.search.value.trim().toLowerCase();
  if (query) tests.push(searchTest(query));
  const matching = listedPlaces.filter((place) => tests.every((test) => test(place)));
  const byRank = groupedBy(matching, rankOf);
  const places = [0, 1, 2].flatMap((rank) => byRank.get(rank) ?? []);
  if (filters.elements.layout.value === "list") return places.length ? [{ places }] : [];
  return [...groupedBy(places, (place) => findings.pattern[place])]
    .map(([pattern, own]) => ({ pattern, places: own, rank: rankOf(own[0]) }))
    .sort((one, other) => one.rank - other.rank || one.pattern - other.pattern);
}
