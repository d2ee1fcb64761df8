// Findings on cards. A *line* is one decision: a change, in one row or alike in several.
import { shownChange } from "./changes.js";
import { histogramView } from "./charts.js";
import { box, button, counted, element, quiet, tag } from "./dom.js";
import { textEditor } from "./editor.js";
import { stop } from "./keys.js";
import { sentence, shownText } from "./text.js";

const typedTexts = new WeakMap();

/** What is typed in a line's open field, if it has one. */
export function typedIn(view) {
  return typedTexts.get(view)();
}

/** Some rows side by side. `lead` may give each a first cell of its own. */
export function rowsTable({ columns, rows, suspects = [] }, { lead, marksAll } = {}) {
  const lines = rows.map((row, at) => {
    const cells = row.cells.map((text, column) => {
      const isSuspect = (marksAll || at === 0) && suspects.includes(columns[column]);
      const className = isSuspect ? "suspect" : "";
      return element("td", { className }, text !== null && shownText(text));
    });
    const first = "number" in row && element("th", {}, lead?.(row) ?? `${row.number}`);
    return element("tr", {}, first, ...cells);
  });
  const names = [...("number" in (rows[0] ?? {}) ? ["Row"] : []), ...columns];
  const header = element("tr", {}, ...names.map((name) => element("th", {}, sentence(name))));
  const table = element("table", {}, element("thead", {}, header), element("tbody", {}, ...lines));
  return element("div", { className: "context", tabIndex: 0 }, table);
}

function placeOf({ rows, rowNumber, key }) {
  if (rows > 1) return counted(rows, "row");
  return `Row ${rowNumber}${key ? ` (${key})` : ""}`;
}

function changeView({ column, value, suggestion }) {
  const change = suggestion === null ? shownText(value) : shownChange(value, suggestion);
  return element("p", {}, element("small", {}, sentence(column)), " ", change);
}

export function canAccept({ changes, isProtected }, typed) {
  const hasSuggestions = changes.every(({ suggestion }) => suggestion !== null);
  return !isProtected && (typed !== undefined || hasSuggestions);
}

/** `actions` has `accept`, which takes any typed text, and `reject`; and perhaps `showRows`. */
export function lineView(line, card, actions) {
  const [first] = line.changes;
  const lacksSuggestion =
    line.changes.length === 1 && first.suggestion === null && !line.isProtected;
  const hidesAccept = !actions.labels.accept || lacksSuggestion;
  let editor;
  const accept = () => {
    const typed = editor?.typed();
    if (canAccept(line, typed) && (actions.labels.accept || editor)) actions.accept(typed);
  };
  const cancel = () => {
    editor.field.remove();
    editor = undefined;
    acceptButton.disabled = !canAccept(line);
    acceptButton.hidden = hidesAccept;
    view.focus();
  };
  const edit = () => {
    if (editButton.disabled) return;
    if (editor) return cancel();
    const label = `New ${first.column} in ${placeOf(line).toLowerCase()}`;
    editor = textEditor(first.suggestion ?? first.value, label, { confirm: accept, cancel });
    choices.after(editor.field);
    Object.assign(acceptButton, { disabled: false, hidden: false });
    editor.field.select();
    editor.field.focus();
  };
  const pressed = (state) => line.state && { ariaPressed: line.state === state };
  const acceptButton = button(actions.labels.accept ?? "Accept", accept, {
    className: "accept",
    disabled: !canAccept(line),
    hidden: hidesAccept,
    ...pressed("accepted"),
  });
  const rejectButton = button(
    lacksSuggestion ? "It is right" : actions.labels.reject,
    actions.reject,
    {
      className: "reject",
      ...pressed("rejected"),
    },
  );
  const editButton = button("Type a value", edit, {
    disabled: line.isProtected || line.changes.length !== 1,
    hidden: !first,
  });
  const emptyButton =
    lacksSuggestion && first.value && button("Empty it", () => actions.accept(""));
  const choices = box("choices", acceptButton, emptyButton, rejectButton, editButton);
  const place = actions.showRows
    ? button(sentence(placeOf(line)), actions.showRows, { className: "link" })
    : sentence(placeOf(line));
  const reason = line.reason !== card.title && line.reason;
  const view = stop(
    `line ${line.state ?? ""}`,
    line.rows > 1 ? `${first.value} in ${placeOf(line)}` : `Row ${line.rowNumber}`,
    { accept, reject: actions.reject, edit },
    box(
      "what",
      ...line.changes.map(changeView),
      quiet(
        place,
        ` · ${Math.round(100 * line.confidence)}% sure`,
        reason && " · ",
        reason && sentence(reason),
        line.isProtected && " ",
        line.isProtected && tag("protected"),
      ),
    ),
    choices,
    line.histogram && histogramView(line.histogram, line.bin),
    line.context && rowsTable(line.context),
  );
  typedTexts.set(view, () => editor?.typed());
  return view;
}

/** Its buttons decide the lines that it shows, and no others. */
export function cardView(card, lineViews, actions) {
  const [shown, left] = [card.lines.length, card.lineCount - card.lines.length];
  const all = left ? `these ${shown}` : `all ${shown}`;
  const acceptable = card.lines.filter((line) => canAccept(line)).length;
  const some = acceptable < shown ? `the ${acceptable} with a suggestion` : all;
  const header = stop(
    "heading",
    card.title,
    { accept: actions.labels.accept && actions.accept, reject: actions.reject },
    box(
      "what",
      element("h3", {}, sentence(card.title)),
      quiet(
        tag(card.fault),
        card.isUnlikely && " ",
        card.isUnlikely && tag("unlikely"),
        ` ${counted(card.findings, "finding")} `,
        card.canSplit &&
          button(card.byRow ? "Group alike rows" : "Row by row", actions.switchRows, {
            className: "link",
          }),
      ),
    ),
    shown > 1 &&
      box(
        "choices",
        actions.labels.accept &&
          acceptable > 0 &&
          button(`${actions.labels.accept} ${some}`, actions.accept, { className: "accept" }),
        button(`${actions.labels.reject} ${all}`, actions.reject, { className: "reject" }),
      ),
  );
  const more = moreButton(left, "line", actions.showMore, MORE_LINES);
  return element("article", { className: "card" }, header, card.picture, ...lineViews, more);
}

export const MORE_LINES = 200;

/** A button that shows up to `most` of the things that are `left`, if any are. */
export function moreButton(left, noun, showMore, most) {
  if (left <= 0) return null;
  const label = `Show ${left > most ? `${most} of ` : ""}${counted(left, `more ${noun}`)}`;
  return button(label, showMore, { className: "more" });
}
