// What the person has decided, with its history. It is kept in the browser's storage.
import { contentHash, findings, isLocked, listedPlaces, unescaped, withLinked } from "./content.js";
import { counted } from "./dom.js";

export const [OPEN, ACCEPTED, REJECTED] = ["open", "accepted", "rejected"];
const STORAGE_KEY = `lowlift ${contentHash}`;

/** By place: the `state`, any typed `text`, and whether it was decided `alone` or with its pattern. */
const decisions = new Map(restored());
const undoSteps = [];
export const decisionEvents = new EventTarget();
let isKept = true;

function restored() {
  try {
    const groups = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
    return groups.flatMap(([decision, places]) => places.map((place) => [place, decision]));
  } catch {
    return [];
  }
}

function keep() {
  const placesByDecision = new Map();
  for (const [place, decision] of decisions) {
    if (!placesByDecision.has(decision)) placesByDecision.set(decision, []);
    placesByDecision.get(decision).push(place);
  }
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...placesByDecision]));
    isKept = true;
  } catch {
    isKept = false;
  }
}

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

export function canAccept(place) {
  return withLinked(place).every((own) => suggestionFor(own) !== null && !isLocked(own));
}

export function tally(places = listedPlaces) {
  const counts = { [OPEN]: 0, [ACCEPTED]: 0, [REJECTED]: 0 };
  for (const place of places) counts[stateOf(place)]++;
  return counts;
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

/** Make one step that can be undone, from pairs of a place and its decision, or none. */
export function record(changes) {
  if (!changes.length) return;
  undoSteps.push(changes.map(([place]) => [place, decisions.get(place)]));
  write(changes);
}

export function undo() {
  if (canUndo()) write(undoSteps.pop());
}

export function decideOne(place, state, text = decisions.get(place)?.text) {
  const textOf = (own) => (own === place ? text : decisions.get(own)?.text);
  const isBarred = (own) => isLocked(own) || (textOf(own) ?? suggestionFor(own)) === null;
  const linked = withLinked(place);
  if (state === ACCEPTED && linked.some(isBarred)) return;
  record(linked.map((own) => [own, { state, text: textOf(own), alone: state !== OPEN }]));
}

/** Decide many findings, but overturn none that was decided alone. Says what was left. */
export function decideAll(places, state) {
  const all = [...new Set(places.flatMap(withLinked))];
  const isOwn = (place) => state !== OPEN && decisions.get(place)?.alone;
  const kept = all.filter((place) => isOwn(place) && stateOf(place) !== state);
  const barred = new Set(all.filter((place) => state === ACCEPTED && !canAccept(place)));
  const plain = { state };
  const changes = all
    .filter((place) => !isOwn(place) && !barred.has(place))
    .map((place) => {
      const text = decisions.get(place)?.text;
      return [place, text === undefined ? plain : { state, text }];
    });
  record(changes);
  const remarks = [
    `${counted(changes.length, "finding")} ${state === OPEN ? "reopened" : state}.`,
    kept.length && `Kept your own decision on ${counted(kept.length, "finding")}.`,
    barred.size &&
      `${counted(barred.size, "finding")} locked or with no suggestion left as it was.`,
  ];
  return remarks.filter(Boolean).join(" ");
}
