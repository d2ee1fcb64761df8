// The history, which is the recipe.
import { box, button, element, quiet } from "../dom.js";
import { stop } from "../keys.js";
import { sentence } from "../text.js";
import { showRows } from "./place.js";
import { ask, decide } from "./server.js";

function entryView({ key, title, isMade, effect, remarks }) {
  const turn = () => decide(isMade ? "TakeBack" : "MakeAgain", { key });
  const show = () => showRows({ by: "OfEntry", key }, title);
  return stop(
    "line",
    title,
    { [isMade ? "reject" : "accept"]: turn },
    box(
      "what",
      element(isMade ? "p" : "s", {}, sentence(title)),
      effect && quiet(button(effect, show, { className: "link" })),
      ...remarks.map((remark) => quiet(sentence(remark))),
    ),
    box("choices", button(isMade ? "Take back" : "Make again", turn)),
  );
}

function loadingButton() {
  const onchange = async () => {
    const [file] = input.files;
    const content = new Uint8Array(await file.arrayBuffer()).toBase64();
    input.value = "";
    decide("LoadDecisions", { name: file.name, content });
  };
  const input = element("input", { type: "file", hidden: true, onchange });
  const title = "From a report's download, or from findings that were decided in a spreadsheet";
  return element(
    "span",
    {},
    button("Load decisions…", () => input.click(), { title }),
    input,
  );
}

export async function loadHistory() {
  const entries = await ask("History");
  return () => [
    quiet(
      "These steps are made in this order, and Save writes them as a recipe. ",
      loadingButton(),
    ),
    entries.length ? box("card", ...entries.map(entryView)) : quiet("Nothing has changed yet."),
  ];
}
