// The findings on their cards, grouped as the scan says.
import { byId, quiet } from "../dom.js";
import { MORE_LINES, canAccept, cardView, lineView, moreButton, typedIn } from "../finding.js";
import { reused } from "../redrawing.js";
import { content, findings, groups, isAboutRow, textIn, withLinked } from "./content.js";
import {
  ACCEPTED,
  OPEN,
  REJECTED,
  decisionOn,
  record,
  stateOf,
  suggestionFor,
} from "./decisions.js";
import { filters, matching } from "./filters.js";

const [FIRST_CARDS, MORE_CARDS, FIRST_LINES] = [25, 50, 5];
const LABELS = { accept: "Accept", reject: "Reject" };

/** How many cards are shown and, by card, how much of each. A reload keeps it. */
const extent = history.state?.extent ?? { cards: FIRST_CARDS };
export const extentEvents = new EventTarget();

function extend(changes) {
  history.replaceState({ ...history.state, extent: Object.assign(extent, changes) }, "");
  extentEvents.dispatchEvent(new Event("change"));
}

/** The finding's row and its peers. The columns that bear on it come first. */
function contextOf(place, suspects) {
  const own = content.rowPlaces[place];
  const leading = [content.key, ...content.patterns[findings.pattern[place]].columns, ...suspects];
  const held = content.columns.filter(({ codes }) => codes[own] >= 0);
  const columns = [true, false].flatMap((leads) =>
    held.filter(({ name }) => leading.includes(name) === leads),
  );
  const peers = content.peers[place] ?? [];
  if (!peers.length && columns.every(({ name }) => [content.key, ...suspects].includes(name)))
    return null;
  const rows = [own, ...peers].map((row) => ({
    number: content.rowNumbers[row],
    cells: columns.map(({ texts, codes }) => texts[codes[row]] ?? null),
  }));
  return { columns: columns.map(({ name }) => name), suspects, rows };
}

function lineOf(shownPlaces) {
  const places = [...new Set(shownPlaces.flatMap(withLinked))];
  const [first] = places;
  const changes = withLinked(first)
    .filter((place) => !isAboutRow(place))
    .map((place) => ({
      column: textIn("column", place),
      value: textIn("value", place),
      suggestion: suggestionFor(place),
    }));
  const rows = new Set(places.map((place) => groups.error[place])).size;
  return {
    places,
    rows,
    changes,
    rowNumber: findings.row[first],
    key: textIn("key", first),
    reason: textIn("reason", first),
    confidence: findings.confidence[first],
    state: stateOf(first),
    isProtected: changes.some(({ column }) => content.locked.includes(column)),
    context: contextOf(
      first,
      changes.map(({ column }) => column),
    ),
    histogram: first in content.bins && content.histograms[textIn("column", first)],
    bin: content.bins[first],
  };
}

function decisionsOf({ places }, state, typed) {
  return places.map((place) => [place, { state, text: typed ?? decisionOn(place)?.text }]);
}

function reportLine(line, card) {
  // A second click takes a decision back.
  const decide = (state, typed) => {
    const isAgain = line.state === state && typed === undefined;
    record(decisionsOf(line, isAgain ? OPEN : state, typed));
  };
  return lineView(line, card, {
    labels: LABELS,
    accept: (typed) => decide(ACCEPTED, typed),
    reject: () => decide(REJECTED),
  });
}

function reportCard([number, places]) {
  const [first] = places;
  const { lines: most = FIRST_LINES, byRow = Boolean(filters.elements.search.value) } =
    extent[number] ?? {};
  // Rows that were decided differently are no longer one line.
  const lineKey = (place) => `${groups.line[place]} ${stateOf(place)} ${suggestionFor(place)}`;
  const errorKey = (place) => groups.error[place];
  const keyOf = (place) => (byRow || findings.linked[place] ? errorKey(place) : lineKey(place));
  const parts = [...Map.groupBy(places, keyOf).values()];
  const pattern = findings.pattern[first];
  const card = {
    title: groups.title[first] ?? content.patterns[pattern].text,
    fault: groups.fault[first],
    isUnlikely: groups.isUnlikely[first],
    findings: places.length,
    lines: parts.slice(0, most).map(lineOf),
    lineCount: parts.length,
    byRow,
    canSplit: new Set(places.map(lineKey)).size < new Set(places.map(errorKey)).size,
    picture: !groups.title[first] && byId(`picture-${pattern}`)?.content.cloneNode(true),
  };
  const views = card.lines.map((line) => reused([line, card.title], () => reportLine(line, card)));
  // A card's button overturns no decision that was made on one of its lines.
  const decideAll = (state) => {
    const decisions = card.lines.flatMap((line, at) => {
      const typed = state === ACCEPTED ? typedIn(views[at]) : undefined;
      const isDecided = line.state !== OPEN && decisionOn(line.places[0]) && typed === undefined;
      const isBarred = state === ACCEPTED && !canAccept(line, typed);
      return isDecided || isBarred ? [] : decisionsOf(line, state, typed);
    });
    if (decisions.length) record(decisions);
  };
  return cardView(card, views, {
    labels: LABELS,
    accept: () => decideAll(ACCEPTED),
    reject: () => decideAll(REJECTED),
    switchRows: () => extend({ [number]: { lines: most, byRow: !byRow } }),
    showMore: () => extend({ [number]: { lines: most + MORE_LINES, byRow } }),
  });
}

export function cardViews() {
  const cards = [...Map.groupBy(matching, (place) => groups.card[place])];
  const showMore = () => extend({ cards: extent.cards + MORE_CARDS });
  return [
    content.order.length > 0 && !cards.length && quiet("No finding matches."),
    ...cards.slice(0, extent.cards).map(reportCard),
    moreButton(cards.length - extent.cards, "card", showMore, MORE_CARDS),
  ];
}
