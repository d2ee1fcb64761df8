// A step of the person's own, from a form that the engine describes.
import { box, element } from "../dom.js";
import { sentence } from "../text.js";
import { menu, openPanel, showWithin, tickBox } from "./controls.js";
import { stepView } from "./previews.js";
import { ask } from "./server.js";

/** A field's view, and a function that reads it. */
function fieldOf({ label, kind = "text", hint, required = true }, columns) {
  if (kind === "tick") {
    const [input, view] = tickBox(label);
    return [view, () => input.checked];
  }
  const title = required ? label : `${label} (optional)`;
  if (kind === "columns") {
    const boxes = columns.map((name) => tickBox(sentence(name)));
    const view = element(
      "fieldset",
      {},
      element("legend", {}, title),
      ...boxes.map(([, own]) => own),
    );
    return [view, () => columns.filter((_, at) => boxes[at][0].checked)];
  }
  const type = kind === "number" ? "number" : "text";
  const input = element("input", { type, placeholder: hint ? `such as ${hint}` : "" });
  const read = () => (kind === "number" && input.value ? Number(input.value) : input.value);
  return [element("label", { className: "field" }, title, input), read];
}

function openForm({ label, fields }, column, columns) {
  const made = fields.map((field) => [field.name, ...fieldOf(field, columns)]);
  const result = element("div", { ariaLive: "polite" });
  let [isTrying, isStale] = [false, false];
  const preview = async () => {
    const answers = Object.fromEntries(made.map(([name, , read]) => [name, read()]));
    const tried = await ask("TryForm", { label, column, answers });
    const view = stepView(tried, { onAccept: () => dialog.close() });
    view.show(tried);
    return [view];
  };
  // What can be accepted is always what the fields say.
  const tryOut = async () => {
    result.inert = isStale = true;
    if (isTrying) return;
    for (isTrying = true; isStale; await showWithin(result, preview)) isStale = false;
    result.inert = isTrying = false;
  };
  const form = box("form", ...made.map(([, view]) => view));
  form.addEventListener("input", tryOut);
  const dialog = openPanel(column === undefined ? label : `${column}: ${label}`, form, result);
  tryOut();
}

/** A menu of forms, about a column or, with none, about the table. */
export function formMenu(title, forms, column, columns) {
  const options = [["", title], ...forms.map(({ label }) => [label, label])];
  return menu(title, options, "", (chosen, select) => {
    select.value = "";
    openForm(
      forms.find(({ label }) => label === chosen),
      column,
      columns,
    );
  });
}
