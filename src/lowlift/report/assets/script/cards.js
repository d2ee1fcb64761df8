// A card: one pattern's findings, a cluster of names, or all the findings that a search gave.
import {
  content,
  findings,
  groupedBy,
  isLocked,
  isUnlikely,
  placesByPattern,
  respelledText,
  textIn,
  unescaped,
} from "./content.js";
import {
  ACCEPTED,
  OPEN,
  REJECTED,
  canAccept,
  decideAll,
  decisionOn,
  record,
  stateOf,
  suggestionFor,
  tally,
} from "./decisions.js";
import { button, counted, element, say } from "./dom.js";
import { controls, findingView, lockTag } from "./finding.js";
import { shownText } from "./text.js";

const FIRST_FINDINGS = 3;
const FIRST_IN_A_LIST = 25;
const MORE_AT_A_TIME = 100;
const TICKED_CONFIDENCE = 0.5;

export function describeTally(places) {
  const { [OPEN]: open, ...decided } = tally(places);
  const unlikely = places.filter((place) => stateOf(place) === OPEN && isUnlikely(place)).length;
  return Object.entries({ open: open - unlikely, ...decided, ...(unlikely && { unlikely }) })
    .map(([state, count]) => `${count.toLocaleString("en")} ${state}`)
    .join(", ");
}

/** Views of the first things, and a button for more. Only what is shown is ever built. */
export function someOf(things, first, noun, viewOf) {
  const more = button("", () => showMore(MORE_AT_A_TIME)?.focus(), { className: "more" });
  const list = element("div", {}, more);
  let shown = 0;
  function showMore(count) {
    const views = things.slice(shown, shown + count).map(viewOf);
    shown += views.length;
    more.before(...views);
    const left = things.length - shown;
    more.textContent = `Show ${left > MORE_AT_A_TIME ? `${MORE_AT_A_TIME} of ` : ""}${counted(left, `more ${noun}`)}`;
    if (!left) more.remove();
    return views[0]?.querySelector("header") ?? views[0];
  }
  showMore(first);
  return list;
}

/** A form on which a person drops members, and picks or types the name. `merge` decides it. */
function clusterForm(pattern) {
  const places = placesByPattern.get(pattern);
  const [first] = places;
  const preferred = unescaped(findings.suggestion[first]);
  const isListed = (place) => place < content.listed;
  const members = groupedBy(places, (place) =>
    isListed(place) ? respelledText(place) : preferred,
  );
  const likely = Math.min(findings.confidence[first], TICKED_CONFIDENCE);
  const canRename = !places.every(isListed);
  const name = element("input", {
    type: "text",
    ariaLabel: "The name for all",
    disabled: !canRename,
  });
  const boxes = new Map();
  const memberLine = (text) => {
    const box = element("input", { type: "checkbox", disabled: text === preferred });
    const rows =
      members.has(text) && element("small", {}, counted(members.get(text).length, "row"));
    const pick = button("Use", () => (name.value = text), {
      className: "pick",
      ariaLabel: `Use the name ${text}`,
      disabled: !canRename,
    });
    boxes.set(text, box);
    return element(
      "div",
      { className: "member" },
      pick,
      element("label", {}, box, shownText(text), rows),
    );
  };
  const lines = [...new Set([preferred, ...members.keys()])].map(memberLine);
  const merge = () => {
    if (!name.value.trim() || isLocked(first)) return;
    const changes = [...members].flatMap(([text, own]) => {
      const isRight = !boxes.get(text).checked || text === name.value;
      const decision = isRight ? { state: REJECTED } : { state: ACCEPTED, text: name.value };
      return own.filter((place) => !decisionOn(place)?.alone).map((place) => [place, decision]);
    });
    record(changes);
    say(
      `${counted(changes.filter(([, { state }]) => state === ACCEPTED).length, "cell")} will be ${name.value}.`,
    );
  };
  let drawnStates;
  const redraw = () => {
    const states = places.map((place) => stateOf(place) + suggestionFor(place)).join();
    if (states === drawnStates) return; // What is ticked or typed stays while others are decided.
    drawnStates = states;
    boxes.get(preferred).checked = true;
    const merged = places.find((place) => stateOf(place) === ACCEPTED);
    name.value = merged === undefined ? preferred : suggestionFor(merged);
    for (const [text, own] of members) {
      const isMember = (place) =>
        stateOf(place) === ACCEPTED ||
        (stateOf(place) === OPEN && findings.confidence[place] >= likely);
      boxes.get(text).checked = own.some(isMember) || [name.value, preferred].includes(text);
    }
  };
  const onsubmit = (event) => {
    event.preventDefault();
    merge();
  };
  const form = element(
    "form",
    { className: "cluster", onsubmit },
    element("label", {}, "Name", name),
    element("div", { className: "members" }, ...lines),
  );
  return { form, merge, redraw, edit: () => name.select() };
}

export function cardView({ pattern, places }) {
  const about = content.patterns[pattern];
  const cluster = about?.scope === "cluster" ? clusterForm(pattern) : null;
  const decide = (state) => {
    if (cluster && state === ACCEPTED) cluster.merge();
    else say(decideAll(cluster ? placesByPattern.get(pattern) : places, state));
  };
  const accept = button(cluster ? "Merge" : "Accept all", () => decide(ACCEPTED), {
    className: "accept",
  });
  const reject = button(cluster ? "Keep apart" : "Reject all", () => decide(REJECTED), {
    className: "reject",
  });
  const reopen = button("Reopen", () => decide(OPEN));
  const states = element("span", { className: "tally" });
  const header = element(
    "header",
    { tabIndex: -1 },
    element("h3", {}, about ? `${pattern}. ${about.text}` : counted(places.length, "finding")),
    element(
      "p",
      { className: "quiet" },
      about && element("span", { className: "tag" }, about.kind),
      " ",
      places.some(isLocked) && lockTag(),
      " ",
      states,
    ),
    element("span", { className: "choices" }, accept, reject, reopen),
  );
  const redraw = () => {
    const counts = tally(places);
    states.textContent = describeTally(places);
    accept.disabled = !places.some(canAccept);
    accept.ariaPressed = counts[ACCEPTED] > 0 && !counts[OPEN];
    reject.ariaPressed = counts[REJECTED] === places.length;
    reopen.disabled = counts[OPEN] === places.length;
    cluster?.redraw();
  };
  controls.set(header, { redraw, decide, edit: cluster?.edit });
  redraw();
  const first = cluster ? 0 : about ? FIRST_FINDINGS : FIRST_IN_A_LIST;
  const card = element(
    "article",
    { className: "card" },
    header,
    cluster?.form,
    document.getElementById(`picture-${pattern}`)?.content.cloneNode(true),
    someOf(places, first, "finding", (place) => findingView(place, about?.text)),
  );
  if (about) card.dataset.pattern = pattern;
  return card;
}
