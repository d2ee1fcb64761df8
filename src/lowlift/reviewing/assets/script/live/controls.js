// Fields and dialogs that several pages have.
import { box, button, element } from "../dom.js";
import { reused } from "../redrawing.js";
import { sentence } from "../text.js";
import { place, refine } from "./place.js";

/** Fields that are made once for each page, so that typing in one is never interrupted. */
export function filterBar(make) {
  return reused(["filters", place.view, place.column, place.tab], () => box("filters", ...make()));
}

export function searchField(ariaLabel) {
  const oninput = ({ target }) => refine({ search: target.value, most: undefined });
  const value = place.search ?? "";
  return element("input", { type: "search", ariaLabel, placeholder: ariaLabel, value, oninput });
}

/** `options` are pairs of a value and its label. */
export function menu(ariaLabel, options, chosen, choose) {
  const views = options.map(([value, label]) =>
    element("option", { value, selected: value === chosen }, label),
  );
  const onchange = ({ target }) => choose(target.value, target);
  return element("select", { ariaLabel, onchange }, ...views);
}

export function tickBox(label, properties) {
  const input = element("input", { type: "checkbox", ...properties });
  return [input, element("label", { className: "tick" }, input, label)];
}

/** A field for the name that some values get. Escape puts back the one that was there. */
export function nameField(ariaLabel, name, confirm) {
  const field = element("textarea", { ariaLabel, rows: 1, dir: "auto", className: "name" });
  field.spellcheck = false;
  const offer = (text) => {
    name = text;
    field.value = text;
  };
  field.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") offer(name);
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    confirm();
  });
  offer(name);
  // A field changes the line breaks of any text that is put in it.
  const isUntouched = () => field.value === name.replaceAll(/\r\n?/g, "\n");
  return { field, offer, isUntouched, text: () => (isUntouched() ? name : field.value) };
}

function dialogOf(title, children) {
  const close = button("×", () => dialog.close(), { ariaLabel: "Close", className: "close" });
  const heading = element("h2", {}, sentence(title));
  const dialog = element("dialog", { ariaLabel: title }, heading, ...children, close);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  return dialog;
}

export function openDialog(title, ...children) {
  const dialog = dialogOf(title, children);
  dialog.showModal();
  return dialog;
}

/** A dialog beside which the table can still be used. */
export function openPanel(title, ...children) {
  document.querySelector("dialog.panel")?.close();
  const dialog = Object.assign(dialogOf(title, children), { className: "panel" });
  dialog.setAttribute("closedby", "closerequest");
  dialog.show();
  return dialog;
}

/** Show in `view` what `make` gives, or why it was refused. A modal dialog hides all messages. */
export async function showWithin(view, make) {
  try {
    view.replaceChildren(...(await make()).filter(Boolean));
  } catch (error) {
    view.replaceChildren(element("p", { className: "problem", role: "alert" }, error.message));
  }
}
