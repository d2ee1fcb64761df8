// The findings of a column, of a search, or of the whole table.
import { quiet } from "../dom.js";
import { MORE_LINES, canAccept, cardView, lineView, moreButton, typedIn } from "../finding.js";
import { reused } from "../redrawing.js";
import { place, refine, showRows } from "./place.js";
import { ask, decide } from "./server.js";

const MORE_CARDS = 30;

function labelsOf(card) {
  if (card.isFixed) return { reject: "Take back" };
  const isAboutRows = card.lines.every(({ changes }) => !changes.length);
  return isAboutRows
    ? { accept: "Remove", reject: "Keep" }
    : { accept: "Accept", reject: "Reject" };
}

function liveCard(card) {
  const { byRow, title } = card;
  const labels = labelsOf(card);
  const pickOf = ({ id, findings }, text) => ({ id, findings, text });
  const send = (name, picks) => picks.length && decide(name, { picks, byRow });
  const views = card.lines.map((line) =>
    reused([line, byRow, title], () =>
      lineView(line, card, {
        labels,
        accept: (text) => send("Accept", [pickOf(line, text)]),
        reject: () => send("Reject", [pickOf(line)]),
        showRows: () => showRows({ by: "OfLine", id: line.id, byRow }, "The rows in question"),
      }),
    ),
  );
  const acceptable = () =>
    card.lines
      .map((line, at) => [line, typedIn(views[at])])
      .filter(([line, text]) => canAccept(line, text));
  const open = (changes) => {
    const own = { ...place.opened?.[card.key], ...changes };
    refine({ opened: { ...place.opened, [card.key]: own } });
  };
  const actions = {
    labels,
    accept: () =>
      send(
        "Accept",
        acceptable().map((pair) => pickOf(...pair)),
      ),
    reject: () =>
      send(
        "Reject",
        card.lines.map((line) => pickOf(line)),
      ),
    switchRows: () => open({ byRow: !byRow }),
    showMore: () => open({ lines: card.lines.length + MORE_LINES }),
  };
  return reused(card, () => cardView(card, views, actions));
}

export async function loadCards(filters, ifNone) {
  const { count, cards } = await ask("Cards", {
    ...filters,
    most: place.most,
    opened: place.opened,
  });
  const showMore = () => refine({ most: cards.length + MORE_CARDS });
  return () => [
    !count && quiet(ifNone),
    ...cards.map(liveCard),
    moreButton(count - cards.length, "card", showMore, MORE_CARDS),
  ];
}
