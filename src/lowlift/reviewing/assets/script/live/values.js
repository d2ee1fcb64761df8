// All the values of a column. Any of them can be selected, and merged, renamed or emptied.
import { box, button, counted, element, number, quiet, tag } from "../dom.js";
import { moreButton } from "../finding.js";
import { reused, withChildren } from "../redrawing.js";
import { opening, shownText, wholeText } from "../text.js";
import { filterBar, menu, nameField, searchField, tickBox } from "./controls.js";
import { place, refine, showRows } from "./place.js";
import { ask, decide } from "./server.js";

const MORE_VALUES = 1000;
const ORDERS = [
  ["commonest", "Commonest first"],
  ["rarest", "Rarest first"],
  ["rising", "A to Z, or rising"],
  ["falling", "Z to A, or falling"],
];

/** The selection outlasts a search, so that values can be gathered from several. */
function selectionBar(column) {
  const selected = new Map();
  const values = () => [...selected.keys()];
  const send = async (name, fields) => {
    if (await decide(name, { column, ...fields })) select(values(), false);
  };
  const write = (name) => send("Merge", { mergers: [{ values: values(), name }] });
  const name = nameField("The new name", "", () => write(name.text()));
  const merge = button("", () => write(name.text()), { className: "accept" });
  const group = button("Group", () => send("Join", { values: values() }), {
    title: "Put them together under Merges, and change nothing yet",
  });
  const show = () => showRows({ by: "Holding", column, values: values() }, "The selected values");
  const chips = box("chips");
  const view = element(
    "section",
    { className: "selection", ariaLabel: "Selected values", hidden: true },
    chips,
    name.field,
    box(
      "choices",
      merge,
      button("Empty", () => write("")),
      group,
      button("Show rows", show),
      button("Clear", () => select(values(), false)),
    ),
  );
  const chipOf = (value) =>
    button(wholeText(opening(value)), () => name.offer(value), {
      ariaLabel: `Use the name ${opening(value)}`,
    });

  function select(changed, isSelected, rowsOf) {
    for (const value of changed) {
      if (isSelected) selected.set(value, rowsOf(value));
      else selected.delete(value);
    }
    const commonest = values().sort((one, other) => selected.get(other) - selected.get(one));
    const rows = selected.values().reduce((sum, own) => sum + own, 0);
    if (name.isUntouched() || !selected.size) name.offer(commonest[0] ?? "");
    const count = `${counted(selected.size, "value")} in ${counted(rows, "row")}`;
    chips.replaceChildren(element("b", {}, count), ...commonest.map(chipOf));
    merge.textContent = selected.size > 1 ? "Merge" : "Rename";
    group.hidden = selected.size < 2;
    view.hidden = !selected.size;
    for (const input of document.querySelectorAll(".values input"))
      input.checked = selected.has(input.ownValue);
  }

  return Object.assign(view, { select, has: (value) => selected.has(value) });
}

function valueView(column, { value, rows, fault }, selection) {
  const onchange = ({ target }) => selection.select([value], target.checked, () => rows);
  const properties = { checked: selection.has(value), onchange, ownValue: value };
  const [, label] = tickBox(shownText(value), properties);
  const show = () => showRows({ by: "Holding", column, values: [value] }, `${column}: ${value}`);
  const count = button(number(rows), show, {
    className: "link",
    ariaLabel: `Show the ${counted(rows, "row")} of ${opening(value)}`,
  });
  const mark = fault && Object.assign(tag("to check", "bad"), { title: fault });
  return element("li", {}, label, mark, count);
}

export async function loadValues(column) {
  const { search, order, onlySuspect, most } = place;
  const { count, values } = await ask("Values", { column, search, order, onlySuspect, most });
  const rows = new Map(values.map((one) => [one.value, one.rows]));
  const showMore = () => refine({ most: values.length + MORE_VALUES });
  return () => {
    const selection = reused(["selection", column], () => selectionBar(column));
    const selectAll = () => selection.select(rows.keys(), true, (value) => rows.get(value));
    const views = values.map((one) =>
      reused([column, one], () => valueView(column, one, selection)),
    );
    return [
      filterBar(() => [
        searchField("Search the values"),
        menu("Order", ORDERS, order, (chosen) => refine({ order: chosen })),
        tickBox("Only those to check", {
          checked: onlySuspect,
          onchange: ({ target }) => refine({ onlySuspect: target.checked }),
        })[1],
      ]),
      quiet(
        `${counted(count, "value")} `,
        count > 0 &&
          button(`Select these ${number(values.length)}`, selectAll, { className: "link" }),
      ),
      count > 0 &&
        withChildren(
          reused("values", () => element("ul", { className: "card values" })),
          views,
        ),
      moreButton(count - values.length, "value", showMore, MORE_VALUES),
      selection,
    ];
  };
}
