// A field for a cell's text. Enter confirms, Shift+Enter breaks the line, and Escape cancels.
import { element } from "./dom.js";

const MOST_LINES = 10;

export function textEditor(text, ariaLabel, { confirm, cancel }) {
  const rows = Math.min(text.split("\n").length + Math.floor(text.length / 70), MOST_LINES);
  const field = element("textarea", { value: text, rows, ariaLabel, dir: "auto" });
  field.spellcheck = false;
  field.addEventListener("keydown", (event) => {
    const action = { Escape: cancel, Enter: !event.shiftKey && confirm }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  });
  // The field turns every line break into \n.
  const lineBreak = text.match(/\r\n?/)?.[0] ?? "\n";
  return { field, typed: () => field.value.replaceAll("\n", lineBreak).toWellFormed() };
}
