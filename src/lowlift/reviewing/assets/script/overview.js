// What both pages open with: each column, what it holds, and what is wrong in it.
import { commonestView, histogramView } from "./charts.js";
import { box, button, counted, element, number, quiet, tag } from "./dom.js";
import { stop } from "./keys.js";
import { sentence } from "./text.js";

export function tallyText([fixed, open, unlikely], fixedWord) {
  const rest = unlikely ? `, ${number(unlikely)} unlikely` : "";
  return `${number(fixed)} ${fixedWord}, ${number(open)} to check${rest}`;
}

function contentLine({ domain, distinctValues, missingRows }) {
  const missing = missingRows ? `, ${number(missingRows)} missing` : "";
  return quiet(tag(domain), ` ${counted(distinctValues, "value")}${missing}`);
}

function chartOf(content) {
  if (content?.histogram) return histogramView(content.histogram);
  return commonestView(content?.commonest ?? []);
}

function faultList(faults, fixedWord) {
  const lines = faults.map(([fault, isFixed, rows]) =>
    element(
      "li",
      {},
      tag(`${number(rows)} ${isFixed ? fixedWord : "to check"}`, isFixed ? "good" : "bad"),
      ` ${fault}`,
    ),
  );
  return lines.length
    ? element("ul", { className: "faults" }, ...lines)
    : quiet("Nothing stands out");
}

/** A column's line. `open` leads to its findings, and `showRows` to the rows to check. */
export function summaryView(summary, { heading, open, showRows, fixedWord, check }) {
  const { content, openRows, openShare, faults } = summary;
  const name = content?.name ?? "Whole rows";
  const share = `${counted(openRows, "row")} to check (${openShare})`;
  const title =
    heading ??
    (open
      ? button(sentence(name), open, { className: "link name" })
      : element("p", { className: "name" }, sentence(name)));
  return stop(
    "summary",
    name,
    { edit: open },
    box("", title, content && contentLine(content)),
    chartOf(content),
    summary.isUnchecked
      ? quiet("Not checked yet. ", button("Check again", check, { className: "link" }))
      : faultList(faults, fixedWord),
    box("share", openRows > 0 && button(share, showRows ?? open, { className: "link" })),
  );
}
