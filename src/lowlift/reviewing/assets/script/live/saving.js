// Save, and what it has written.
import { box, button, byId, element, quiet } from "../dom.js";
import { openDialog, showWithin, tickBox } from "./controls.js";
import { ask } from "./server.js";

async function stopLowlift() {
  await fetch("stop", { method: "POST" });
  document.querySelector("dialog").close();
  byId("stopped").hidden = false;
}

function savedViews({ files, effect, commands }) {
  const entry = (term, text) => [
    element("dt", {}, term),
    element("dd", {}, element("code", {}, text)),
  ];
  const list = (...entries) => element("dl", { className: "record" }, ...entries.flat());
  return [
    element("h3", {}, `Saved${effect ? `: ${effect}` : ""}`),
    list(
      entry(
        files.table.endsWith(".sql") ? "To run on your database" : "The cleaned table",
        files.table,
      ),
      files.log ? entry("The log of changes", files.log) : [],
      entry("The recipe", files.recipe),
    ),
    element("h3", {}, "With the next file"),
    list(
      entry("To make the same steps", commands.apply),
      entry("To also review what is new", commands.review),
    ),
    box("choices", button("Stop Lowlift", stopLowlift)),
  ];
}

export async function openSaving() {
  const field = element("input", { type: "text", value: await ask("SaveTarget") });
  const [hasLog, logLabel] = tickBox("Also write a log, with which the changes can be undone", {
    checked: true,
  });
  const result = element("div", { className: "form", ariaLive: "polite" });
  const save = (table, overwrite) =>
    showWithin(result, async () => {
      const saved = await ask("Save", { table, overwrite, hasLog: hasLog.checked });
      if (!saved.wouldReplace) return savedViews(saved);
      return [
        element("p", { className: "problem" }, `${saved.wouldReplace}. Choose another name, or`),
        box(
          "choices",
          button("Replace", () => save(table, true), { className: "reject" }),
        ),
      ];
    });
  const onsubmit = (event) => {
    event.preventDefault();
    save(field.value, false);
  };
  const form = element(
    "form",
    { className: "form", onsubmit },
    element("label", { className: "field" }, "Write the cleaned table to", field),
    logLabel,
    quiet("The log and the recipe are written beside it. Your input stays as it is."),
    box("choices", element("button", { className: "primary" }, "Save the files")),
  );
  openDialog("Save", form, result);
}
