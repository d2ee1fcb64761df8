// One finding: its change, its reason, the rows behind it, and its buttons.
import { content, findings, isAboutRow, isLocked, textIn, withLinked } from "./content.js";
import {
  ACCEPTED,
  OPEN,
  REJECTED,
  canAccept,
  decideOne,
  stateOf,
  suggestionFor,
} from "./decisions.js";
import { button, counted, element } from "./dom.js";
import { shownChange, shownText } from "./text.js";

/** What the keys and the page's redrawing call, for each element that can be moved to. */
export const controls = new WeakMap();

export function lockTag() {
  return element("span", { className: "tag lock" }, "🔒 protected");
}

function placeLine(place) {
  const key = findings.key[place] && ` (${textIn("key", place)})`;
  const linked =
    findings.linked[place] && `one of ${findings.linked[place]} cells that change together`;
  const details = [
    findings.kind[place],
    findings.effect[place],
    findings.confidence[place].toFixed(2),
    linked,
  ];
  return element(
    "p",
    { className: "place" },
    element("b", {}, `Row ${findings.row[place]}`),
    key,
    " · ",
    element("b", {}, isAboutRow(place) ? "the whole row" : textIn("column", place)),
    ` · ${details.filter(Boolean).join(" · ")} `,
    isLocked(place) && lockTag(),
  );
}

/** The finding's row and its peers. The columns that bear on it come first. */
function contextTable(place) {
  const own = content.rowPlaces[place];
  const cells = isAboutRow(place) ? [] : withLinked(place);
  const suspects = cells.map((linked) => textIn("column", linked));
  const leading = [content.key, ...content.patterns[findings.pattern[place]].columns, ...suspects];
  const held = content.columns.filter(({ codes }) => codes[own] >= 0);
  const columns = [true, false].flatMap((leads) =>
    held.filter(({ name }) => leading.includes(name) === leads),
  );
  const peers = content.peers[place] ?? [];
  if (!peers.length && columns.every(({ name }) => name === content.key || name === suspects[0]))
    return null;
  const cellOf = (row, { name, texts, codes }) => {
    const className = row === own && suspects.includes(name) ? "suspect" : "";
    return element("td", { className }, codes[row] >= 0 && shownText(texts[codes[row]]));
  };
  const lines = [own, ...peers].map((row) =>
    element(
      "tr",
      { className: row === own ? "" : "peer" },
      element("th", {}, content.rowNumbers[row]),
      ...columns.map((column) => cellOf(row, column)),
    ),
  );
  const names = ["Row", ...columns.map(({ name }) => name)].map((name) => element("th", {}, name));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...names)),
    element("tbody", {}, ...lines),
  );
  return element("div", { className: "context scrolls" }, table);
}

function histogram(place) {
  if (!(place in content.bins)) return null;
  const { counts, labels, middle } = content.histograms[textIn("column", place)];
  const highest = Math.sqrt(Math.max(...counts));
  const bars = counts.map((count, bin) => {
    const bar = element("i", {
      className: bin === content.bins[place] ? "odd" : "",
      title: counted(count, "row"),
    });
    bar.style.height = count ? `${Math.max((100 * Math.sqrt(count)) / highest, 10)}%` : "0";
    return bar;
  });
  const [low, median, high] = labels.map((label) => element("span", {}, label));
  median.className = "middle";
  median.style.left = `${100 * middle}%`;
  const caption = element("figcaption", {}, low, middle > 0.2 && middle < 0.8 && median, high);
  const ariaLabel = `The column runs from ${labels[0]} to ${labels[2]}, with a median of ${labels[1]}`;
  return element(
    "figure",
    { className: "histogram", ariaLabel },
    element("div", { className: "plot" }, ...bars),
    caption,
  );
}

const canEdit = (place) => !isLocked(place) && !isAboutRow(place);

/** Nothing changes until the text is saved. An empty text empties the cell. */
function openEditor(view, place) {
  if (!canEdit(place) || view.querySelector("form")) return;
  const old = suggestionFor(place) ?? textIn("value", place);
  const ariaLabel = `New ${textIn("column", place)} in row ${findings.row[place]}`;
  const field = element("textarea", {
    value: old,
    rows: old.split("\n").length,
    ariaLabel,
    spellcheck: false,
  });
  const close = () => {
    form.remove();
    view.focus();
  };
  const save = () => {
    // The field turns every line break into \n.
    const text = field.value.replaceAll("\n", old.match(/\r\n?/)?.[0] ?? "\n");
    decideOne(place, ACCEPTED, new TextDecoder().decode(new TextEncoder().encode(text)));
    close();
  };
  field.addEventListener("keydown", (event) => {
    const action = { Escape: close, Enter: !event.shiftKey && save }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  });
  const buttons = element(
    "span",
    { className: "choices" },
    button("Save", save),
    button("Cancel", close),
  );
  const form = element("form", {}, field, buttons);
  view.querySelector(".choices").after(form);
  field.select();
  field.focus();
}

export function findingView(place, patternText) {
  const toggle = (state) => () => decideOne(place, stateOf(place) === state ? OPEN : state);
  const accept = button("Accept", toggle(ACCEPTED), { className: "accept" });
  const reject = button("Reject", toggle(REJECTED), { className: "reject" });
  const edit = button("Edit", () => openEditor(view, place), { disabled: !canEdit(place) });
  const change = element("p", { className: "change", hidden: isAboutRow(place) });
  const reason = textIn("reason", place);
  const view = element(
    "div",
    { className: "finding", tabIndex: -1, role: "group", ariaLabel: `Row ${findings.row[place]}` },
    placeLine(place),
    change,
    element("span", { className: "choices" }, accept, reject, edit),
    reason !== patternText && element("p", { className: "reason" }, reason),
    histogram(place),
    contextTable(place),
  );
  let drawnSuggestion;
  const redraw = () => {
    const [value, suggestion, state] = [
      textIn("value", place),
      suggestionFor(place),
      stateOf(place),
    ];
    if (suggestion !== drawnSuggestion) {
      change.replaceChildren(
        ...(suggestion === null ? [shownText(value)] : shownChange(value, suggestion)),
      );
      drawnSuggestion = suggestion;
    }
    view.dataset.state = state;
    accept.disabled = !canAccept(place);
    accept.ariaPressed = state === ACCEPTED;
    reject.ariaPressed = state === REJECTED;
  };
  controls.set(view, { redraw, decide: (state) => decideOne(place, state), edit: edit.onclick });
  redraw();
  return view;
}
