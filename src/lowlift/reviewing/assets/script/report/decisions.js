// What the person has decided. It is kept in the browser's storage, which all tabs share.
import { content, contentHash, findings, unescaped } from "./content.js";

export const [OPEN, ACCEPTED, REJECTED] = ["open", "accepted", "rejected"];
export const decisionEvents = new EventTarget();
const STORAGE_KEY = `lowlift ${contentHash}`;

/** By place: the `state`, and any typed `text`. */
let decisions = stored() ?? new Map();
const undoSteps = [];
let isKept = true;

function stored() {
  try {
    const alike = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
    return new Map(alike.flatMap(([own, places]) => places.map((place) => [place, own])));
  } catch {
    return null;
  }
}

function keep() {
  const alike = Map.groupBy(decisions.keys(), (place) => JSON.stringify(decisions.get(place)));
  try {
    const entries = [...alike].map(([decision, places]) => [JSON.parse(decision), places]);
    localStorage.setItem(STORAGE_KEY, JSON.stringify(entries));
    isKept = true;
  } catch {
    isKept = false;
  }
}

function takeInOtherTabs() {
  if (isKept) decisions = stored() ?? decisions;
}

addEventListener("storage", () => {
  takeInOtherTabs();
  decisionEvents.dispatchEvent(new Event("change"));
});
// A download can be cancelled unseen, so only the storage makes it safe to leave.
addEventListener("beforeunload", (event) => isKept || event.preventDefault());

export function decisionOn(place) {
  return decisions.get(place);
}

export function stateOf(place) {
  return decisions.get(place)?.state ?? (findings.accept[place] ? ACCEPTED : OPEN);
}

export function suggestionFor(place) {
  return decisions.get(place)?.text ?? unescaped(findings.suggestion[place]);
}

export function canUndo() {
  return undoSteps.length > 0;
}

function write(changes) {
  for (const [place, decision] of changes) {
    if (decision) decisions.set(place, decision);
    else decisions.delete(place);
  }
  keep();
  decisionEvents.dispatchEvent(new Event("change"));
}

/** Of two findings that the scan says cannot both be right, the later accepted wins. */
function overruledBy(changes) {
  const isWinner = (place) => changes.get(place)?.state === ACCEPTED;
  return content.disputes.flatMap(([one, other]) => {
    const losers = one.some(isWinner) ? other : other.some(isWinner) ? one : [];
    return losers.filter((place) => isWinner(place) || stateOf(place) === ACCEPTED);
  });
}

/** Make one step that can be undone, from pairs of a place and its decision. */
export function record(pairs) {
  takeInOtherTabs();
  const changes = new Map(pairs);
  for (const place of overruledBy(changes)) changes.set(place, { state: OPEN });
  undoSteps.push([...changes.keys()].map((place) => [place, decisions.get(place)]));
  write(changes);
}

export function undo() {
  takeInOtherTabs();
  if (canUndo()) write(undoSteps.pop());
}
